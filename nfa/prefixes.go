package nfa

import (
	"cmp"
	"math/bits"

	"example.com/pathcast/nfa/internal/route"
)

// A prefixFilter tells a search how far to read from a place in a text. For the hash of each
// beginning of a needle it has two bits: whether a needle goes on, and whether one ends. An end is
// marked once more, since a false one costs a look in a map. It is thus a trie with no pointers, which may say yes wrongly. Unlike Aho and Corasick's automaton it
// takes a new needle at once, and no step waits for the memory that the last one read.
type prefixFilter struct {
	marks []uint8 // four to a byte
	shift uint8   // of a hash, to the index of its mark

	used     int // marks
	removed  int // needles whose marks are still there
	shortest int // no needle has fewer bytes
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
		if hash = hashOn(hash, c); n < len(needle)-1 {
			f.set(hash, goesOn)
		}
	}
	f.set(hash, ends)
	f.set(hashOn(hash, 0), ends)
	f.shortest = min(cmp.Or(f.shortest, len(needle)), len(needle))
}

func (f *prefixFilter) set(hash uint64, mark uint8) {
	if f.at(hash) == 0 {
		f.used++
	}
	i := hash >> f.shift
	f.marks[i/4] |= mark << (i % 4 * 2)
}

// unchecked returns how many bytes a search reads before it asks the filter. Among many needles,
// some begin with nearly any few.
func (f *prefixFilter) unchecked() int { return min(max(f.shortest, 1), 4) - 1 }

// probes are searches from many places in a text, which read one byte each in turn. So no branch
// depends on how far one of them gets.
type probes struct {
	hashes        [probeCount]uint64
	places, ended [probeCount]int32 // after what has been read
	count, length int
}

const probeCount = 256

// begin starts probes from some place on, that have read so many bytes. It returns the first place that has none.
func (p *probes) begin(text []byte, place, length int, atSpaces bool) int {
	count := 0
	for ; place < len(text)-length && count < probeCount; place++ {
		if p.places[uint8(count)] = int32(place); !atSpaces || text[place] == ' ' {
			count++
		}
	}
	for i, start := range p.places[:count] {
		var hash uint64
		for _, c := range text[start:][:length] {
			hash = hashOn(hash, c)
		}
		p.hashes[i], p.places[i] = hash, start+int32(length)
	}
	if p.count, p.length = count, length; count < probeCount {
		return len(text)
	}
	return place
}

// advance reads one more byte, and returns the places at which a needle may have ended.
func (p *probes) advance(f *prefixFilter, text []byte) []int32 {
	marks, shift, going, ended := f.marks, f.shift&63, 0, 0
	for i, place := range p.places[:p.count] {
		if uint(place) >= uint(len(text)) {
			break
		}
		hash := hashOn(p.hashes[uint8(i)], text[uint(place)])
		at := hash >> shift
		mark := marks[at/4] >> (at % 4 * 2)
		p.hashes[uint8(going)], p.places[uint8(going)] = hash, place+1
		if going += int(mark & goesOn); mark&ends != 0 && f.at(hashOn(hash, 0))&ends != 0 {
			p.ended[uint8(ended)], ended = place+1, ended+1
		}
	}
	if p.count, p.length = going, p.length+1; p.length == route.MaxNeedle {
		p.count = 0
	}
	return p.ended[:ended]
}
