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
	maxFound    = 8192
	maxUnwanted = 200_000
	// lookTime is how long one peer's answer is worth waiting for, to put its documents in order with others'.
	lookTime = 10 * time.Second
)

// catchingUp tries this peer's subscriptions on the logs of the peers that are due.
type catchingUp struct {
	due    peerQueue
	visits map[ring.ID]*visit
	// unwanted is what a holder has found to match none of these queries, so that no other is asked.
	unwanted map[wire.Tag]bool
	queries  *match.Wanted
}

// A visit reads one log to its end. Its mark is stored only once all that it found has been examined.
type visit struct {
	wanted  *match.Wanted // nil if it only looks for endings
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

// atRest reports whether no log is due, but for those that wait for Examined, which may itself wait for a round.
func (c *catchingUp) atRest() bool {
	for _, v := range c.visits {
		if !v.handed {
			return len(c.due.ids) == 0
		}
	}
	return len(c.visits) == maxVisits || !slices.ContainsFunc(c.due.ids, c.idle)
}

func (h *History) advanceCatchingUp() {
	c := &h.catchingUp
	for len(c.visits) < maxVisits {
		id, due := c.due.take(c.idle)
		if !due {
			return
		}
		v, marks := &visit{wanted: h.subscriber.Wanted()}, h.marks.of(id)
		if v.wanted == nil && (h.config.Guest || h.ring.Rumours().EndedMS == 0) {
			continue
		}
		if v.wanted == nil || v.wanted.NewestBackdated() <= marks.CaughtUpFor {
			v.mark = marks.CaughtUp
		}
		if c.queries != v.wanted || len(c.unwanted) > maxUnwanted {
			c.queries, c.unwanted = v.wanted, map[wire.Tag]bool{}
		}
		c.visits[id] = v
		h.readOn(id, v)
	}
}

func (h *History) readOn(id ring.ID, v *visit) {
	v.askedAt = h.t.Now()
	m := &wire.Browse{After: v.mark}
	if v.wanted != nil {
		m.Arcs, m.SinceUS = ring.Whole(), v.wanted.SinceMS*1000
	}
	h.nextPage(wire.Question{To: id, Browse: m}, func(page *wire.Reply) {
		if page == nil {
			h.Examined(id, false)
			return
		}
		v.mark, v.more = *page.Mark, page.More
		h.siftPage(id, v, page.Briefs)
	})
}

// siftPage has the documents that are new to this peer tried where they lie, unless it is cheaper to fetch them.
func (h *History) siftPage(id ring.ID, v *visit, briefs []wire.Brief) {
	c := &h.catchingUp
	if v.wanted != h.subscriber.Wanted() {
		h.Examined(id, false)
		return
	}
	briefs = slices.DeleteFunc(briefs, func(b wire.Brief) bool {
		if v.wanted == nil || c.unwanted[b.Tag] || h.had(b) {
			return true
		}
		awaited := h.awaits(b) // and so it need not be tried
		if awaited {
			v.found = append(v.found, b)
		}
		return awaited
	})
	question, size, here := wire.Question{To: id, Sift: new(wire.Sift)}, 0, true
	for _, b := range briefs {
		e := h.log.byTag[b.Tag]
		question.Sift.Tags, size, here = append(question.Sift.Tags, b.Tag), size+int(b.Size), here && e != nil && e.onDisk
	}
	if len(briefs) == 0 || len(v.wanted.Queries) == 0 || !here && size < v.wanted.Size {
		v.found = append(v.found, briefs...)
		h.endPage(id, v)
		return
	}
	if v.askedAt, question.Sift.Queries = h.t.Now(), v.wanted.Queries; here {
		question.To = h.t.ID()
	}
	h.ask(question, func(reply *wire.Reply) {
		if reply == nil || reply.Sifted < 1 || reply.Sifted > len(briefs) {
			h.Examined(id, false)
			return
		}
		for _, b := range briefs[:reply.Sifted] {
			if slices.ContainsFunc(reply.Briefs, func(hit wire.Brief) bool { return hit.Tag == b.Tag }) {
				v.found = append(v.found, b)
			} else if c.queries == v.wanted {
				c.unwanted[b.Tag] = true
			}
		}
		h.siftPage(id, v, briefs[reply.Sifted:])
	})
}

func (h *History) endPage(id ring.ID, v *visit) {
	switch {
	case v.more && len(v.found) < maxFound:
		h.readOn(id, v)
	case len(v.found) == 0:
		h.Examined(id, true)
	default:
		v.handed = true
		h.t.Raise(Found{id, v.found})
	}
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
	if marks := h.marks.of(source); marks.CaughtUp != v.mark || v.wanted != nil && v.wanted.NewestBackdated() > marks.CaughtUpFor {
		if marks.CaughtUp = v.mark; v.wanted != nil {
			marks.CaughtUpFor = max(marks.CaughtUpFor, v.wanted.NewestBackdated())
		}
		h.marks.set(source, marks)
	}
	if v.more {
		h.catchingUp.due.add(source)
	}
}
