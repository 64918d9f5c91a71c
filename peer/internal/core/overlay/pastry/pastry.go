// Package pastry is the geometry of Rowstron and Druschel's Pastry: each hop
// gets one more hexadecimal digit of the key right.
package pastry

import (
	"iter"

	"example.com/pathcast/peer/internal/ring"
)

// A slot holds a peer that shares Row digits with this one, and has Column as its next.
type slot = struct{ Row, Column int }

// Geometry implements overlay.Geometry.
type Geometry struct{}

func (Geometry) Slot(self, other ring.ID) slot {
	row := min(ring.SharedDigits(self, other), ring.Digits-1)
	return slot{row, other.Digit(row)}
}

// Wanted looks at the peer's own id with one digit changed.
func (Geometry) Wanted(self ring.ID, keys ring.Arcs) iter.Seq2[slot, ring.ID] {
	return func(yield func(slot, ring.ID) bool) {
		for row := 0; row < ring.Digits && keys.Overlaps(ring.Arcs{ring.Prefix(self, row)}); row++ {
			for digit := range 16 {
				inside := self.WithDigit(row, digit)
				if inside != self && keys.Overlaps(ring.Arcs{ring.Prefix(inside, row+1)}) && !yield(slot{row, digit}, inside) {
					return
				}
			}
		}
	}
}

// Closer prefers a peer that shares more digits with the key, and then one that is nearer.
func (Geometry) Closer(key, a, b ring.ID) bool {
	digitsOfA, digitsOfB := ring.SharedDigits(a, key), ring.SharedDigits(b, key)
	return digitsOfA > digitsOfB || digitsOfA == digitsOfB && ring.Nearer(key, a, b)
}

// Suits picks the one row that the two tables have in common and no earlier peer on the way had.
func (Geometry) Suits(self, entry, newcomer ring.ID) bool {
	return ring.SharedDigits(self, entry) == ring.SharedDigits(self, newcomer)
}
