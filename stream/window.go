package stream

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/predict"
)

// A Window is the rows that arrived in the last Length, taken at each multiple of Slide on the clock. Both must be
// multiples of the query's interval. A window with no rows is passed over, and when the source ends the next one is
// taken early. A checkpoint keeps the rows that later windows need.
type Window struct {
	Length time.Duration
	Slide  time.Duration // 0 means Length, so that each row is in one window
	// Each is called with each window, whose Time is its end. After a crash it may get the last ones again.
	Each func(context.Context, Batch) error
}

// held is a batch that a window will need. Checkpoints hold its fields.
type held struct{ Number, Time, Count int64 }

const heldPrefix = "window-"

func (h held) name() string { return fmt.Sprintf("%s%010d.parquet", heldPrefix, h.Number) }

// hold keeps a batch for the windows to come.
func (s *session) hold(ctx context.Context, next *state, b Batch) error {
	if s.Window.Length == 0 {
		return nil
	}
	h, rows := held{b.Number, b.Time.UnixNano(), b.Count}, b.Rows.Cache()
	next.Held, s.frames[h.Number] = append(slices.Clip(next.Held), h), rows
	if _, err := rows.RDD().Count(ctx); err != nil || s.Checkpoint == "" {
		return err
	}
	return writeDurably(s.checkpoint.path(h.name()), func(w io.Writer) error { return datasets.WriteTo(ctx, rows, w, "parquet") })
}

// slide takes the windows that have ended by now, and lets go of the batches that no later one needs.
func (s *session) slide(ctx context.Context, next *state, m *predict.Model, now time.Time, last bool) error {
	w := s.Window
	for len(next.Held) > 0 {
		end := time.Unix(0, max(next.Closed, next.Held[0].Time-1)).Truncate(w.Slide).Add(w.Slide)
		if unseen := next.Held[len(next.Held)-1].Time > next.Closed; end.After(now) && (!last || !unseen) {
			break
		}
		window := Batch{Time: end, Model: m}
		var frames []frame.Frame
		for _, h := range next.Held {
			if h.Time > end.Add(-w.Length).UnixNano() && h.Time <= end.UnixNano() {
				window.Number, window.Count, frames = h.Number, window.Count+h.Count, append(frames, s.frames[h.Number])
			}
		}
		if window.Rows = unite(next.Columns, frames); window.Count > 0 {
			if err := w.Each(ctx, window); err != nil {
				return err
			}
		}
		next.Closed = end.UnixNano()
		for len(next.Held) > 0 && next.Held[0].Time <= end.Add(w.Slide-w.Length).UnixNano() {
			next.Held = next.Held[1:]
		}
	}
	return nil
}

// forget frees the batches that the committed state no longer holds.
func (s *session) forget() error {
	for number, rows := range s.frames {
		if len(s.Held) > 0 && number >= s.Held[0].Number {
			continue
		}
		rows.Unpersist()
		if delete(s.frames, number); s.Checkpoint != "" {
			if err := os.Remove(s.checkpoint.path(held{Number: number}.name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// reopenWindow reads the batches that the checkpoint holds, and removes those that a crash left.
func (s *session) reopenWindow(ctx context.Context) (err error) {
	if s.Checkpoint == "" {
		return nil
	}
	if s.Window.Length == 0 && s.Held != nil {
		s.Held = nil
		if err := s.checkpoint.save(s.state); err != nil {
			return err
		}
	}
	needed := map[string]bool{}
	for _, h := range s.Held {
		rows, err := datasets.Open(ctx, datasets.Source{Path: s.checkpoint.path(h.name()), Like: s.Columns})
		if err != nil {
			return err
		}
		s.frames[h.Number], needed[h.name()] = rows, true
	}
	entries, err := os.ReadDir(s.Checkpoint)
	for i := 0; i < len(entries) && err == nil; i++ {
		if name := entries[i].Name(); strings.HasPrefix(name, heldPrefix) && strings.HasSuffix(name, ".parquet") && !needed[name] {
			err = os.Remove(s.checkpoint.path(name))
		}
	}
	return err
}
