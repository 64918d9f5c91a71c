package overlay

import (
	"slices"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
)

const (
	// maxLinks counts those being opened too. A data channel costs far more than a socket.
	maxLinks = 64
	// A link fills a slot at both ends, or at only one. Up to roomyLinks a peer
	// takes both kinds, and up to tableLinks the first; the rest is kept for newcomers.
	roomyLinks = 56
	tableLinks = maxLinks - 1
	// leafDials bounds the links that are opened at once, which take a tab's whole thread.
	leafDials = 4
)

// dial starts a link, unless one is under way or there is no room. It replaces one
// that is doubted, but not one that has just opened and whose first ping is still out.
func (tb *table) dial(p *mesh.Contact, why mesh.Purpose) bool {
	justOpened := p.Link != nil && tb.t.Now()-p.Link.Since < mesh.HopWait
	if p.Opening != nil || justOpened || !tb.makeRoom(why != mesh.ForTable) {
		return false
	}
	tb.mesh.Dial(p, why)
	return true
}

// dialLeaves opens the missing links, nearest first. The lower id of a pair
// dials; the higher does only if that has not worked, or if it hangs by too few links.
func (tb *table) dialLeaves() {
	members, now := tb.leaves.members, tb.t.Now()
	dialling := 0
	for i := range members {
		n := members[i/2]
		if i%2 == 1 {
			n = members[len(members)-1-i/2]
		}
		switch {
		case n.Opening != nil:
			if n.Opening.Dialled && now-n.Opening.Since < turn.FirstWait {
				dialling++
			}
		case n.Link != nil || now < n.DialAfter || !n.Usable(now) || dialling >= leafDials:
		case tb.t.ID().Compare(n.ID) < 0 || tb.mesh.Links() < leafDials || now-n.since > mesh.AnswerWait:
			if tb.dial(n.Contact, mesh.ForLeaf) {
				dialling++
			}
		}
	}
}

func (tb *table) onOffer(o mesh.Offered) {
	if forTable := o.Offer.ForTable; forTable && !tb.welcomes(o.From.ID) || !tb.makeRoom(!forTable) {
		tb.mesh.Decline(o)
	} else {
		tb.mesh.Accept(o)
	}
}

// welcomes reports whether a link that is only for the table would be accepted.
func (tb *table) welcomes(id ring.ID) bool {
	return tb.mesh.Links() < roomyLinks || tb.mesh.Links() < tableLinks && tb.occupant(id) == nil
}

// spare reports whether this peer would do as well without a contact's link.
func (tb *table) spare(p *mesh.Contact) bool {
	return p.Role == mesh.Stranger && (!tb.needed() && !tb.cutOff() || tb.occupant(p.ID) != p)
}

// cutOff reports whether most neighbours are out of reach. A stranger may then be all that is left of the ring.
func (tb *table) cutOff() bool {
	usable := 0
	for _, n := range tb.leaves.members {
		if n.Usable(tb.t.Now()) {
			usable++
		}
	}
	return 2*usable <= len(tb.leaves.members)
}

// onRelease closes a link that its other end does not need, if another serves this end too.
func (tb *table) onRelease(p *mesh.Contact) {
	slot := tb.slotOf(p.ID)
	servesToo := func(q *mesh.Contact) bool { return q != p && q.Direct() && q.Joined && tb.slotOf(q.ID) == slot }
	if p.Link != nil && tb.t.Now() >= p.Link.RelayingUntil && (tb.spare(p) || p.Role == mesh.Stranger && slices.ContainsFunc(tb.mesh.Contacts(), servesToo)) {
		tb.mesh.HangUp(p.Link)
	}
}

// makeRoom reports whether another link may be opened. For one that is needed
// it closes the least useful, which is never a neighbour's.
func (tb *table) makeRoom(needed bool) bool {
	if tb.mesh.Links() < maxLinks {
		return true
	}
	var candidates []*mesh.Link
	for _, p := range tb.mesh.Contacts() {
		if l := p.Link; l != nil && p.Role == mesh.Stranger && (needed || l.Doubted && tb.t.Now()-l.Since > mesh.YoungLink) {
			candidates = append(candidates, l)
		} else if l := p.Opening; l != nil && l.ForTable && needed {
			candidates = append(candidates, l)
		}
	}
	if len(candidates) == 0 {
		return false
	}
	tb.mesh.HangUp(slices.MinFunc(candidates, func(a, b *mesh.Link) int { return tb.worth(a) - tb.worth(b) }))
	return true
}

func (tb *table) worth(l *mesh.Link) int {
	switch {
	case l.ViaHub && tb.t.Now()-l.Since < mesh.YoungLink:
		return 3
	case l.Doubted:
		return 0
	case tb.spare(l.Peer):
		return 1
	}
	return 2
}
