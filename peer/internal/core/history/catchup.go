package history

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	maxVisits = 16
	// maxFound is about how many documents are Found at once.
	maxFound = 8192
	// lookTime is how long one peer's answer is worth waiting for, to put its documents in order with others'.
	lookTime = 10 * time.Second
)

// catchingUp tries this peer's subscriptions on the logs of the peers that are due.
type catchingUp struct {
	due    peerQueue
	visits map[ring.ID]*visit
}

// A visit reads one log to its end. Its mark is stored only once all that it found has been examined.
type visit struct {
	wanted  *match.Wanted
	mark    wire.Mark
	found   []wire.Brief
	more    bool
	askedAt time.Duration
	handed  bool // it waits for Examined
}

// Looking reports whether more documents are likely to be Found in a moment.
func (h *History) Looking() bool {
	c := &h.catchingUp
	for _, v := range c.visits {
		if !v.handed && h.t.Now()-v.askedAt < lookTime {
			return true
		}
	}
	return h.rounds.imminent(h.t.Now()) || len(c.visits) < maxVisits && slices.ContainsFunc(c.due.ids, c.idle)
}

func (c *catchingUp) idle(id ring.ID) bool { return c.visits[id] == nil }

func (h *History) advanceCatchingUp() {
	c := &h.catchingUp
	for len(c.visits) < maxVisits {
		id, due := c.due.take(c.idle)
		if !due {
			return
		}
		if wanted := h.subscriber.Wanted(); wanted != nil {
			c.visits[id] = &visit{wanted: wanted, mark: h.marks.of(id).CaughtUp}
			h.nextPage(id, c.visits[id])
		}
	}
}

func (h *History) nextPage(id ring.ID, v *visit) {
	v.askedAt = h.t.Now()
	m := wire.Browse{To: id, After: v.mark, Arcs: ring.Whole(), SinceUS: v.wanted.SinceMS * 1000, Queries: v.wanted.Queries}
	h.browse(m, func(page *wire.Browsed) {
		if page == nil || v.wanted != h.subscriber.Wanted() {
			h.Examined(id, false)
			return
		}
		v.mark, v.more, v.found = page.Mark, page.More, append(v.found, page.Briefs...)
		switch {
		case v.more && len(v.found) < maxFound:
			h.nextPage(id, v)
		case len(v.found) == 0:
			h.Examined(id, true)
		default:
			v.handed = true
			h.t.Raise(Found{id, v.found})
		}
	})
}

// Examined ends a Found. Unless all its documents could be had, they are looked for again.
func (h *History) Examined(source ring.ID, all bool) {
	v := h.catchingUp.visits[source]
	delete(h.catchingUp.visits, source)
	h.t.MarkDue()
	if !all {
		h.rounds.missed(source)
		return
	}
	if marks := h.marks.of(source); marks.CaughtUp != v.mark {
		marks.CaughtUp = v.mark
		h.marks.set(source, marks)
	}
	if v.more {
		h.catchingUp.due.add(source)
	}
}
