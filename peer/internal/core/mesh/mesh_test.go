package mesh

import (
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

var self, lower, higher, far = ring.ID{5}, ring.ID{1}, ring.ID{9}, ring.ID{13}

// A fixture is a mesh whose driver and peers are played by the test.
type fixture struct {
	*Mesh
	*testing.T
	d *turntest.Driver
}

func newFixture(t *testing.T) fixture {
	d := turntest.New(t, self)
	return fixture{New(d.Turn, 2), t, d}
}

func take[T any](f fixture, count int) []T {
	f.Helper()
	f.Flush()
	return turntest.Exactly(f.T, count, turntest.Take[T](f.d))
}

func (f fixture) link(id ring.ID) *Contact {
	p := f.Contact(id)
	f.Dial(p, ForLeaf)
	f.LinkOpened(p.Opening.id)
	f.hear(p, &wire.Ping{Reply: true, Joined: true})
	f.sent()
	return p
}

func (f fixture) hear(p *Contact, m wire.Message) { f.Received(p.Link.id, wire.Append(nil, m)) }

// sent returns the messages on each link since the last call.
func (f fixture) sent() map[LinkID][]wire.Message {
	f.Flush()
	byLink := map[LinkID][]wire.Message{}
	for _, s := range turntest.Take[Send](f.d) {
		messages, _ := wire.Decode(s.Frame)
		byLink[s.Link] = append(byLink[s.Link], messages...)
	}
	return byLink
}

func TestNewLinkIsUsedOnlyOnceAPingHasComeBack(t *testing.T) {
	f := newFixture(t)
	p := f.Contact(higher)
	f.Dial(p, ForIntroduction)
	if f.LinkOpened(p.Opening.id); p.Direct() {
		t.Fatal("the link counts as working")
	}
	f.hear(p, &wire.Ping{Reply: true, Joined: true})
	if take[Introduced](f, 1); !p.Usable(0) {
		t.Error("the link is not used")
	}
}

func TestOfTwoOffersAtOnceTheLowerIDsStands(t *testing.T) {
	for other, accepted := range map[ring.ID]int{lower: 1, higher: 0} {
		f := newFixture(t)
		f.Dial(f.Contact(other), ForIntroduction)
		f.Described(take[Dial](f, 1)[0].Link, []byte("own"))
		f.Signalled(other, wire.Append(nil, &wire.Offer{LookAhead: 2}))
		take[Offered](f, accepted)
		take[Hangup](f, accepted)
		take[Signal](f, 2-accepted) // one that stands is repeated
	}
}

func TestRepeatedOfferIsAcceptedOnce(t *testing.T) {
	f := newFixture(t)
	offer := func(description string) {
		f.Signalled(lower, wire.Append(nil, &wire.Offer{Attempt: 1, LookAhead: 2, Description: []byte(description)}))
	}
	offer("first run")
	f.Accept(take[Offered](f, 1)[0])
	offer("first run")
	take[Offered](f, 0)
	offer("second run")
	take[Offered](f, 1)
}

func TestOnlyAnAnsweredAttemptThatFailsIsBlocked(t *testing.T) {
	for answers := range 2 {
		f := newFixture(t)
		p := f.Contact(higher)
		f.Dial(p, ForIntroduction)
		if answers > 0 {
			f.Signalled(higher, wire.Append(nil, &wire.Answer{Attempt: p.Opening.attempt}))
		}
		f.d.Pass(OpenWait + time.Second)
		f.Tick()
		take[Hangup](f, 1)
		take[Blocked](f, answers)
	}
}

func TestMessageWithoutALinkIsRelayedOrStranded(t *testing.T) {
	f := newFixture(t)
	through, to := f.link(higher), f.Contact(far)
	to.Route = []ring.ID{lower, higher}
	f.Send(to, &wire.Beat{})
	if relay, _ := f.sent()[through.Link.id][0].(*wire.Relay); relay == nil || relay.To != far || len(relay.Ahead) > 0 {
		t.Errorf("it sent %+v, and should have skipped the peer that it has no link to", relay)
	}
	f.LinkClosed(through.Link.id)
	f.Send(to, &wire.Beat{})
	take[Stranded](f, 1)
}

func TestRelayedMessageShowsTheWayBack(t *testing.T) {
	f := newFixture(t)
	f.hear(f.link(higher), &wire.Relay{From: far, To: self, Trail: []ring.ID{lower, higher}, Frame: wire.Append(nil, &wire.Beat{})})
	if from := take[Received](f, 1)[0].From; from.ID != far || !slices.Equal(from.Route, []ring.ID{higher, lower}) {
		t.Errorf("it came from %+v", from)
	}
}

func TestOnlyTheUnacknowledgedHopIsReturned(t *testing.T) {
	f := newFixture(t)
	p := f.link(higher)
	f.Pass(p, Hop{Body: &wire.Probe{To: lower}})
	f.Pass(p, Hop{Body: &wire.Probe{To: far}})
	f.hear(p, &wire.HopAck{Serials: []uint32{1}})
	f.d.Pass(HopWait + turn.TickInterval)
	f.Tick()
	hops := turntest.Take[Returned](f.d)[0].Hops
	if len(hops) != 1 || hops[0].Body.Keys()[0] != far || p.Direct() {
		t.Errorf("it returned %+v, and the link counts as working: %t", hops, p.Direct())
	}
}

func TestOwnPauseIsNotBlamedOnOthers(t *testing.T) {
	f := newFixture(t)
	f.Pass(f.link(higher), Hop{Body: &wire.Probe{}})
	f.d.Pass(time.Minute)
	f.Forgive(time.Minute)
	f.Tick()
	take[Down](f, 0)
}

func TestMalformedFrameBansItsSender(t *testing.T) {
	f := newFixture(t)
	f.Received(f.link(higher).Link.id, []byte{wire.Version, 0xff})
	take[Banned](f, 1)
	take[Hangup](f, 1)
	f.Signalled(higher, wire.Append(nil, &wire.Offer{LookAhead: 2}))
	take[Offered](f, 0)
}

// pass lets time go by, in which a peer is heard but acknowledges nothing.
func (f fixture) pass(p *Contact, length time.Duration) {
	for ; length > 0; length -= turn.TickInterval {
		f.d.Pass(turn.TickInterval)
		f.hear(p, &wire.Ping{Reply: true, Joined: true})
		f.Tick()
	}
}

func TestAHopThatIsOverdueOnALiveLinkIsLeftToItsOrigin(t *testing.T) {
	f := newFixture(t)
	p := f.link(higher)
	f.Pass(p, Hop{Body: &wire.Probe{}})
	f.pass(p, HopWait+DropAfter+time.Second)
	if len(turntest.Take[Down](f.d)) == 0 {
		t.Error("the link was never doubted")
	}
	for _, returned := range turntest.Take[Returned](f.d) {
		turntest.Exactly(t, 0, returned.Hops)
	}
}

func TestALinkThatIsFarBehindTakesNoMoreRecords(t *testing.T) {
	f := newFixture(t)
	p := f.link(higher)
	send := func(want int) (trailer *wire.Trailer) {
		t.Helper()
		f.Send(p, &wire.Compared{Records: make([]wire.Record, 100)})
		sent := take[Send](f, 1)[0]
		messages, err := wire.Decode(sent.Frame)
		if err != nil || !sent.Bulk || len(messages) != want+1 {
			t.Fatalf("it sent %d messages, as bulk: %t; %v", len(messages), sent.Bulk, err)
		}
		trailer, _ = messages[want].(*wire.Trailer)
		trailer.Back = true
		return trailer
	}
	first := send(1)
	f.pass(p, time.Second)
	send(1)
	f.pass(p, maxBehind)
	f.hear(p, first)
	bare := send(0)
	if f.Send(p, &wire.Beat{}); take[Send](f, 1)[0].Bulk {
		t.Error("a heartbeat waits behind the records")
	}
	f.hear(p, bare)
	send(1)
}
