package words

import (
	"unsafe"

	"github.com/goml/goml/internal/mem"
)

// A Span is a piece of a text.
type Span struct{ From, To uint32 }

// Of returns the piece.
func (s Span) Of(text []byte) []byte { return text[s.From:s.To] }

// Pack copies pieces of text into strings. The result must not be changed, as a batch's dictionary never is.
//
// The strings and their bytes are one allocation, which the collector takes for plain numbers. It need not look
// inside, as the only pointers there lead back to it. Otherwise marking a column of ids costs more than parsing it.
func Pack(text []byte, spans []Span) []string {
	const short = 32 // bytes that are copied whatever the piece's length, which needs no call
	if len(spans) == 0 {
		return nil
	}
	headers, size := len(spans)*int(unsafe.Sizeof("")), short
	for _, s := range spans {
		size += int(s.To - s.From)
	}
	block := unsafe.Pointer(unsafe.SliceData(mem.Make[uint64]((headers + size + 7) / 8)))
	texts, room := unsafe.Slice((*string)(block), len(spans)), unsafe.Slice((*byte)(block), headers+size)[headers:]
	for i, s := range spans {
		n, rest := int(s.To-s.From), text[s.From:]
		if n <= short && len(rest) >= short {
			piece := [short]byte(rest)
			*(*[short]byte)(room) = piece
		} else {
			copy(room, rest[:n])
		}
		texts[i], room = unsafe.String(&room[0], n), room[n:]
	}
	return texts
}
