package neon

import (
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// This file has the rules for integers and for control.

var integerRules = map[string]rule{
	"MOVQ":    moveInteger("MOVD", 8),
	"KMOVQ":   moveInteger("MOVD", 8),
	"MOVL":    moveInteger("MOVWU", 4),
	"MOVLQSX": moveInteger("MOVW", 4),
	"MOVBQZX": moveInteger("MOVBU", 1),
	"MOVB": func(t *translator, ops []operand.Op) {
		t.require(operand.IsMem(ops[1]))
		moveInteger("MOVB", 1)(t, ops)
	},
	"LEAQ": func(t *translator, ops []operand.Op) { t.locate(ops[0].(operand.Mem), t.integer(ops[1])) },

	"ADDQ": arithmetic("ADD"),
	"SUBQ": arithmetic("SUBS"),
	"ANDQ": arithmetic("AND"),
	"ANDL": arithmetic("ANDW"),
	"SHLQ": arithmetic("LSL"),
	"INCQ": func(t *translator, ops []operand.Op) { t.compute("ADD", operand.U8(1), ops[0], ops[0]) },
	"DECQ": func(t *translator, ops []operand.Op) { t.compute("SUB", operand.U8(1), ops[0], ops[0]) },
	"XORQ": func(t *translator, ops []operand.Op) {
		if ops[0] == ops[1] {
			t.emit("MOVD ZR, R%v", out{t.integer(ops[1])})
		} else {
			t.compute("EOR", ops[0], ops[1], ops[1])
		}
	},
	"RORXL": func(t *translator, ops []operand.Op) { t.compute("RORW", ops[0], ops[1], ops[2]) },
	"IMULQ": arithmetic("MUL"),
	"IMUL3Q": func(t *translator, ops []operand.Op) {
		if n := uint(t.number(ops[0])); bits.OnesCount(n) == 1 {
			t.compute("LSL", operand.U8(bits.TrailingZeros(n)), ops[1], ops[2])
		} else {
			t.emit("MUL R%v, R%v, R%v", t.integer(ops[0]), t.integer(ops[1]), out{t.integer(ops[2])})
		}
	},
	"BZHIQ": func(t *translator, ops []operand.Op) { // for fewer than 64 bits
		high := t.integer(operand.I8(-1))
		t.emit("LSL R%v, R%v", t.integer(ops[0]), inOut{high})
		t.emit("BIC R%v, R%v, R%v", high, t.integer(ops[1]), out{t.integer(ops[2])})
	},

	"CMPQ": func(t *translator, ops []operand.Op) {
		if operand.IsRegister(ops[1]) || operand.IsMem(ops[1]) {
			t.emit("CMP R%v, R%v", t.integer(ops[1]), t.integer(ops[0]))
		} else {
			t.emit("CMP $%d, R%v", t.number(ops[1]), t.integer(ops[0]))
		}
	},
	"TESTQ": func(t *translator, ops []operand.Op) { t.emit("TST R%v, R%v", t.integer(ops[0]), t.integer(ops[1])) },
	"CMOVQGT": func(t *translator, ops []operand.Op) {
		to := t.integer(ops[1])
		t.emit("CSEL %s, R%v, R%v, R%v", t.condition("GT"), t.integer(ops[0]), to, out{to})
	},
	"SETHI": func(t *translator, ops []operand.Op) {
		bit := t.newInteger()
		t.emit("CSET %s, R%v", t.condition("HI"), out{bit})
		t.emit("BFI $0, R%v, $8, R%v", bit, inOut{t.integer(ops[0])})
	},

	"JE": branch("EQ"), "JZ": branch("EQ"), "JNE": branch("NE"), "JNZ": branch("NE"), "JS": branch("MI"),
	"JL": branch("LT"), "JLE": branch("LE"), "JG": branch("GT"), "JGE": branch("GE"),
	"JB": branch("LO"), "JLS": branch("LS"), "JAE": branch("HS"),
	"JMP": func(t *translator, ops []operand.Op) { t.jump(ops[0].Asm()) },
	"RET": func(t *translator, _ []operand.Op) { t.emit("RET").ends = true },

	"PREFETCHT0":  prefetch("PLDL1KEEP"),
	"PREFETCHT1":  prefetch("PLDL2KEEP"),
	"PREFETCHNTA": prefetch("PLDL1STRM"),
}

func moveInteger(mnemonic string, size int) rule {
	return func(t *translator, ops []operand.Op) {
		switch from, to := ops[0], ops[1]; {
		case operand.IsMem(to):
			t.emit("%s R%v, %v", mnemonic, t.integer(from), t.address(to, size))
		case operand.IsMem(from):
			t.emit("%s %v, R%v", mnemonic, t.address(from, size), out{t.integer(to)})
		case size == 8:
			t.move(t.integer(from), t.integer(to))
		default:
			t.emit("%s R%v, R%v", mnemonic, t.integer(from), out{t.integer(to)})
		}
	}
}

// locate sets a register to the address of m.
func (t *translator) locate(m operand.Mem, to *register) {
	t.require(!isConstant(m))
	a := t.address(m, 16)
	t.require(a.base != nil)
	if a.offset == 0 {
		t.move(a.base, to)
	} else {
		t.emit("ADD $%d, R%v, R%v", a.offset, a.base, out{to})
	}
}

func arithmetic(mnemonic string) rule {
	return func(t *translator, ops []operand.Op) { t.compute(mnemonic, ops[0], ops[1], ops[1]) }
}

func (t *translator) compute(mnemonic string, second, first, to operand.Op) {
	t.require(operand.IsRegister(to))
	if _, ok := second.(operand.Constant); ok {
		t.emit("%s $%d, R%v, R%v", mnemonic, t.number(second), t.integer(first), out{t.integer(to)})
	} else {
		t.emit("%s R%v, R%v, R%v", mnemonic, t.integer(second), t.integer(first), out{t.integer(to)})
	}
}

func branch(condition string) rule {
	return func(t *translator, ops []operand.Op) {
		t.emit("B%s %s", t.condition(condition), ops[0].Asm()).target = ops[0].Asm()
	}
}

// condition returns arm64's name for a test of the flags. Most rules leave the flags alone, so the instruction just
// before must be one whose rule sets them.
func (t *translator) condition(name string) string {
	t.require(t.previous != nil)
	switch t.previous.Opcode {
	case "CMPQ", "SUBQ":
	case "TESTQ":
		t.require(!slices.Contains([]string{"LO", "LS", "HS", "HI"}, name))
	case "VTESTPS":
		t.require(name == "EQ" || name == "NE")
	case "VUCOMISD": // a NaN counts as below
		name = map[string]string{"HI": "GT", "HS": "GE", "LS": "LE", "LO": "LT"}[name]
		t.require(name != "")
	default:
		t.require(false)
	}
	return name
}

func prefetch(kind string) rule {
	return func(t *translator, ops []operand.Op) {
		m := ops[0].(operand.Mem)
		a := t.address(m, 16)
		if a.offset < 0 || a.offset%8 != 0 {
			a = address{base: t.newInteger()}
			t.locate(m, a.base)
		}
		t.emit("PRFM %v, %s", a, kind)
	}
}
