package summary

import "math/bits"

const (
	filterBlocks = 3712
	filterBits   = 64 * filterBlocks
	mostFilled   = filterBits / 2
)

// A filter is a Bloom filter that keeps all the bits of one fact in one block.
type filter [filterBlocks]uint64

// A fact is something true of a document, as the bits that record it.
type fact struct {
	block uint32
	mark  uint32 // that stands for it on a card, or 0 if cards leave it out
	bits  uint64
}

// newFact picks at most 8 bits. Each makes it about half as likely that the fact is believed in vain.
func newFact(hash uint64, weight int) fact {
	f := fact{block: uint32(hash >> 32 * filterBlocks >> 32)}
	hash *= spread
	for range weight {
		f.bits |= 1 << (hash >> 58)
		hash <<= 6
	}
	return f
}

// newChiefFact is one that cards have too.
func newChiefFact(hash uint64, weight int) fact {
	f := newFact(hash, weight)
	f.mark = uint32(hash>>32) | 1
	return f
}

func (f *filter) has(x fact) bool { return f[x.block]&x.bits == x.bits }

func (f *filter) count() (filled int) {
	for _, block := range f {
		filled += bits.OnesCount64(block)
	}
	return filled
}

// An edit adds facts to a filter, and can take them back.
type edit struct {
	filter *filter
	added  []fact // only the bits that were new
	filled int
	marks  map[uint32]bool // of all facts, if a card is being written
}

func (e *edit) add(x fact) {
	if e.marks != nil && x.mark != 0 {
		e.marks[x.mark] = true
	}
	if x.bits &^= e.filter[x.block]; x.bits != 0 {
		e.filter[x.block] |= x.bits
		e.filled += bits.OnesCount64(x.bits)
		e.added = append(e.added, x)
	}
}

func (e *edit) undo() {
	for _, x := range e.added {
		e.filter[x.block] &^= x.bits
	}
}

const spread = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio

// mix and hash are the same on every machine and in every run, as those of hash/maphash are not.
func mix(seed, x uint64) uint64 {
	x = (seed ^ x) * spread
	return (x ^ x>>32) * spread
}

func hash[T string | []byte](seed uint64, s T) uint64 {
	seed += uint64(len(s)) * spread
	for ; len(s) > 8; s = s[8:] {
		seed = mix(seed, head(s))
	}
	return mix(seed, head(s))
}

// head returns the first eight bytes, with the first one lowest.
func head[T string | []byte](s T) (x uint64) {
	if len(s) >= 8 {
		return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
	}
	for i := range len(s) {
		x |= uint64(s[i]) << (8 * i)
	}
	return x
}
