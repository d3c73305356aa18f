package feature

import (
	"github.com/twmb/murmur3"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

func init() {
	ml.RegisterTransformer[HashingTF]("Counts the words of each list into a sparse vector, by their hashes.")
}

// HashingTF counts the words of each list into a sparse vector, by Spark's hashes. A missing list has no words.
type HashingTF struct {
	InputCol    string `reads:"list" required:"true" doc:"The column of lists of words."`
	OutputCol   string `writes:"vector" required:"true" doc:"The column of counts."`
	NumFeatures *int   `default:"262144" range:"[1,2147483647]" doc:"The size of the vectors; words that hash alike share an entry."`
	Binary      bool   `doc:"Give 1 for any count above 0."`
}

// IndexOf returns the entry that counts a word.
func (h HashingTF) IndexOf(word string) int {
	if h.NumFeatures == nil {
		h, _ = ml.Resolve(h) // only the default matters here
	}
	return int(hashIndex(murmur3.SeedStringSum32(hashSeed, word), *h.NumFeatures))
}

const hashSeed = 42

// hashIndex is the remainder, from 0, of a hash that Java takes as signed.
func hashIndex(hash uint32, size int) int32 {
	rest := int32(hash) % int32(size)
	return rest + rest>>31&int32(size)
}

// Bind implements [ml.Transformer].
func (h HashingTF) Bind(schema frame.Schema) ([]frame.Op, error) {
	h, in, err := plainInput(h, schema, h.InputCol)
	if err != nil {
		return nil, err
	}
	size := *h.NumFeatures
	return textOp(in, frame.Field{Name: h.OutputCol, Type: frame.Vector, Size: size}, func(out, in *frame.Column, n int) {
		countTerms(out, in, n, size, func(word string) int32 { return int32(h.IndexOf(word)) })
		if h.Binary {
			setOnes(out.Vectors.Values)
		}
	}), nil
}
