package stream_test

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/rdd"
	"github.com/goml/goml/stream"
	"github.com/goml/goml/stream/internal/crashtest"
)

// windows sends each id at half past that second, and notes each window as its end and its ids. It then interrupts the
// stream, or ends its source.
func windows(r *rig, start time.Time, interrupted bool, ids ...int) (got []string) {
	engine := rdd.NewEngine(rdd.Config{Threads: 1})
	defer engine.Close()
	ctx, interrupt := context.WithCancel(rdd.WithEngine(r.context(), engine))
	defer interrupt()
	in, out := io.Pipe()
	defer out.Close()
	go func() {
		for _, id := range ids {
			time.Sleep(time.Until(start.Add(time.Duration(id)*time.Second + time.Second/2)))
			fmt.Fprintf(out, "%d,1\n", id)
		}
		if time.Sleep(time.Millisecond); interrupted {
			interrupt()
		} else {
			out.Close()
		}
	}()
	r.Source, r.Interval = stream.Lines{Label: "input", Reader: in}, time.Second
	r.Window.Each = func(ctx context.Context, w stream.Batch) error {
		got = append(got, fmt.Sprint(w.Time.Sub(start), ":", strings.Join(crashtest.Cells(ctx, w.Rows, "id"), ",")))
		return nil
	}
	check.Must(r.Run(ctx))
	return got
}

func TestWindowsSlide(t *testing.T) {
	for want, w := range map[string]stream.Window{
		"2s:0,1 4s:2 12s:11":             {Length: 2 * time.Second},
		"2s:0,1 4s:1,2 12s:11":           {Length: 3 * time.Second, Slide: 2 * time.Second},
		"1s:0 2s:0,1 3s:1,2 4s:2 12s:11": {Length: 2 * time.Second, Slide: time.Second},
		"4s:0,1,2 8s:0,1,2 12s:0,1,2,11": {Length: 12 * time.Second, Slide: 4 * time.Second},
		"1m0s:0,1,2,11":                  {Length: time.Minute},
	} {
		r := newRig(t)
		r.Window, r.Output = w, stream.Output{}
		synctest.Test(t, func(t *testing.T) {
			r.t = t
			same(t, windows(r, time.Now(), false, 0, 1, 2, 11), want)
		})
	}
}

func TestWindowsOutlastARestart(t *testing.T) {
	r := newRig(t)
	r.Window = stream.Window{Length: 4 * time.Second, Slide: 2 * time.Second}
	synctest.Test(t, func(t *testing.T) {
		r.t = t
		start := time.Now()
		same(t, windows(r, start, true, 0, 2), "2s:0")
		same(t, windows(r, start, false, 3, 9), "4s:0,2,3 6s:2,3 10s:9")
		if held := check.Must(filepath.Glob("out/_checkpoint/window-*")); len(held) != 1 {
			t.Errorf("the checkpoint holds %v", held)
		}
	})
}
