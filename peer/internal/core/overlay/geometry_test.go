package overlay

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/pathcast/peer/internal/core/overlay/chord"
	"example.com/pathcast/peer/internal/core/overlay/pastry"
	"example.com/pathcast/peer/internal/ring"
)

var geometries = map[string]Geometry{"pastry": pastry.Geometry{}, "chord": chord.Geometry{}}

func randomID(random *rand.Rand) ring.ID {
	return ring.Hash(binary.BigEndian.AppendUint64(nil, random.Uint64()))
}

func TestEachWantedKeyLiesInItsSlot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, g := range geometries {
		for range 100 {
			self, slots := randomID(random), 0
			near := ring.Span(self.Minus(ring.ID{1: 9}), self.Plus(ring.ID{1: 9}))
			for slot, key := range g.Wanted(self, near.Complement()) {
				if slots++; g.Slot(self, key) != slot {
					t.Fatalf("%s: %v looks for %v at %v, which is in %v", name, self, slot, key, g.Slot(self, key))
				}
			}
			if slots < 8 || slots > maxLinks {
				t.Fatalf("%s: %v wants %d slots", name, self, slots)
			}
		}
	}
}

func fullTable(g Geometry, ids []ring.ID, self ring.ID, span ring.Arcs) (indexes []int) {
	for slot := range g.Wanted(self, span.Complement()) {
		if i := slices.IndexFunc(ids, func(id ring.ID) bool { return id != self && g.Slot(self, id) == slot }); i >= 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Each peer has its leaves and one link for each slot that it wants, and nothing else.
func TestFullTablesReachAnyKeyInLogarithmicHops(t *testing.T) {
	const size = 1024
	random := rand.New(rand.NewPCG(2, 2))
	ids := make([]ring.ID, size)
	for i := range ids {
		ids[i] = randomID(random)
	}
	slices.SortFunc(ids, ring.ID.Compare)
	at := func(i int) ring.ID { return ids[(i+size)%size] }
	for name, most := range map[string]int{"pastry": 3, "chord": 10} {
		g := geometries[name]
		for range 50 {
			key, here := randomID(random), random.IntN(size)
			for hops := 0; ; hops++ {
				span := ring.Span(at(here-leavesASide), at(here+leavesASide))
				if span.Contains(key) {
					break
				} else if hops >= most {
					t.Fatalf("%s: %v is not reached in %d hops", name, key, hops)
				}
				known := append(fullTable(g, ids, ids[here], span), (here+size-leavesASide)%size, (here+leavesASide)%size)
				for _, i := range known {
					if g.Closer(key, ids[i], ids[here]) {
						here = i
					}
				}
			}
		}
	}
}
