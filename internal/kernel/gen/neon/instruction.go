package neon

import (
	"fmt"
	"strconv"
)

// A register is virtual until allocate gives it a number. It prints as that alone, as one vector register has several names.
type register struct {
	id, number int
	vector     bool
}

func (r *register) String() string { return strconv.Itoa(r.number) }

func (t *translator) newRegister(vector bool) *register {
	r := &register{id: len(t.registers), number: -1, vector: vector}
	t.registers = append(t.registers, r)
	return r
}

func (t *translator) newInteger() *register { return t.newRegister(false) }
func (t *translator) newVector() *register  { return t.newRegister(true) }

// An instruction reads the registers among its arguments, except that it writes an out, and reads and writes an inOut.
type (
	out   struct{ *register }
	inOut struct{ *register }
)

// An instruction is a line of arm64 assembly.
type instruction struct {
	format        string
	args          []any
	word          uint32 // the encoding, less the registers, if Go's assembler lacks the mnemonic
	reads, writes []*register
	move          bool
	label         string // set if the line is only a label
	target        string // where it may jump
	ends          bool   // whether the next line never follows
}

func newInstruction(format string, args ...any) *instruction {
	i := &instruction{format: format, args: args}
	for _, arg := range args {
		switch arg := arg.(type) {
		case *register:
			i.reads = append(i.reads, arg)
		case out:
			i.writes = append(i.writes, arg.register)
		case inOut:
			i.reads, i.writes = append(i.reads, arg.register), append(i.writes, arg.register)
		case address:
			i.reads = append(i.reads, arg.registers()...)
		}
	}
	return i
}

func (i *instruction) String() string {
	text := fmt.Sprintf(i.format, i.args...)
	switch {
	case i.label != "":
		return i.label + ":"
	case i.word == 0:
		return "\t" + text
	}
	word := i.word | uint32(i.writes[0].number)
	for n, source := range i.args[1:] {
		word |= uint32(source.(*register).number) << []int{5, 16}[n]
	}
	return fmt.Sprintf("\tWORD $%#08x // %s", word, text)
}

func (t *translator) emit(format string, args ...any) *instruction {
	i := newInstruction(format, args...)
	t.code = append(t.code, i)
	return i
}

func (t *translator) move(from, to *register) {
	format := "MOVD R%v, R%v"
	if to.vector {
		format = "VMOV V%v.B16, V%v.B16"
	}
	t.emit(format, from, out{to}).move = true
}

func (t *translator) newLabel(name string) string {
	t.labels++
	return fmt.Sprint(name, "_", t.labels)
}

func (t *translator) place(label string) { t.emit("").label = label }

func (t *translator) jump(label string) {
	i := t.emit("B %s", label)
	i.target, i.ends = label, true
}

// A form is a vector instruction, whose arguments are the destination and then one or two sources.
type form struct {
	format string
	word   uint32
}

func (t *translator) apply(f form, args ...any) { t.emit(f.format, args...).word = f.word }

// named is an instruction on three vectors that Go's assembler knows.
func named(mnemonic, lanes string) form {
	return form{format: fmt.Sprintf("%s V%%[3]v.%[2]s, V%%[2]v.%[2]s, V%%[1]v.%[2]s", mnemonic, lanes)}
}

// encoded is one that it does not know. Its text, for the comment, is in Arm's syntax.
func encoded(mnemonic, lanes string, word uint32) form {
	return form{fmt.Sprintf("%s v%%v.%[2]s, v%%v.%[2]s, v%%v.%[2]s", mnemonic, lanes), word}
}

// A precision is a type of lane, as each side spells it.
type precision struct {
	suffix, scalarSuffix string // of avo's opcodes
	size                 int
	goLanes, goLane      string
	lanes, lane          string
	bit                  uint32 // what it sets in an encoding
}

var (
	single = precision{"PS", "SS", 4, "S4", "S", "4s", "s", 0}
	double = precision{"PD", "SD", 8, "D2", "D", "2d", "d", 1 << 22}
)

func (p precision) encoded(mnemonic string, word uint32) form {
	return encoded(mnemonic, p.lanes, word|p.bit)
}

// byLane is a multiplication whose second factor is the first lane of a register.
func (p precision) byLane(mnemonic string, word uint32) form {
	return form{fmt.Sprintf("%s v%%v.%[2]s, v%%v.%[2]s, v%%v.%s[0]", mnemonic, p.lanes, p.lane), word | p.bit}
}

func (p precision) greater() form { return p.encoded("fcmgt", 0x6ea0e400) }
