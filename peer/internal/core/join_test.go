package core

import (
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

func (p *rigPeer) linkedTo(other *rigPeer) bool {
	known := p.mesh.Find(other.ID())
	return known != nil && known.Direct()
}

// stranger returns a peer beyond p's leaf set that has no link to it, and suits.
func (p *rigPeer) stranger(suits func(*rigPeer) bool) *rigPeer {
	p.rig.Helper()
	i := slices.IndexFunc(p.rig.peers, func(q *rigPeer) bool {
		return !p.overlay.Span().Contains(q.ID()) && !p.linkedTo(q) && suits(q)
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
	from.mesh.SendBy([]ring.ID{between.ID()}, to.ID(), &wire.Decline{})
	r.settle()
	if heard := to.mesh.Find(from.ID()); heard == nil || heard.HeardAt != to.turn.Now() || len(heard.Route) == 0 {
		t.Errorf("the frame has not arrived with a way back: %+v", heard)
	}
}

func TestNewcomerDoesNotPlaceAnotherBeforeItsOwnNeighboursAnswer(t *testing.T) {
	r, peers := newRig(t, 3)
	newcomer := r.add(Config{LookAhead: DefaultLookAhead})
	r.pass(time.Second)
	seeker := newcomer.ID().Next().Next()
	silent := seeker.Next()
	newcomer.inject(peers[0], wire.Append(nil, &wire.Found{Leaves: true, Peers: []ring.ID{silent}}))
	answered := false
	newcomer.overhear = func(m wire.Message) {
		relay, ok := m.(*wire.Relay)
		if ok && relay.To == seeker {
			inner, _ := wire.Decode(relay.Frame)
			found, ok := inner[0].(*wire.Found)
			answered = answered || ok && found.Leaves
		}
	}
	join := &wire.Seek{Seeker: seeker, Key: seeker, Trail: []ring.ID{peers[0].ID()}}
	newcomer.inject(peers[0], wire.Append(nil, &wire.Routed{Serial: 1, Hops: 1, Body: join}))
	if answered {
		t.Error("the join was answered although a nearer peer has been named")
	}
	if r.pass(5 * time.Second); !answered {
		t.Error("the join still waits for a peer that is silent")
	}
}

// A peer that has landed far from its place is turned away by hundreds, each
// naming nearer ones. Those behind it must not use up its contacts.
func TestMisplacedPeerKeepsRoomForItsRealNeighbours(t *testing.T) {
	const leavesASide = 8
	r, peers := newRig(t, 2)
	p, through := peers[0], peers[1]
	candidates := func() []*mesh.Contact {
		return slices.DeleteFunc(slices.Clone(p.mesh.Contacts()), func(q *mesh.Contact) bool { return q.Role != mesh.Candidate })
	}
	var serial uint64
	for distance := 2 * mesh.MaxContacts; distance > 0; {
		var named []ring.ID
		for ; len(named) < leavesASide; distance-- {
			named = append(named, p.ID().Minus(ring.ID{14: byte(distance >> 8), 15: byte(distance)}))
		}
		p.inject(through, wire.Append(nil, &wire.Found{Leaves: true, Peers: named}))
		if nearest := p.mesh.Find(named[len(named)-1]); nearest == nil || nearest.Role != mesh.Candidate {
			t.Fatalf("it does not ask a peer %d places away, and has %d candidates", distance, len(candidates()))
		}
		for _, asked := range candidates() {
			serial++
			turnAway := wire.Append(nil, &wire.Announce{Serial: serial})
			p.inject(through, wire.Append(nil, &wire.Relay{From: asked.ID, To: p.ID(), Trail: []ring.ID{through.ID()}, Frame: turnAway}))
		}
		if distance%(2*leavesASide) == 0 { // two round trips a tick
			r.pass(TickInterval)
		}
	}
	if asking := len(candidates()); asking > 2*leavesASide {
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
		if newcomer.Status().Links == 0 {
			t.Fatalf("among %d, the newcomer has no link", size)
		}
		if _, err := newcomer.Publish("a.xml", []byte("<a/>"), wire.Facts{}, Recursive); err != nil {
			t.Fatal(err)
		}
		r.pass(mesh.DoubtAfter)
		subscriber.wantInbox("a.xml")
	}
}

// The server lists a crashed peer for a while, so the others are dialling it when it returns.
func TestRestartedPeerIsNotIgnoredForAnOfferThatWentToItsEarlierRun(t *testing.T) {
	r, peers := newRig(t, 2)
	slices.SortFunc(peers, func(a, b *rigPeer) int { return a.ID().Compare(b.ID()) })
	stayer, crashed := peers[0], peers[1]
	crashed.running, crashed.listed = false, true
	for stayer.mesh.Find(crashed.ID()).Opening == nil {
		r.pass(TickInterval)
	}
	crashed.start()
	if r.pass(TickInterval); !crashed.linkedTo(stayer) {
		t.Errorf("it has no link, and its status is %+v", crashed.Status())
	}
}
