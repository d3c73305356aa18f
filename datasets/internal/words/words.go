// Package words numbers the distinct pieces of a text, for a column's dictionary.
package words

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"github.com/goml/goml/internal/mem"
)

// A Dictionary numbers the distinct cells of one column of one batch, in order of appearance. They are ranges of one
// text, which has capacity for 16 bytes more. Where cells seldom repeat, it gives each a number of its own.
type Dictionary struct {
	slots   []int32 // an entry's number plus 1
	spans   []Span  // of each entry
	keys    []key   // of the entries that are searched
	repeats int
}

// A key is an entry's text if that fits, and otherwise its hash.
type key [2]uint64

const (
	keySize, minSlots = 16, 64
	// A column that has few repeats among so many entries is one of ids. Searching for its cells would save nothing.
	manyEntries, fewRepeats = 1024, 16
)

var (
	seed = maphash.MakeSeed()
	salt = [2]uint64{rand.Uint64(), rand.Uint64()}
	// keyMasks keeps the first n bytes of a key.
	keyMasks = func() (masks [keySize + 1][2]uint64) {
		for n := range masks {
			masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
		}
		return masks
	}()
)

// Reset empties d, and must be called before it is used.
func (d *Dictionary) Reset() {
	d.slots, d.spans, d.keys, d.repeats = mem.Zeros(d.slots, max(len(d.slots), minSlots)), d.spans[:0], d.keys[:0], 0
}

func hash(k0, k1 uint64) uint64 {
	hi, lo := bits.Mul64(k0^salt[0], k1^salt[1])
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

// Code returns the number of text[from:to].
func (d *Dictionary) Code(text []byte, from, to uint32) int32 {
	if d.repeats < fewRepeats && len(d.spans) >= manyEntries {
		d.spans = append(d.spans, Span{from, to})
		return int32(len(d.spans) - 1)
	}
	var k0, k1 uint64
	size := to - from
	if size <= keySize {
		start := text[from : int(from)+keySize : int(from)+keySize]
		k0, k1 = binary.LittleEndian.Uint64(start)&keyMasks[size][0], binary.LittleEndian.Uint64(start[8:])&keyMasks[size][1]
	} else {
		k0 = maphash.Bytes(seed, text[from:to])
	}
	for h := hash(k0, k1); ; h++ {
		slot := &d.slots[h&uint64(len(d.slots)-1)]
		if *slot == 0 {
			d.spans, d.keys = append(d.spans, Span{from, to}), append(d.keys, key{k0, k1})
			if *slot = int32(len(d.spans)); 4*len(d.spans) > len(d.slots) {
				d.grow()
			}
			return int32(len(d.spans) - 1)
		}
		k, s := &d.keys[*slot-1], d.spans[*slot-1]
		if k[0] == k0 && k[1] == k1 && s.To-s.From == size && (size <= keySize || bytes.Equal(s.Of(text), text[from:to])) {
			d.repeats++
			return *slot - 1
		}
	}
}

func (d *Dictionary) grow() {
	d.slots = make([]int32, 4*len(d.slots))
	mask := uint64(len(d.slots) - 1)
	for i, k := range d.keys {
		h := hash(k[0], k[1])
		for d.slots[h&mask] != 0 {
			h++
		}
		d.slots[h&mask] = int32(i + 1)
	}
}

// Strings copies the entries out of the text, into one allocation.
func (d *Dictionary) Strings(text []byte) []string { return Pack(text, d.spans) }
