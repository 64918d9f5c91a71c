package history

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Catalogued is the output that answers Catalogue.
type Catalogued struct {
	Search  SearchID
	Tallies []wire.Tally // one for each kind, the latest first
	Partial bool
}

type part struct {
	kind   wire.Kind
	number uint16
}

// Catalogue asks everybody what is published. Catalogued follows.
//
// Several peers have each document. So each counts by parts of the ring that are
// small enough for some holder to have the whole of one, and the highest count of a part is taken.
func (h *History) Catalogue() SearchID {
	id := SearchID(h.t.NewNumber())
	h.whenInRing(func() {
		h.roll(func(peers []ring.ID, _ bool) {
			question := wire.Question{Count: &wire.Count{Bits: uint8(min(bits.Len(uint(len(peers)/5))*2+1, 16))}}
			var asked ring.Arcs
			var tallies []wire.Tally
			cut := false
			h.askAll(peers, question, func(reply *wire.Reply) {
				asked, cut, tallies = asked.Union(covered(reply.Coverage, 0)), cut || reply.More, append(tallies, reply.Tallies...)
			}, func() {
				tallies = merge(tallies, func(t *wire.Tally) part { return part{t.Kind, t.Part} }, func(a, b int) int { return max(a, b) })
				tallies = merge(tallies, func(t *wire.Tally) part { return part{kind: t.Kind} }, sum)
				sorting.Stable(tallies, func(a, b wire.Tally) int { return cmp.Compare(b.LastUS, a.LastUS) })
				h.t.Emit(Catalogued{id, tallies, cut || h.partial(asked)})
			})
		})
	})
	return id
}

func sum(a, b int) int { return a + b }

func merge(tallies []wire.Tally, partOf func(*wire.Tally) part, combine func(a, b int) int) (merged []wire.Tally) {
	index := map[part]int{}
	for _, t := range tallies {
		merged = addTally(merged, index, partOf(&t), t, combine)
	}
	return merged
}

func addTally(tallies []wire.Tally, index map[part]int, at part, t wire.Tally, combine func(a, b int) int) []wire.Tally {
	i, known := index[at]
	if !known {
		index[at] = len(tallies)
		return append(tallies, t)
	}
	old := &tallies[i]
	old.Count, old.FirstUS, old.LastUS = combine(old.Count, t.Count), min(old.FirstUS, t.FirstUS), max(old.LastUS, t.LastUS)
	return tallies
}

// count tallies this peer's documents, the latest kinds first.
func (h *History) count(m *wire.Count, reply *wire.Reply) {
	const maxBytes = 8 << 20
	index, size := map[part]int{}, 0
	reply.Coverage = new(h.coverage)
	for _, e := range slices.Backward(h.log.entries) {
		if !e.listed(h.t.WallMS()) {
			continue
		}
		at := part{*e.Kind, binary.BigEndian.Uint16(e.Shelf[:]) >> (16 - m.Bits)}
		if _, known := index[at]; !known {
			if size += at.kind.Msgsize(); len(index) == wire.MaxTallies || size > maxBytes {
				reply.More = true
				continue
			}
		}
		reply.Tallies = addTally(reply.Tallies, index, at, wire.Tally{Kind: at.kind, Part: at.number, Count: 1, FirstUS: e.StampUS, LastUS: e.StampUS}, sum)
	}
}
