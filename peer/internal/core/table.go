package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// tableDelay lets the leaf set go first, and spares a peer that joins only
	// to publish one file from opening links that it will not use.
	tableDelay = 2 * time.Second
	// tableTries bounds the slots that are worked on in one tick.
	tableTries = 4
	// An empty slot is looked for again after a wait that doubles between these.
	minSlotWait = 4 * time.Second
	maxSlotWait = 10 * time.Minute
	// A link fills a slot at both ends, or at only one. Up to roomyLinks a peer
	// takes both kinds, and up to tableLinks the first; the rest is kept for newcomers.
	roomyLinks = 56
	tableLinks = maxLinks - 1
	// choosyPasses is how often a Seek is passed on in search of a peer that
	// needs the link too, and maxPasses how often in all.
	choosyPasses    = 3
	maxPasses       = 6
	releaseInterval = time.Minute
)

// A slot of the routing table holds a peer that shares row digits with this
// one, and has digit next.
type slot struct{ row, digit int }

// The table is not a list of its own: it is the best link for each slot.
type slotState struct {
	peer *contact

	hint     ring.ID // a peer that was named for the slot
	hintedBy []ring.ID
	nextTry  time.Duration
	wait     time.Duration
}

type tableState struct {
	slots    map[slot]*slotState
	stale    bool
	nextLook time.Duration
}

func (c *Core) slotFor(id ring.ID) slot {
	row := min(ring.SharedDigits(c.id, id), ring.Digits-1)
	return slot{row, id.Digit(row)}
}

func (c *Core) slotState(s slot) *slotState {
	state := c.table.slots[s]
	if state == nil {
		state = new(slotState)
		c.table.slots[s] = state
	}
	return state
}

// refreshTable gives each slot a neighbour, whose link costs nothing more, or else the quickest link.
func (c *Core) refreshTable() {
	if !c.table.stale {
		return
	}
	c.table.stale, c.table.nextLook = false, 0
	for _, state := range c.table.slots {
		state.peer = nil
	}
	for _, p := range c.links.ordered {
		if !p.direct() || !p.joined {
			continue
		}
		state := c.slotState(c.slotFor(p.id))
		best := state.peer
		if best == nil || !best.member() && (p.member() || p.link.roundTrip < best.link.roundTrip) {
			state.peer, state.wait = p, 0
		}
	}
}

// occupant returns the peer in the slot that an id belongs to, or nil.
func (c *Core) occupant(id ring.ID) *contact {
	c.refreshTable()
	if state := c.table.slots[c.slotFor(id)]; state != nil {
		return state.peer
	}
	return nil
}

func (c *Core) tableEntries() (entries []*contact) {
	for _, p := range c.links.ordered {
		if c.occupant(p.id) == p {
			entries = append(entries, p)
		}
	}
	return entries
}

// spare reports whether this peer would do as well without a contact's link.
func (c *Core) spare(p *contact) bool {
	return p.leaf == nil && (!c.needsTable() || c.occupant(p.id) != p)
}

// needsTable is false while the leaf set spans over half the ring. Leaves then
// reach any key in two hops, and a table would make the ring a full mesh.
func (c *Core) needsTable() bool {
	members := c.leaves.members
	return !c.smallRing() && members[leavesASide-1].id.Minus(members[leavesASide].id).Digit(0) < 8
}

func (c *Core) welcomesForTable(id ring.ID) bool {
	return len(c.links.byID) < roomyLinks || len(c.links.byID) < tableLinks && c.occupant(id) == nil
}

// onRelease closes a link that its other end does not need, if another serves this end too.
func (c *Core) onRelease(p *contact) {
	s := c.slotFor(p.id)
	servesToo := func(q *contact) bool { return q != p && q.direct() && q.joined && c.slotFor(q.id) == s }
	if c.spare(p) || p.leaf == nil && slices.ContainsFunc(c.links.ordered, servesToo) {
		c.hangUp(p.link)
	}
}

// hintSlots notes peers for empty slots: a row from a join, or the answer to a Seek.
func (c *Core) hintSlots(source *contact, peers []ring.ID) {
	for _, id := range peers {
		if id == c.id || c.occupant(id) != nil {
			continue
		}
		state := c.slotState(c.slotFor(id))
		state.hint, state.hintedBy, state.nextTry = id, source.routeBehind(), 0
		c.table.nextLook = 0
	}
}

func (c *Core) tickTable() {
	c.refreshTable()
	t := &c.table
	if c.now < max(t.nextLook, c.joining.joinedAt+tableDelay) || len(c.leaves.members) == 0 {
		return
	}
	t.nextLook = c.now + minSlotWait
	c.releaseSpareLinks()
	if !c.needsTable() {
		return
	}
	// The leaf set serves the keys in its span, and so all rows from some depth on.
	beyond, tries := c.leafSpan().Complement(), 0
	for row := 0; beyond.Overlaps(ring.Arcs{ring.Prefix(c.id, row)}); row++ {
		for digit := range 16 {
			state := c.slotState(slot{row, digit})
			if state.peer != nil || c.now < state.nextTry || digit == c.id.Digit(row) || len(c.links.byID) >= tableLinks {
				continue
			}
			inside := c.id.WithDigit(row, digit)
			if !beyond.Overlaps(ring.Arcs{ring.Prefix(inside, row+1)}) {
				continue
			}
			if tries++; tries > tableTries {
				t.nextLook = 0
				return
			}
			c.fillSlot(state, inside)
		}
	}
}

// fillSlot dials the slot's hint, or else seeks one. The key is this peer's id
// with one digit changed, so that different peers find different partners.
func (c *Core) fillSlot(state *slotState, key ring.ID) {
	state.wait = min(max(minSlotWait, 2*state.wait), maxSlotWait)
	state.nextTry = c.now + state.wait
	if state.hintedBy == nil {
		c.route(&wire.Seek{Seeker: c.id, Key: key})
		return
	}
	if p := c.contact(state.hint); p != nil && p.link == nil && p.leaf == nil && c.now >= p.dialAfter {
		p.route = remove(state.hintedBy, p.id)
		c.dial(p, forTable)
	}
	state.hintedBy, state.wait = nil, state.wait/2
}

// onSlotSeek offers this peer for the seeker's slot, or passes the Seek to
// another that fits. It reports false if this peer does not fit itself.
func (c *Core) onSlotSeek(m *wire.Seek, hops int) bool {
	digits := ring.SharedDigits(m.Seeker, m.Key) + 1
	if ring.SharedDigits(c.id, m.Key) < digits {
		return false
	}
	other := c.anyContact(func(p *contact) bool {
		return c.usable(p) && ring.SharedDigits(p.id, m.Key) >= digits && !slices.Contains(m.Trail, p.id)
	})
	needed := c.occupant(m.Seeker) == nil
	lastChance := other == nil || len(m.Trail) >= wire.MaxRoute-1
	if c.welcomesForTable(m.Seeker) && (needed || lastChance || m.Passed >= choosyPasses) {
		c.answerSeek(m, &wire.Found{Peers: []ring.ID{c.id}})
	} else if !lastChance && m.Passed < maxPasses {
		passed := *m
		passed.Passed++
		c.sendHop(other, &passed, hops)
	}
	return true
}

func (c *Core) releaseSpareLinks() {
	for _, p := range c.links.ordered {
		l := p.link
		if p.direct() && c.now-l.since > youngLink && (l.releasedAt == 0 || c.now-l.releasedAt > releaseInterval) && c.spare(p) {
			l.releasedAt = c.now
			c.sendOn(l, &wire.Release{})
		}
	}
}
