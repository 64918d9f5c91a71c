// Package chord is the geometry of Stoica et al.'s Chord: each hop halves the
// clockwise distance to the key. It exists to show that the layers above the
// overlay do not depend on Pastry, and only the simulator uses it.
package chord

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"example.com/pathcast/peer/internal/ring"
)

// A finger is a peer whose clockwise distance has Row leading zero bits. Peers
// in the last quarter of the ring are in Column 1: they link to this one for
// their own fingers, and would be poor ones for half the ring.
type finger = struct{ Row, Column int }

// Geometry implements overlay.Geometry.
type Geometry struct{}

func (Geometry) Slot(self, other ring.ID) finger {
	distance := other.Minus(self)
	if distance[0] >= 0xc0 {
		return finger{0, 1}
	}
	high := binary.BigEndian.Uint64(distance[:]) // peers nearer than this can tell are neighbours
	return finger{bits.LeadingZeros64(high), 0}
}

// Wanted looks for each finger at the start of its stretch, the farthest first.
func (Geometry) Wanted(self ring.ID, keys ring.Arcs) iter.Seq2[finger, ring.ID] {
	return func(yield func(finger, ring.ID) bool) {
		end := self.Plus(ring.ID{0xc0})
		for row := range 64 {
			var distance ring.ID
			binary.BigEndian.PutUint64(distance[:], 1<<63>>row)
			start := self.Plus(distance)
			// An eighth of the way in, since the peer nearest to the very start may lie before it.
			binary.BigEndian.PutUint64(distance[:], 1<<60>>row)
			if keys.Overlaps(ring.Span(start, end.Prev())) && !yield(finger{row, 0}, start.Plus(distance)) {
				return
			}
			end = start
		}
	}
}

// Closer prefers the peer that precedes the key most closely.
func (Geometry) Closer(key, a, b ring.ID) bool { return key.Minus(a).Compare(key.Minus(b)) < 0 }

// Suits names the fingers that reach beyond the newcomer, since those serve it about as well.
func (Geometry) Suits(self, entry, newcomer ring.ID) bool {
	return entry.Minus(self).Compare(newcomer.Minus(self)) > 0
}
