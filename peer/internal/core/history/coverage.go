package history

import (
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A peer that takes over shelves may find that all who had them have left. It
// remembers which it has in full, so that a search can tell no hit from no answer.

const (
	coverageKey = turn.StatePrefix + "coverage" // wire.Coverage
	// steadyTime is how long a claim must have stood before a peer takes it that it gets no more of the other shelves.
	steadyTime = 2 * time.Second
)

func (h *History) setCoverage(c wire.Coverage) {
	if old := h.coverage; c.DoubtMS != old.DoubtMS || !c.Shelves.Equal(old.Shelves) || !c.Complete.Equal(old.Complete) {
		h.coverage = c
		h.t.Save(coverageKey, wire.Marshal(&c))
		h.listing.dueBy(h.t.Now() + steadyTime)
	}
}

// followShelves follows this peer's claim.
func (h *History) followShelves() {
	shelves, c := h.shelves(), h.coverage
	if h.config.Guest || len(shelves) == 0 {
		return
	}
	if len(shelves.Minus(c.Shelves)) > 0 {
		c.Shelves, c.DoubtMS = c.Shelves.Union(shelves), h.t.WallMS()
	}
	if h.t.Now()-h.copying.claimedAt > steadyTime {
		c.Shelves, c.Complete = shelves, c.Complete.Intersect(shelves)
	}
	if !h.exists() || h.t.Expired(wire.Day(c.DoubtMS/turn.DayMS)+wire.KeptDays) {
		c.Complete = c.Shelves
	}
	h.setCoverage(c)
}

// inherit follows the copying of all that another peer has of some shelves.
func (h *History) inherit(arcs ring.Arcs, other *wire.Coverage) {
	c := h.coverage
	c.Complete = c.Complete.Union(other.Complete.Intersect(arcs).Intersect(c.Shelves))
	if lacking := c.Shelves.Minus(c.Complete); len(lacking) > 0 && len(lacking.Minus(other.Shelves.Intersect(arcs))) == 0 {
		c.DoubtMS = min(c.DoubtMS, other.DoubtMS)
	}
	h.setCoverage(c)
}

// covered returns the shelves for which a peer has all documents since some time.
func covered(c *wire.Coverage, sinceUS int64) ring.Arcs {
	switch {
	case c == nil:
		return nil
	case sinceUS/1000 > c.DoubtMS:
		return c.Shelves
	}
	return c.Complete
}

// partial reports whether documents may exist beyond the shelves that have been asked.
// A peer that has returned to an empty ring cannot know what was published meanwhile.
func (h *History) partial(asked ring.Arcs) bool {
	returnedAlone := h.ring.Alone() && !h.accompanied && h.t.Memo().Host != ring.ID{} && !h.config.Keeper
	return returnedAlone || !asked.Equal(ring.Whole()) && (h.exists() || h.ring.Alone())
}
