package overlay

import (
	"iter"

	"example.com/pathcast/peer/internal/ring"
)

// A Geometry shapes the ring beyond the leaf set: which long links a peer wants,
// and which of them leads towards a key. All peers of a network have the same one.
type Geometry interface {
	// Slot returns the place in one peer's routing table that another would fill.
	Slot(self, other ring.ID) Slot
	// Wanted yields the slots that lead to some keys, each with a key in it at
	// which to look for a partner. Different peers should look at different keys.
	Wanted(self ring.ID, keys ring.Arcs) iter.Seq2[Slot, ring.ID]
	// Closer reports whether a is a better peer than b to take a message to a key.
	Closer(key, a, b ring.ID) bool
	// Suits reports whether an entry of one's own table is worth naming to a newcomer.
	Suits(self, entry, newcomer ring.ID) bool
}

// A Slot is a place in a routing table.
type Slot = struct{ Row, Column int }
