package overlay

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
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
	// choosyPasses is how often a Seek is passed on in search of a peer that
	// needs the link too, and maxPasses how often in all.
	choosyPasses = 3
	maxPasses    = 6
)

// The table is not a list of its own: it is the best link for each slot.
type table struct {
	*router
	slots    map[Slot]*slotState
	stale    bool
	nextLook time.Duration
}

type slotState struct {
	peer *mesh.Contact

	hint     ring.ID // a peer that was named for the slot
	hintedBy []ring.ID
	nextTry  time.Duration
	wait     time.Duration
}

// Table returns the contacts in the routing table.
func (o *Overlay) Table() []*mesh.Contact { return o.table.entries() }

func (tb *table) slotOf(id ring.ID) Slot { return tb.geometry.Slot(tb.t.ID(), id) }

func (tb *table) state(s Slot) *slotState {
	state := tb.slots[s]
	if state == nil {
		state = new(slotState)
		tb.slots[s] = state
	}
	return state
}

// refresh gives each slot a neighbour, whose link costs nothing more, or else the quickest link.
func (tb *table) refresh() {
	if !tb.stale {
		return
	}
	tb.stale, tb.nextLook = false, 0
	for _, state := range tb.slots {
		state.peer = nil
	}
	for _, p := range tb.mesh.Contacts() {
		if !p.Direct() || !p.Joined {
			continue
		}
		state := tb.state(tb.slotOf(p.ID))
		if best := state.peer; best == nil || !isMember(best) && (isMember(p) || p.Link.RoundTrip < best.Link.RoundTrip) {
			state.peer, state.wait = p, 0
		}
	}
}

// occupant returns the peer in the slot that an id belongs to, or nil.
func (tb *table) occupant(id ring.ID) *mesh.Contact {
	tb.refresh()
	if state := tb.slots[tb.slotOf(id)]; state != nil {
		return state.peer
	}
	return nil
}

func (tb *table) entries() (entries []*mesh.Contact) {
	for _, p := range tb.mesh.Contacts() {
		if tb.occupant(p.ID) == p {
			entries = append(entries, p)
		}
	}
	return entries
}

// needed is false while the leaf set spans over half the ring. Leaves then
// reach any key in two hops, and a table would make the ring a full mesh.
func (tb *table) needed() bool {
	members := tb.leaves.members
	return !tb.leaves.small() && members[leavesASide-1].ID.Minus(members[leavesASide].ID).Digit(0) < 8
}

// shareWith gives a newcomer, whose join is passing, the entries that suit its id too.
func (tb *table) shareWith(join *wire.Seek) {
	var peers []ring.ID
	for _, p := range tb.entries() {
		if p.ID != join.Seeker && tb.geometry.Suits(tb.t.ID(), p.ID, join.Seeker) {
			peers = append(peers, p.ID)
		}
	}
	if len(peers) > 0 {
		tb.answerSeek(join, &wire.Found{Peers: peers})
	}
}

// hint notes peers for empty slots: what was shared with a newcomer, or the answer to a Seek.
func (tb *table) hint(source *mesh.Contact, peers []ring.ID) {
	for _, id := range peers {
		if id != tb.t.ID() && tb.occupant(id) == nil {
			state := tb.state(tb.slotOf(id))
			state.hint, state.hintedBy, state.nextTry, tb.nextLook = id, source.RouteBehind(), 0, 0
		}
	}
}

func (tb *table) tick(joinedAt time.Duration) {
	tb.refresh()
	now := tb.t.Now()
	if now < max(tb.nextLook, joinedAt+tableDelay) || len(tb.leaves.members) == 0 {
		return
	}
	tb.nextLook = now + minSlotWait
	for _, p := range tb.mesh.Contacts() {
		if p.Direct() && tb.spare(p) {
			tb.mesh.Release(p.Link)
		}
	}
	if !tb.needed() {
		return
	}
	tries := 0
	for slot, key := range tb.geometry.Wanted(tb.t.ID(), tb.leaves.span.Complement()) {
		state := tb.state(slot)
		if state.peer != nil || now < state.nextTry || tb.mesh.Links() >= tableLinks {
			continue
		}
		if tries++; tries > tableTries {
			tb.nextLook = 0
			return
		}
		tb.fill(state, key)
	}
}

// fill dials the slot's hint, or else seeks one.
func (tb *table) fill(state *slotState, key ring.ID) {
	now := tb.t.Now()
	state.wait = min(max(minSlotWait, 2*state.wait), maxSlotWait)
	state.nextTry = now + state.wait
	if state.hintedBy == nil {
		tb.Route(&wire.Seek{Seeker: tb.t.ID(), Key: key})
		return
	}
	if p := tb.mesh.Contact(state.hint); p != nil && p.Link == nil && p.Role == mesh.Stranger && now >= p.DialAfter {
		p.Route = remove(state.hintedBy, p.ID)
		tb.dial(p, mesh.ForTable)
	}
	state.hintedBy, state.wait = nil, state.wait/2
}

// onSeek offers this peer for the seeker's slot, or passes the Seek to another
// that fits. It reports false if this peer does not fit itself.
func (tb *table) onSeek(m *wire.Seek, hops int) bool {
	sought := tb.geometry.Slot(m.Seeker, m.Key)
	fits := func(id ring.ID) bool { return id != m.Seeker && tb.geometry.Slot(m.Seeker, id) == sought }
	if !fits(tb.t.ID()) {
		return false
	}
	other := anyContact(tb.t, tb.mesh, func(p *mesh.Contact) bool {
		return p.Usable(tb.t.Now()) && fits(p.ID) && !slices.Contains(m.Trail, p.ID)
	})
	needed := tb.occupant(m.Seeker) == nil
	lastChance := other == nil || len(m.Trail) >= wire.MaxRoute-1
	if tb.welcomes(m.Seeker) && (needed || lastChance || m.Passed >= choosyPasses) {
		tb.answerSeek(m, &wire.Found{Peers: []ring.ID{tb.t.ID()}})
	} else if !lastChance && m.Passed < maxPasses {
		passed := *m
		passed.Passed++
		tb.mesh.Pass(other, mesh.Hop{Body: &passed, Hops: hops})
	}
	return true
}
