//go:build unix

package main

import (
	"context"
	"strings"

	"github.com/goml/goml/rdd"
)

// countWords is the word count of docs/rdd.md, from the file to the collected counts.
func countWords(ctx context.Context, t *trial) {
	type count = rdd.Pair[string, int]
	t.data.Unpersist()
	t.Quality["words"] = float64(len(timed(t, func() []count {
		words := rdd.FlatMap(rdd.TextFile(t.file.Data.Path), strings.FieldsSeq)
		ones := rdd.Map(words, func(word string) count { return count{Key: word, Value: 1} })
		return must(rdd.ReduceByKey(ones, func(a, b int) int { return a + b }).Collect(ctx))
	})))
}
