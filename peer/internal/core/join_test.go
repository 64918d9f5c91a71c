package core

import (
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

func (p *rigPeer) linkedTo(other *rigPeer) bool {
	known := p.links.contacts[other.id]
	return known != nil && known.direct()
}

// stranger returns a peer beyond p's leaf set that has no link to it, and suits.
func (p *rigPeer) stranger(suits func(*rigPeer) bool) *rigPeer {
	p.rig.Helper()
	i := slices.IndexFunc(p.rig.peers, func(q *rigPeer) bool {
		return !p.leafSpan().Contains(q.id) && !p.linkedTo(q) && suits(q)
	})
	if i < 0 {
		p.rig.Fatal("the ring has no such peer")
	}
	return p.rig.peers[i]
}

func TestRelayGoesRoundAClosedLink(t *testing.T) {
	r, peers := newRig(t, 60)
	from := peers[0]
	between := from.stranger(func(*rigPeer) bool { return true })
	to := from.stranger(between.linkedTo)
	from.sendBy([]ring.ID{between.id}, to.id, &wire.Decline{})
	r.settle()
	if heard := to.links.contacts[from.id]; heard == nil || heard.heardAt != to.now || len(heard.route) == 0 {
		t.Errorf("the frame has not arrived with a way back: %+v", heard)
	}
}

func TestNewcomerDoesNotPlaceAnotherBeforeItsOwnNeighboursAnswer(t *testing.T) {
	r, peers := newRig(t, 3)
	newcomer := r.add(Config{LookAhead: DefaultLookAhead})
	r.pass(time.Second)
	seeker := newcomer.id.Next().Next()
	silent := seeker.Next()
	newcomer.inject(peers[0], wire.Append(nil, &wire.Found{Leaves: true, Peers: []ring.ID{silent}}))
	waits := func() bool {
		return slices.ContainsFunc(newcomer.routing.parked, func(w waiting) bool { return w.message.Keys()[0] == seeker })
	}
	newcomer.inject(peers[0], wire.Append(nil, &wire.Routed{Serial: 1, Hops: 1, Body: &wire.Seek{Seeker: seeker, Key: seeker}}))
	if !waits() {
		t.Error("the join was answered although a nearer peer has been named")
	}
	if r.pass(candidateWait); waits() {
		t.Error("the join still waits for a peer that is silent")
	}
}

// A peer that has landed far from its place is turned away by hundreds, each
// naming nearer ones. Those behind it must not use up its contacts.
func TestMisplacedPeerKeepsRoomForItsRealNeighbours(t *testing.T) {
	r, peers := newRig(t, 2)
	p, through := peers[0], peers[1]
	var serial uint64
	for distance := 2 * maxContacts; distance > 0; {
		var named []ring.ID
		for ; len(named) < leavesASide; distance-- {
			named = append(named, p.id.Minus(ring.ID{14: byte(distance >> 8), 15: byte(distance)}))
		}
		p.inject(through, wire.Append(nil, &wire.Found{Leaves: true, Peers: named}))
		if nearest := p.links.contacts[named[len(named)-1]]; nearest == nil || nearest.leaf == nil {
			t.Fatalf("it does not ask a peer %d places away, and has %d candidates", distance, len(p.leaves.candidates))
		}
		for _, asked := range slices.Clone(p.leaves.candidates) {
			serial++
			turnAway := wire.Append(nil, &wire.Announce{Serial: serial})
			p.inject(through, wire.Append(nil, &wire.Relay{From: asked.id, To: p.id, Trail: []ring.ID{through.id}, Frame: turnAway}))
		}
		if distance%(2*leavesASide) == 0 { // two round trips a tick
			r.pass(TickInterval)
		}
	}
	if asking := len(p.leaves.candidates); asking > 2*leavesASide {
		t.Errorf("it still asks %d peers", asking)
	}
}

// Such is the scene when `subscribe --count 1` ends while `publish` is still joining.
func TestPeersMeetAgainWhenTheOneBetweenThemLeaves(t *testing.T) {
	for _, size := range []int{2, 3, 4, 5} { // the ids, and so who dials, differ
		r, peers := newRig(t, size)
		r.onlyIntroductions = true
		newcomer := r.add(Config{LookAhead: DefaultLookAhead})
		r.pass(TickInterval)
		between := peers[slices.IndexFunc(peers, newcomer.linkedTo)]
		subscriber := peers[slices.IndexFunc(peers, func(p *rigPeer) bool { return !newcomer.linkedTo(p) })]
		subscriber.subscribe("/a")

		between.Leave() // and the server goes on naming it for a moment
		r.pass(2 * TickInterval)
		if !newcomer.linkedToRing() {
			t.Fatalf("among %d, the newcomer has no link", size)
		}
		if _, err := newcomer.Publish("a.xml", []byte("<a/>"), Recursive); err != nil {
			t.Fatal(err)
		}
		r.pass(doubtAfter)
		subscriber.wantInbox("a.xml")
	}
}
