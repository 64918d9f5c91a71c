package overlay

import (
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

var before, after = ring.ID{0x70}, ring.ID{0x90}

func TestPeerIsAloneOnlyWhileTheServerSaysSo(t *testing.T) {
	f := newFixture(t)
	if f.Introduced([]ring.ID{after}); f.InRing() || !slices.Equal(f.below.dialled, []ring.ID{after}) {
		t.Fatalf("with a member named it dialled %v, and is in a ring: %t", f.below.dialled, f.InRing())
	}
	f.Introduced(nil)
	if raised[FoundAlone](f, 1); f.below.presence != mesh.InRing {
		t.Error("it does not say that it is in a ring")
	}
	f.HubLost()
	if raised[Interrupted](f, 1); f.InRing() || f.below.presence != mesh.Seeking {
		t.Error("it still counts as a ring")
	}
}

func TestPeerIsNotAloneWhileALinkThatWasSignalledThroughTheRingOpens(t *testing.T) {
	f := newFixture(t)
	member := f.below.Contact(after)
	member.Opening = &mesh.Link{Peer: member, Dialled: true, Answered: true}
	f.Introduced([]ring.ID{after})
	f.Tick()
	raised[FoundAlone](f, 0)
	member.Opening = nil
	f.Tick()
	raised[FoundAlone](f, 1)
}

func TestOnlyALinkThatStaysSilentIsDialledAgain(t *testing.T) {
	f, member := newFixture(t), ring.ID{1}
	f.link(member).Link.Doubted = true
	f.Introduced([]ring.ID{member})
	turntest.Exactly(t, 0, f.below.dialled)
	f.d.Pass(mesh.HopWait)
	f.Introduced([]ring.ID{member})
	turntest.Exactly(t, 1, f.below.dialled)
}

func TestLeafSetKeepsTheNearestOnEachSide(t *testing.T) {
	f := newFixture(t)
	for distance := byte(leavesASide + 1); distance > 0; distance-- {
		f.meet(ring.ID{0x80 + distance}, ring.ID{0x80 - distance})
	}
	if want := ring.Span(ring.ID{0x80 - leavesASide}, ring.ID{0x80 + leavesASide}); len(f.Neighbours()) != 2*leavesASide || !f.Span().Equal(want) {
		t.Errorf("%d neighbours span %v", len(f.Neighbours()), f.Span())
	}
	if m := sentTo[*wire.Announce](f, ring.ID{0x81 + leavesASide}, 1)[0]; m.Session != 0 || len(m.Leaves) == 0 {
		t.Errorf("the one pushed out was told %+v", m)
	}
}

func TestNamedPeerIsNoNeighbourUntilItHasAnswered(t *testing.T) {
	f := newFixture(t)
	f.hear(after, &wire.Announce{Session: 1, Leaves: []ring.ID{before}})
	if f.Announce(); len(f.Neighbours()) != 1 || !f.AwaitingNear() || !sentTo[*wire.Announce](f, before, 1)[0].Asks {
		t.Fatalf("it has %d neighbours, and waits: %t", len(f.Neighbours()), f.AwaitingNear())
	}
	f.d.Pass(candidateWait + time.Second)
	if f.Tick(); f.AwaitingNear() {
		t.Error("it waits for ever")
	}
}

func TestGoodbyeThatWaitedThroughASleepDoesNotOutweighOthersWord(t *testing.T) {
	for _, slept := range []bool{false, true} {
		f := newFixture(t)
		f.meet(before)
		f.meet(after)
		if slept {
			f.d.Pass(time.Minute)
			f.Wake()
		}
		f.hear(after, &wire.Goodbye{Serial: f.serial + 1})
		f.hear(before, &wire.Announce{Session: 1, Leaves: []ring.ID{after}})
		if f.AwaitingNear() != slept {
			t.Errorf("having slept (%t), it awaits the peer that has said goodbye: %t", slept, !slept)
		}
	}
}

func TestSilentNeighbourIsDroppedWellAfterItsLeaseHasEnded(t *testing.T) {
	f := newFixture(t)
	f.meet(after)
	for len(f.Neighbours()) > 0 {
		f.d.Pass(turn.TickInterval)
		f.Tick()
	}
	if raised[Interrupted](f, 1); f.d.Now() < 2*LeaseTime || f.Alone() {
		t.Errorf("it was dropped after %v, and this peer believes itself alone: %t", f.d.Now(), f.Alone())
	}
}

func TestBeatCountsFromWhenItsSenderLastHeardThisPeer(t *testing.T) {
	f := newFixture(t)
	f.meet(after)
	f.d.Pass(3 * time.Second)
	f.hear(after, &wire.Beat{Serial: uint16(f.serial), SilenceTenth: 20})
	if at := raised[Counted](f, 1)[0].At; at != time.Second {
		t.Errorf("it counts from %v", at)
	}
	f.hear(after, &wire.Beat{Serial: uint16(f.serial + 1)}) // an Announce was lost
	raised[Counted](f, 0)
}

func TestStrangersThatVouchForOneKeyWereInDifferentRings(t *testing.T) {
	f := newFixture(t)
	f.meet(before)
	f.Advertise(ring.Whole(), ring.Span(before, self))
	f.hear(ring.ID{0xa0}, &wire.Announce{Session: 1, Vouched: ring.Span(after, after)})
	raised[Interrupted](f, 0)
	f.hear(after, &wire.Announce{Session: 1, Vouched: ring.Span(self, after)})
	raised[Interrupted](f, 1)
	if f.Announce(); !sentTo[*wire.Announce](f, after, 1)[0].Clash {
		t.Error("the other is not told")
	}
}

func TestMessageIsSplitByNextHop(t *testing.T) {
	f := newFixture(t)
	f.meet(before, after)
	f.Route(&wire.Delivery{Recipients: []wire.Recipient{{Subscriber: after}, {Subscriber: self.Next()}, {Subscriber: after.Next()}}})
	if keys := sentTo[*wire.Delivery](f, after, 1)[0].Keys(); len(keys) != 2 {
		t.Errorf("the one copy is for %v", keys)
	}
	sentTo[*wire.Delivery](f, before, 0)
	raised[Arrived](f, 1)
}

func TestParkedMessageIsTriedUntilItsTimeIsUp(t *testing.T) {
	f := newFixture(t)
	packet := PacketOf(&wire.Probe{To: self.Next()})
	for range 3 {
		f.Served(packet, packet.Body)
		f.d.Pass(parkTime/3 - time.Second)
		f.Unpark()
		f.Advance()
		packet = raised[Passing](f, 1)[0].Packet
	}
	f.Served(packet, packet.Body)
	f.d.Pass(3 * time.Second)
	f.Unpark()
	f.Advance()
	raised[Passing](f, 0)
}

func TestRecallEndsWhenEveryPartHasReported(t *testing.T) {
	f := newFixture(t)
	f.meet(before, after)
	f.Recall(7, ring.Whole())
	for _, id := range []ring.ID{before, after} {
		raised[RecallEnded](f, 0)
		part := sentTo[*wire.Sweep](f, id, 1)[0]
		f.hear(id, &wire.Swept{Origin: self, Number: 7, Span: part.Span})
	}
	raised[RecallEnded](f, 1)
}

func TestPeerReportsARecallOnlyAfterItHasContributed(t *testing.T) {
	f := newFixture(t)
	f.meet(after)
	f.hear(after, &wire.Sweep{Origin: after, Number: 7, Span: ring.Span(self, self), Recalled: ring.Whole()})
	sentTo[*wire.Swept](f, after, 0)
	f.Contributed(raised[Recalled](f, 1)[0], true)
	sentTo[*wire.Swept](f, after, 1)
}

func TestLowerSerialsAreOvertakenOnesUntilNoOtherHasComeForLong(t *testing.T) {
	f := newFixture(t)
	f.serial = 1000
	f.meet(after)
	f.serial = 0 // as after a backup was put back
	for f.Neighbours()[0].Session == 1 && f.d.Now() < time.Minute {
		f.d.Pass(time.Second)
		f.hear(after, &wire.Announce{Session: 2})
	}
	if f.d.Now() != mesh.DropAfter+time.Second {
		t.Errorf("it was believed after %v", f.d.Now())
	}
}
