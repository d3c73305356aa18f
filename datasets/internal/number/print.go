package number

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// AppendShort appends x if it has at most seven digits before the point and eight after, as most numbers that came
// from text do, and at least one on each side. These are the fewest that read back as x, since no two decimals of
// fifteen digits are the same float64. It takes a third of the time of [strconv.AppendFloat].
func AppendShort(buf []byte, x float64) (_ []byte, ok bool) {
	const unit, zeros = 1e8, '0' * 0x0101010101010101
	size := math.Abs(x)
	units := uint64(int64(size*unit + 0.5))
	if !(size < 1e7) || float64(int64(units))/unit != size {
		return buf, false
	}
	whole, fraction := eightDigits(units/unit), eightDigits(units%unit)
	leading, trailing := bits.TrailingZeros64(whole|1<<56)/8, bits.LeadingZeros64(fraction|1)/8
	buf = append(buf, '-')[:len(buf)+int(math.Float64bits(x)>>63)]
	buf = binary.LittleEndian.AppendUint64(buf, (whole|zeros)>>(8*leading))
	buf = binary.LittleEndian.AppendUint64(append(buf[:len(buf)-leading], '.'), fraction|zeros)
	return buf[:len(buf)-trailing], true
}

// eightDigits returns the digits of n, one a byte, with the first in the lowest. It halves every part at once.
func eightDigits(n uint64) uint64 {
	n = n/1e4 | n%1e4<<32
	high := n * 10486 >> 20 & 0x7f0000007f
	n = high | (n-100*high)<<16
	high = n * 103 >> 10 & 0xf000f000f000f
	return high | (n-10*high)<<8
}
