package nfa

import (
	"encoding/binary"
	"math"
	"strings"

	"example.com/pathcast/nfa/internal/geo"
	"example.com/pathcast/nfa/internal/route"
)

// A symbol is the label of a transition: a kind of edge, and the index of its name or value.
// Index 0 stands for every name or value that no query mentions.
type symbol uint32

const kindBits = 5

func bare(kind route.Kind) symbol { return symbol(kind) + 1 }

func indexed(kind route.Kind, index uint32) symbol { return bare(kind) | symbol(index)<<kindBits }

func (s symbol) kind() route.Kind { return route.Kind(s&(1<<kindBits-1)) - 1 }
func (s symbol) index() uint32    { return uint32(s >> kindBits) }

// bit returns the bit of s in a 32-bit Bloom filter.
func (s symbol) bit() uint32 { return 1 << (uint32(s) * 0x9E3779B1 >> 27) }

// A symbolTable holds each label for as long as a transition has it.
type symbolTable struct {
	byText  [route.Kinds]map[string]uint32
	entries arena[uint32, symbolEntry]

	// The needles again, in the forms that searches need.
	prefixes [route.Kinds]prefixFilter
	points   geo.Grid
}

type symbolEntry struct {
	text string
	uses int
}

func newSymbolTable() symbolTable {
	t := symbolTable{points: geo.Grid{}}
	for kind := range t.byText {
		t.byText[kind] = map[string]uint32{}
	}
	t.entries.add(symbolEntry{})
	return t
}

func (t *symbolTable) find(kind route.Kind, text string) symbol {
	return indexed(kind, t.byText[kind][text])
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
	case route.InRange, route.Covers:
		text = string(appendNumber(appendNumber(nil, e.Low), e.High))
	default:
	}
	if s := t.find(e.Kind, text); s.index() != 0 {
		return s
	}
	text = strings.Clone(text) // the symbol may outlive the query whose text this is part of
	t.byText[e.Kind][text] = t.entries.add(symbolEntry{text: text})
	s := t.find(e.Kind, text)
	if e.Kind == route.Covers {
		t.points.Add(t.pin(s))
	} else if hasPrefixes(e.Kind) {
		t.prefixes[e.Kind].add(text, t.byText[e.Kind])
	}
	return s
}

func hasPrefixes(kind route.Kind) bool { return kind == route.Mentions || kind >= route.Contains }

func (t *symbolTable) pin(s symbol) geo.Pin {
	point, _ := geo.At(t.bounds(s))
	return geo.Pin{Point: point, ID: s.index()}
}

// bounds returns the two numbers of a range or a point.
func (t *symbolTable) bounds(s symbol) (low, high float64) {
	text := []byte(t.entries.items[s.index()].text)
	return math.Float64frombits(binary.LittleEndian.Uint64(text)), math.Float64frombits(binary.LittleEndian.Uint64(text[8:]))
}

func (t *symbolTable) retain(s symbol) { t.entries.items[s.index()].uses++ }

func (t *symbolTable) release(s symbol) {
	entry := &t.entries.items[s.index()]
	if entry.uses--; entry.uses == 0 && s.index() != 0 {
		kind := s.kind()
		if delete(t.byText[kind], entry.text); kind == route.Covers {
			t.points.Remove(t.pin(s))
		} else if hasPrefixes(kind) {
			t.prefixes[kind].remove(t.byText[kind])
		}
		t.entries.remove(s.index())
	}
}
