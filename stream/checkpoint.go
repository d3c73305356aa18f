package stream

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/atomicfile"
	"github.com/goml/goml/internal/envelope"
)

// The names of a [state]'s fields are the format.
var stateFile = envelope.Format{
	Noun: "checkpoint", Magic: "GOMLSTRM", Version: 1,
	Foreign: errors.New("not a goml checkpoint"),
	Damaged: errors.New("the checkpoint is cut short or damaged; restore it, or start a new stream in new folders"),
}

const (
	stateName = "state"
	lockName  = "lock"
	startName = "start.goml" // the model that the stream was given
)

// A state is all that a stream has done. Replacing its file is the one step that commits a batch.
type state struct {
	ID             string // marks the folders that are this stream's
	Source, Output string
	Batches        int64
	Position       []byte
	Learned        []byte // a model file
	Columns        frame.Schema
	// Part and Rejects are the newest committed files, which may still have their drafts' names.
	Part, Rejects string
	Held          []held
	Closed        int64 // the end of the last window, in Unix nanoseconds
}

// A checkpoint is a locked folder. With no dir it keeps nothing.
type checkpoint struct {
	dir  string
	lock *flock.Flock
}

func openCheckpoint(dir string) (c checkpoint, s state, err error) {
	if s.ID = rand.Text(); dir == "" {
		return c, state{ID: "no checkpoint"}, nil
	}
	entries, _ := os.ReadDir(dir) // it may not exist
	named := func(e fs.DirEntry) bool { return e.Name() == stateName }
	foreign := func(e fs.DirEntry) bool { return e.Name() != lockName && e.Name()[0] != '.' }
	if i := slices.IndexFunc(entries, foreign); i >= 0 && !slices.ContainsFunc(entries, named) {
		return c, s, fmt.Errorf("%s holds %s and no checkpoint; a new checkpoint needs a new or empty folder", dir, entries[i].Name())
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return c, s, err
	}
	c = checkpoint{dir, flock.New(filepath.Join(dir, lockName))}
	if locked, err := c.lock.TryLock(); err != nil {
		return c, s, err
	} else if !locked {
		return c, s, fmt.Errorf("another stream is using the checkpoint %s; stop it first", dir)
	}
	data, err := os.ReadFile(c.path(stateName))
	if errors.Is(err, fs.ErrNotExist) {
		return c, s, nil
	} else if err == nil {
		s, err = decodeState(data)
	}
	if err != nil {
		c.close()
		return c, s, fmt.Errorf("%s: %w", c.path(stateName), err)
	}
	return c, s, nil
}

func decodeState(data []byte) (s state, err error) {
	const versionAndChecksum = 8
	if len(data) < len(stateFile.Magic)+versionAndChecksum {
		return s, stateFile.Foreign
	}
	body, err := stateFile.Read(bytes.NewReader(data))
	if err == nil {
		err = envelope.Unmarshal(body, &s)
	}
	return s, err
}

func (c checkpoint) path(name string) string { return filepath.Join(c.dir, name) }

func (c checkpoint) save(s state) error {
	if c.dir == "" {
		return nil
	}
	return writeDurably(c.path(stateName), func(w io.Writer) error { return stateFile.Write(w, s) })
}

func (c checkpoint) close() {
	if c.lock != nil {
		_ = c.lock.Unlock() // it ends with the process anyway
	}
}

func writerOf(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// writeDurably writes a file whole or not at all, so that it outlasts a power cut too.
func writeDurably(path string, write func(io.Writer) error) error {
	if err := atomicfile.Write(path, write); err != nil || runtime.GOOS == "windows" { // which cannot sync a folder
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
