package stream

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A sink is a folder that one stream owns, or is empty for none.
//
// A batch's file is written under a hidden name, then the checkpoint is saved with that name in it, and only then does
// the file appear. So a file that can be seen is committed, and one that is committed appears at the next start at the
// latest. Neither needs a batch to be the same when it is read again.
type sink string

const (
	markName    = "_stream" // holds the owner's id
	draftPrefix = ".goml-"  // as atomicfile's own drafts have
)

func (s sink) path(name string) string { return filepath.Join(string(s), name) }

// owner returns the id of the stream that has the folder, if any. It fails if that holds the files of something else.
func (s sink) owner() (string, error) {
	if s == "" {
		return "", nil
	}
	id, err := os.ReadFile(s.path(markName))
	if !errors.Is(err, fs.ErrNotExist) {
		return string(id), err
	}
	entries, _ := os.ReadDir(string(s)) // it may not exist
	for _, e := range entries {
		if !strings.ContainsAny(e.Name()[:1], "._") {
			return "", fmt.Errorf("%s holds %s, which no stream wrote; a stream needs a new or empty folder", s, e.Name())
		}
	}
	return "", nil
}

// claim makes the folder this stream's, and finishes or undoes what a crash interrupted.
func (s sink) claim(id, committed string) error {
	if s == "" {
		return nil
	}
	owner, err := s.owner()
	if err == nil && owner == "" {
		if err = os.MkdirAll(string(s), 0o777); err == nil {
			err = writeDurably(s.path(markName), writerOf([]byte(id)))
		}
	}
	if err == nil {
		err = s.publish(committed)
	}
	if err != nil {
		return err
	}
	return removeDrafts(string(s))
}

func removeDrafts(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), draftPrefix) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, e.Name())))
		}
	}
	return err
}

// next returns the number after that of the last file.
func (s sink) next() (n int64) {
	entries, _ := os.ReadDir(string(s)) // there may be no folder
	for _, e := range entries {
		if _, err := fmt.Sscanf(e.Name(), "part-%d.", &n); err == nil {
			n++
		}
	}
	return n
}

// draft writes a batch's file under its hidden name, and returns the other.
func (s sink) draft(batch int64, format string, write func(io.Writer) error) (string, error) {
	name := fmt.Sprintf("part-%010d.%s", batch, format)
	if _, err := os.Lstat(s.path(name)); err == nil {
		return "", fmt.Errorf("%s exists, so the checkpoint is older than the output; restore them together", s.path(name))
	}
	return name, writeDurably(s.path(draftPrefix+name), write)
}

// publish makes a committed file appear, unless it has done so.
func (s sink) publish(name string) error {
	if s == "" || name == "" {
		return nil
	}
	if err := os.Rename(s.path(draftPrefix+name), s.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
