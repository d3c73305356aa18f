package stream

import (
	"context"
	"strings"
	"time"

	"github.com/goml/goml/ml"
)

// withFewWarnings passes on a warning only once a minute, as most would come again with every batch. Two are the same
// if they differ only after their last colon, where the counts stand. Those about bad rows name their batch.
func withFewWarnings(ctx context.Context) context.Context {
	observer := ml.ObserverOf(ctx)
	warn, since, told := observer.Warning, time.Now(), map[string]bool{}
	observer.Warning = func(message string) {
		if time.Since(since) > time.Minute {
			since, told = time.Now(), map[string]bool{}
		}
		kind := message
		if i := strings.LastIndex(message, ": "); i >= 0 {
			kind = message[:i]
		}
		if !told[kind] {
			told[kind] = true
			warn(message)
		}
	}
	return ml.WithObserver(ctx, observer)
}
