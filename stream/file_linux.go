package stream

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func fileID(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// beingWritten reports whether a process has the file open for writing, which is when Linux refuses a lease on it.
// It cannot tell for another user's file, and NFS refuses leases for reasons of its own.
func beingWritten(f *os.File) bool {
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // closing the file ends it too
	}
	var system unix.Statfs_t
	if !errors.Is(err, unix.EAGAIN) || unix.Fstatfs(int(f.Fd()), &system) != nil {
		return false
	}
	kind := uint32(system.Type)
	return kind != unix.NFS_SUPER_MAGIC && kind != unix.CIFS_SUPER_MAGIC && kind != unix.SMB2_SUPER_MAGIC
}
