package history

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// stayTime is how long a peer is in the ring before it copies what others hold.
const stayTime = 2 * time.Second

// copying brings this peer the documents of the shelves that it claims. It reads
// one log at a time, so that no document comes twice.
type copying struct {
	due       peerQueue
	busy      bool
	claim     ring.Arcs // at the last tick
	claimedAt time.Duration
}

func (h *History) shelves() ring.Arcs {
	if h.config.Keeper {
		return ring.Whole()
	}
	return h.holders.Claim()
}

func (h *History) advanceCopying() {
	c := &h.copying
	if c.busy || h.config.Guest || h.t.Now() < h.rounds.rejoinedAt+stayTime || len(h.shelves()) == 0 {
		return
	}
	id, due := c.due.take(anyPeer)
	if !due {
		return
	}
	// A mark holds for the shelves that were asked for. One for all of them holds for any.
	arcs, marks := h.shelves(), h.marks.of(id)
	after := marks.CopiedAll
	if len(arcs.Minus(marks.CopiedArcs)) == 0 {
		after = marks.Copied
	}
	c.busy = true
	h.nextPage(wire.Question{To: id, Browse: &wire.Browse{After: after, Arcs: arcs, Room: h.config.Room}}, func(page *wire.Reply) {
		if page == nil {
			h.endCopying(id, false)
			return
		}
		h.copyBriefs(id, page.Briefs, func(complete bool) {
			if marks := h.marks.of(id); complete && *page.Mark != after {
				if marks.Copied, marks.CopiedArcs = *page.Mark, arcs; arcs.Equal(ring.Whole()) {
					marks.CopiedAll = *page.Mark
				}
				h.marks.set(id, marks)
			}
			if h.endCopying(id, complete); complete && page.More {
				c.due.add(id)
			} else if complete && page.Coverage != nil {
				h.inherit(arcs, page.Coverage)
			}
		})
	})
}

func (h *History) endCopying(id ring.ID, complete bool) {
	if h.copying.busy = false; !complete {
		h.rounds.missed(id)
	}
	h.t.MarkDue()
}

// copyBriefs fetches those that this peer lacks, unless it has had to drop newer ones.
func (h *History) copyBriefs(id ring.ID, briefs []wire.Brief, then func(complete bool)) {
	briefs = slices.DeleteFunc(briefs, func(b wire.Brief) bool {
		return h.log.byTag[b.Tag] != nil || b.StampUS <= h.log.droppedUS && h.log.bytes+int64(b.Size) > h.log.room-h.log.room/10
	})
	count := 0
	for size := 0; count < len(briefs) && (count == 0 || size+int(briefs[count].Size) <= batchBytes); count++ {
		size += int(briefs[count].Size)
	}
	if count == 0 {
		then(true)
		return
	}
	h.fetchFrom(id, briefs[:count], func(m *wire.Fetched) {
		if m.From != id {
			then(false)
			return
		}
		h.store(m.Documents, func([]uint8) { h.copyBriefs(id, briefs[count:], then) })
	})
}
