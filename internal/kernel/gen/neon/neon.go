// Package neon is a back end for avo that writes Go's arm64 assembly.
//
// It takes routines for vectors of 32 bytes, before their registers are allocated, and keeps each vector in two of
// NEON's 32 registers. So a routine has twice the independent sums that it has in AVX2, which four pipes need, and
// adds in the same order. An instruction that is not known here is an error. Those that are known keep their
// meaning, but for two things:
//
//   - VMAXPD and VMINPD give NaN if either operand is NaN.
//   - An operation on one value leaves the other lanes zero.
package neon

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// Translate returns the assembly of a file's routines, with their constants.
func Translate(file *ir.File) []byte {
	out := bytes.NewBufferString("#include \"textflag.h\"\n")
	tables := map[string][]ir.Datum{}
	for _, section := range file.Sections {
		if g, ok := section.(*ir.Global); ok {
			tables[g.Symbol.Name] = g.Data
		}
	}
	for _, f := range file.Functions() {
		t := &translator{function: f, tables: tables, writes: map[reg.ID]int{}, values: map[reg.ID]*value{}, sums: map[address]*register{}}
		t.translate()
		t.prune()
		t.allocate()
		t.print(out)
	}
	return out.Bytes()
}

// A translator turns one routine into arm64 code.
type translator struct {
	function *ir.Function
	tables   map[string][]ir.Datum
	writes   map[reg.ID]int // how many instructions write each of avo's registers

	previous, current *ir.Instruction
	values            map[reg.ID]*value
	sums              map[address]*register // the sums of a base and an index that still hold
	constants         [][2]uint64
	pool              *register // the address of the constants

	code      []*instruction
	registers []*register
	labels    int
}

// A rule emits the like of an instruction. It gets the operands in Go's order, with the destination last.
type rule = func(t *translator, ops []operand.Op)

// allRules returns the rule for each opcode.
func allRules() map[string]rule {
	all := map[string]rule{}
	for _, some := range []map[string]rule{integerRules, moveRules, vectorRules, floatRules(single), floatRules(double)} {
		maps.Copy(all, some)
	}
	return all
}

func (t *translator) translate() {
	if err := pass.PruneJumpToFollowingLabel(t.function); err != nil {
		t.fail(err)
	}
	for _, i := range t.function.Instructions() {
		for _, r := range i.OutputRegisters() {
			t.writes[r.ID()]++
		}
	}
	rules := allRules()
	for _, node := range t.function.Nodes {
		switch node := node.(type) {
		case ir.Label:
			t.place(string(node))
			t.current = nil
			clear(t.sums)
		case *ir.Instruction:
			t.previous, t.current = t.current, node
			rule := rules[node.Opcode]
			t.require(rule != nil)
			rule(t, node.Operands)
			for _, r := range node.OutputRegisters() {
				t.written(r)
			}
		}
	}
	if t.pool != nil {
		t.code = slices.Insert(t.code, 0, newInstruction("MOVD $%sConstants<>(SB), R%v", t.function.Name, out{t.pool}))
	}
}

// require stops unless the current instruction is of a form that its rule can translate.
func (t *translator) require(known bool) {
	if !known {
		var ops []string
		for _, op := range t.current.Operands {
			ops = append(ops, op.Asm())
		}
		t.fail("package neon has no rule for ", t.current.Opcode, " ", strings.Join(ops, ", "), "; add one, or list the routine in amd64Only")
	}
}

func (t *translator) fail(why ...any) { log.Fatal(t.function.Name, ": ", fmt.Sprint(why...)) }

func (t *translator) print(out *bytes.Buffer) {
	f := t.function
	if out.WriteByte('\n'); t.pool != nil {
		for i, c := range t.constants {
			for j, word := range c {
				fmt.Fprintf(out, "DATA %sConstants<>+%d(SB)/8, $%#016x\n", f.Name, 16*i+8*j, word)
			}
		}
		fmt.Fprintf(out, "GLOBL %sConstants<>(SB), RODATA|NOPTR, $%d\n\n", f.Name, 16*len(t.constants))
	}
	frame := 0
	if f.LocalSize > 0 {
		frame = firstLocal + (f.LocalSize+15)&^15 - 8 // Go adds the eight bytes of the return address
	}
	fmt.Fprintf(out, "// %s\nTEXT ·%s(SB), %s, $%d-%d\n", f.Stub(), f.Name, f.Attributes.Asm(), frame, f.ArgumentBytes())
	for _, i := range t.code {
		if !i.move || i.reads[0].number != i.writes[0].number {
			fmt.Fprintln(out, i)
		}
	}
}
