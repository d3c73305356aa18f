//go:build !linux

package stream

import (
	"io/fs"
	"os"
)

// fileID stays the same when a file that is not growing is renamed.
func fileID(info fs.FileInfo) uint64 { return uint64(info.ModTime().UnixNano() ^ info.Size()) }

func beingWritten(*os.File) bool { return false }
