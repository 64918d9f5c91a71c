package replica

import (
	"slices"
	"testing"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

var self, left, right = ring.ID{0x80}, ring.ID{0x40}, ring.ID{0xc0}

// A fakeOverlay has the neighbours that a test gives it, and keeps what is sent.
type fakeOverlay struct {
	Overlay    // what a test does not expect panics
	neighbours []*overlay.Neighbour
	keepers    []*overlay.Keeper
	sent       []any
	recall     uint64
}

func (o *fakeOverlay) InRing() bool                                  { return true }
func (o *fakeOverlay) Alone() bool                                   { return len(o.neighbours) == 0 }
func (o *fakeOverlay) Neighbours() []*overlay.Neighbour              { return o.neighbours }
func (o *fakeOverlay) Span() ring.Arcs                               { return ring.Whole() }
func (o *fakeOverlay) AwaitingNear() bool                            { return false }
func (o *fakeOverlay) Advertise(_, _ ring.Arcs)                      {}
func (o *fakeOverlay) Announcement(*overlay.Neighbour) wire.Announce { return wire.Announce{} }
func (o *fakeOverlay) Visiting() bool                                { return false }
func (o *fakeOverlay) SetLaden(bool)                                 {}
func (o *fakeOverlay) Unpark()                                       {}
func (o *fakeOverlay) CensusTaken() bool                             { return true }
func (o *fakeOverlay) Recall(number uint64, _ ring.Arcs)             { o.recall = number }
func (o *fakeOverlay) CancelRecall()                                 { o.recall = 0 }
func (o *fakeOverlay) Keepers() []*overlay.Keeper                    { return o.keepers }
func (o *fakeOverlay) Send(_ ring.ID, m wire.Message)                { o.sent = append(o.sent, m) }
func (o *fakeOverlay) Route(m wire.Routable)                         { o.sent = append(o.sent, m) }

func (o *fakeOverlay) Steer(p overlay.Packet, _ func(ring.ID) *mesh.Contact) { o.Route(p.Body) }

type fixture struct {
	*Replica
	*testing.T
	d     *turntest.Driver
	below *fakeOverlay
}

// newFixture returns a newcomer to a ring of three, whose other two vouch for some keys.
func newFixture(t *testing.T, vouched ring.Arcs) *fixture {
	f := &fixture{T: t, d: turntest.New(t, self), below: new(fakeOverlay)}
	for _, id := range []ring.ID{right, left} {
		f.below.neighbours = append(f.below.neighbours, &overlay.Neighbour{Contact: &mesh.Contact{ID: id}, Session: 1, Claim: ring.Whole(), Vouched: vouched})
	}
	var err error
	if f.Replica, err = New(f.d.Turn, f.below, Config{Notary: notary{job.NewSealer([32]byte{}, [32]byte{}, nil)}}, nil); err != nil {
		t.Fatal(err)
	}
	f.Handle(overlay.LeavesChanged{})
	return f
}

func newVouching(t *testing.T) *fixture {
	f := newFixture(t, ring.Whole())
	f.answerCompare(right)
	f.answerCompare(left)
	f.wantAnswers(true)
	return f
}

func (f *fixture) answerCompare(from ring.ID, held ...wire.Record) {
	f.Helper()
	round := sent[*wire.Compare](f, 1)[0].Round
	f.OnCompared(from, &wire.Compared{Announce: wire.Announce{Session: 1, Vouched: f.neighbour(from).Vouched}, Round: round, Records: held})
}

func (f *fixture) drop(id ring.ID) {
	f.below.neighbours = slices.DeleteFunc(f.below.neighbours, func(n *overlay.Neighbour) bool { return n.ID == id })
	f.Handle(overlay.SessionEnded{Peer: id, Neighbour: true})
	f.Handle(overlay.LeavesChanged{})
}

func (f *fixture) record(key ring.ID) wire.Record {
	return wire.Record{Key: key, Kind: wire.TransitionRecord, Expires: f.d.Today() + 2, Value: []byte("/a")}
}

func (f *fixture) wantAnswers(want bool) {
	f.Helper()
	if f.Advance(); f.Answers(self) != want {
		f.Fatalf("it answers: %t", !want)
	}
}

func sent[T any](f *fixture, count int) []T {
	f.Helper()
	f.Advance()
	return turntest.Exactly(f.T, count, turntest.Pick[T](&f.below.sent))
}

type notary struct{ *job.Sealer }

func (notary) Payer(*wire.Record) (everybody [32]byte) { return everybody }
