package nfa

import (
	"math/bits"

	"example.com/pathcast/nfa/internal/route"
)

// A prefixFilter tells a search how far to read from a place in a text. For the hash of each
// beginning of a needle it has two bits: whether a needle goes on, and whether one ends. It is
// thus a trie with no pointers, which may say yes wrongly. Unlike Aho and Corasick's automaton it
// takes a new needle at once, and no step waits for the memory that the last one read.
type prefixFilter struct {
	marks []uint8 // four to a byte
	shift uint8   // of a hash, to the index of its mark

	used    int // marks
	removed int // needles whose marks are still there
}

const (
	goesOn = 1 << iota
	ends

	sparseness = 8 // at least so many marks for each that is used
)

func hashOn(hash uint64, c byte) uint64 { return (hash + uint64(c) + 1) * 0x9E3779B97F4A7C15 }

func (f *prefixFilter) at(hash uint64) uint8 {
	i := hash >> (f.shift & 63)
	return f.marks[i/4] >> (i % 4 * 2) & (goesOn | ends)
}

// add takes a needle that has just been put among all.
func (f *prefixFilter) add(needle string, all map[string]uint32) {
	if (f.used+route.MaxNeedle)*sparseness > 4*len(f.marks) {
		f.rebuild(all)
	} else {
		f.mark(needle)
	}
}

// remove notes that all has one needle less.
func (f *prefixFilter) remove(all map[string]uint32) {
	if f.removed++; f.removed > len(all) {
		f.rebuild(all)
	}
}

func (f *prefixFilter) rebuild(needles map[string]uint32) {
	size := bits.Len(uint((f.used + route.MaxNeedle) * sparseness))
	*f = prefixFilter{marks: make([]uint8, 1<<size/4), shift: uint8(64 - size)}
	for needle := range needles {
		f.mark(needle)
	}
}

func (f *prefixFilter) mark(needle string) {
	var hash uint64
	for n, c := range []byte(needle) {
		if hash = hashOn(hash, c); f.at(hash) == 0 {
			f.used++
		}
		i, mark := hash>>f.shift, uint8(goesOn)
		if n == len(needle)-1 {
			mark = ends
		}
		f.marks[i/4] |= mark << (i % 4 * 2)
	}
}
