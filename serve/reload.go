package serve

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/predict"
)

// A modelFile is where a server's model comes from.
type modelFile struct {
	sync.Mutex
	path string
	seen fs.FileInfo // as it was before it was last read; nil to read it in any case
}

// Open returns a server of the model in a run's folder, or in a model file.
func Open(path string, c Config) (*Server, error) {
	s, err := newServer(c)
	if err != nil {
		return nil, err
	}
	s.file = &modelFile{path: path}
	if err := s.load(); err != nil {
		return nil, err
	}
	return s, nil
}

// ModelID returns the id of the model that is served: the first 12 digits of its file's SHA-256.
func (s *Server) ModelID() string { return s.model.Load().id }

// Swap serves another model from the next request on. If that cannot be served, the present one stays.
func (s *Server) Swap(m *predict.Model) error {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		return err
	}
	return s.take(m, idOf(file.Bytes()))
}

func idOf(file []byte) string {
	sum := sha256.Sum256(file)
	return hex.EncodeToString(sum[:6])
}

func (s *Server) take(m *predict.Model, id string) error {
	next, err := newModel(m, id, s.config.MaxRows)
	if err != nil {
		return err
	}
	if old := s.model.Swap(next); old != nil {
		s.metrics.reloads.WithLabelValues("ok").Inc()
		s.config.Log.Info("serving a new model", "model", id, "was", old.id)
	}
	return nil
}

// Watch calls [Server.Reload] at an interval, until ctx ends.
func (s *Server) Watch(ctx context.Context, every time.Duration) {
	for tick := time.Tick(every); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			_ = s.Reload() // which has logged it
		}
	}
}

// Reload serves the model at the path given to [Open], if the file has changed. If it is missing, half written or bad,
// the present model stays, and the log, the health and the metrics tell of it until a good one comes.
func (s *Server) Reload() error {
	if s.file == nil {
		return errors.New("the server was not opened from a file; use Swap")
	}
	s.file.Lock()
	defer s.file.Unlock()
	before, err := s.refused.Load(), s.load()
	switch {
	case errors.Is(err, errUnchanged):
		if before != nil {
			return errors.New(*before)
		}
		return nil
	case err == nil:
		if s.refused.Store(nil); before != nil {
			s.config.Log.Info("the model file is good again", "model", s.ModelID())
		}
	case before == nil || *before != err.Error() || s.file.seen != nil: // a file that stays away is told of once
		s.refused.Store(new(err.Error()))
		s.metrics.reloads.WithLabelValues("refused").Inc()
		s.config.Log.Error("keeping the present model", "model", s.ModelID(), "reason", err)
	}
	return err
}

var errUnchanged = errors.New("the file is as it was")

func (s *Server) load() error {
	seen := s.file.seen
	s.file.seen = nil // a failure to read may pass with no change to the file
	path, err := predict.Locate(s.file.path)
	if err != nil {
		return err
	}
	info, err := vfs.Stat(path)
	if err != nil {
		return err
	}
	if seen != nil && info.Size() == seen.Size() && info.ModTime().Equal(seen.ModTime()) && (vfs.IsURL(path) || os.SameFile(info, seen)) {
		s.file.seen = seen
		return errUnchanged
	}
	file, err := vfs.ReadFile(path)
	if err != nil {
		return err
	}
	s.file.seen = info
	id := idOf(file)
	if old := s.model.Load(); old != nil && old.id == id {
		return nil
	}
	m, err := predict.Read(bytes.NewReader(file))
	if err == nil {
		err = s.take(m, id)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
