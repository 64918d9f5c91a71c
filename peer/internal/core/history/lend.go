package history

import (
	"slices"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Many may return at once, and each wants all that it has missed. So a document is
// read only when it can soon be sent, and requests wait their turn as a few tags.
const (
	// Another batch is read while fewer bytes are under way, in all and towards its asker.
	lendBytes     = 6 << 20
	lendBytesEach = 1 << 20
	maxLoading    = 64
	maxLoans      = 4096
)

type lending struct {
	waiting []*wire.Fetch
	open    map[ticket]bool // waiting, or being read
	reading map[ring.ID]int // bytes, by asker
}

// OnFetch sends the documents that this peer has, in their turn. An asker that grows impatient is told to wait.
func (h *History) OnFetch(m *wire.Fetch) {
	l, key := &h.lending, ticket{m.From, m.Ticket}
	answers := func(queued wire.Routable) bool {
		sent, ok := queued.(*wire.Fetched)
		return ok && sent.To == m.From && sent.Ticket == m.Ticket
	}
	switch {
	case l.open[key] || h.ring.Passing(answers) || len(l.open) >= maxLoans:
		h.ring.Route(&wire.Reply{From: h.t.ID(), To: m.From, Ticket: m.Ticket, Later: true})
	case m.From == h.t.ID() || len(h.log.find(m.Tags)) == 0:
		h.lend(m)
	default:
		l.waiting, l.open[key] = append(l.waiting, m), true
		h.t.MarkDue()
	}
}

func (h *History) advanceLending() {
	l := &h.lending
	if len(l.waiting) == 0 {
		return
	}
	underWay := h.ring.Unacked()
	for _, bytes := range l.reading {
		underWay += bytes
	}
	l.waiting = slices.DeleteFunc(l.waiting, func(m *wire.Fetch) bool {
		if underWay >= lendBytes || h.t.Loading() >= maxLoading || l.reading[m.From]+h.ring.UnackedTowards(m.From) >= lendBytesEach {
			return false
		}
		underWay += h.lend(m)
		return true
	})
}

// lend answers a Fetch, and returns how many bytes it reads for that.
func (h *History) lend(m *wire.Fetch) (bytes int) {
	l, batch := &h.lending, firstBatch(h.log.find(m.Tags))
	for _, e := range batch {
		bytes += int(e.Size)
	}
	l.reading[m.From] += bytes
	h.log.read(batch, func(documents []wire.Kept, _ []*entry) {
		delete(l.open, ticket{m.From, m.Ticket})
		if l.reading[m.From] -= bytes; l.reading[m.From] == 0 {
			delete(l.reading, m.From)
		}
		fetched := &wire.Fetched{From: h.t.ID(), To: m.From, Ticket: m.Ticket, Documents: documents}
		for i, n := range h.ring.Neighbours() {
			if len(documents) == 0 && overlay.IsNear(i, len(h.ring.Neighbours())) {
				fetched.Others = append(fetched.Others, n.ID)
			}
		}
		h.ring.Route(fetched)
		h.t.MarkDue()
	})
	return bytes
}
