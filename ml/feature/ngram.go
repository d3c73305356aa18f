package feature

import (
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/terms"
)

func init() {
	ml.RegisterTransformer[NGram]("Turns a list of words into its runs of n words.")
}

// NGram turns a list of words into its runs of n words, each joined by spaces. A shorter or missing list has none.
type NGram struct {
	InputCol  string `reads:"list" required:"true" doc:"The column of lists of words."`
	OutputCol string `writes:"list" required:"true" doc:"The column of lists of n-grams."`
	N         *int   `default:"2" range:"[1,)" doc:"The words in each n-gram."`
}

type gramJoining struct {
	arena  terms.Arena
	text   []byte
	starts []int // of each word in text
}

var gramJoinings = sync.Pool{New: func() any { return new(gramJoining) }}

// Bind implements [ml.Transformer].
func (g NGram) Bind(schema frame.Schema) ([]frame.Op, error) {
	g, in, err := plainInput(g, schema, g.InputCol)
	if err != nil {
		return nil, err
	}
	return textOp(in, frame.Field{Name: g.OutputCol, Type: frame.List}, func(out, in *frame.Column, n int) {
		s := gramJoinings.Get().(*gramJoining)
		defer gramJoinings.Put(s)
		size, grams := *g.N, 0
		for i := range n {
			grams += max(len(in.List(i))-size+1, 0)
		}
		out.Codes, out.Starts = mem.Resize(out.Codes, grams), mem.Resize(out.Starts, n+1)
		out.ResetLists(s.arena.Room(grams))
		for i := range n {
			if words := in.List(i); len(words) >= size && !in.IsNull(i) {
				text, starts := s.text[:0], s.starts[:0]
				starts = append(starts, 0)
				for _, code := range words {
					text = append(append(text, in.Dict[code]...), ' ')
					starts = append(starts, len(text))
				}
				joined := s.arena.Keep(text) // the n-grams are overlapping parts of it
				for k, next := range starts[size:] {
					out.Codes, out.Dict = append(out.Codes, int32(len(out.Dict))), append(out.Dict, joined[starts[k]:next-1])
				}
				s.text, s.starts = text, starts
			}
			out.EndList()
		}
	}), nil
}
