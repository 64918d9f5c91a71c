package nfa

import (
	"encoding/binary"
	"math"
	"strings"

	"example.com/pathcast/nfa/internal/route"
)

// A symbol is the label of a transition: a kind of edge, and the index of its name or value.
// Index 0 stands for every name or value that no query mentions.
type symbol uint32

const kindBits = 4

func bare(kind route.Kind) symbol { return symbol(kind) + 1 }

func (s symbol) kind() route.Kind { return route.Kind(s&(1<<kindBits-1)) - 1 }
func (s symbol) index() uint32    { return uint32(s >> kindBits) }

// bit returns the bit of s in a 32-bit Bloom filter.
func (s symbol) bit() uint32 { return 1 << (uint32(s) * 0x9E3779B1 >> 27) }

// A symbolTable holds each label for as long as a transition has it.
type symbolTable struct {
	byText  [route.Kinds]map[string]uint32
	entries arena[uint32, symbolEntry]
}

type symbolEntry struct {
	text string
	uses int
}

func newSymbolTable() symbolTable {
	var t symbolTable
	for kind := range t.byText {
		t.byText[kind] = map[string]uint32{}
	}
	t.entries.add(symbolEntry{})
	return t
}

func (t *symbolTable) find(kind route.Kind, text string) symbol {
	return bare(kind) | symbol(t.byText[kind][text])<<kindBits
}

func (t *symbolTable) findNumber(f float64) symbol {
	var buffer [8]byte
	return t.find(route.EqualsNumber, string(appendNumber(buffer[:0], f)))
}

func appendNumber(text []byte, f float64) []byte {
	if f == 0 {
		f = 0 // and not -0
	}
	return binary.LittleEndian.AppendUint64(text, math.Float64bits(f))
}

// intern returns the symbol of an edge, which the caller must go on to retain if it is new.
func (t *symbolTable) intern(e route.Edge) symbol {
	text := e.Text
	switch e.Kind {
	case route.AnyChild, route.Descend, route.ProbeText, route.Exists:
		return bare(e.Kind)
	case route.EqualsNumber:
		text = string(appendNumber(nil, e.Low))
	case route.InRange:
		text = string(appendNumber(appendNumber(nil, e.Low), e.High))
	default:
	}
	if s := t.find(e.Kind, text); s.index() != 0 {
		return s
	}
	text = strings.Clone(text) // the symbol may outlive the query whose text this is part of
	t.byText[e.Kind][text] = t.entries.add(symbolEntry{text: text})
	return t.find(e.Kind, text)
}

// bounds returns the range that an InRange symbol stands for.
func (t *symbolTable) bounds(s symbol) (low, high float64) {
	text := []byte(t.entries.items[s.index()].text)
	return math.Float64frombits(binary.LittleEndian.Uint64(text)), math.Float64frombits(binary.LittleEndian.Uint64(text[8:]))
}

func (t *symbolTable) retain(s symbol) { t.entries.items[s.index()].uses++ }

func (t *symbolTable) release(s symbol) {
	entry := &t.entries.items[s.index()]
	if entry.uses--; entry.uses == 0 && s.index() != 0 {
		delete(t.byText[s.kind()], entry.text)
		t.entries.remove(s.index())
	}
}
