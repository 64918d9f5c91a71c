package post

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

var (
	selfKey, publisherKey = [32]byte{1}, [32]byte{2}
	self, subscriber      = ring.Hash(selfKey[:]), ring.ID{3}
)

// fakeBelow matches when a test says so, wants every document, and keeps what is routed.
type fakeBelow struct {
	records.Store
	matching    []func(match.Result)
	replicating []func()
	sent        []any
}

func (b *fakeBelow) Subscribed() bool                 { return true }
func (b *fakeBelow) Answers(ring.ID) bool             { return true }
func (b *fakeBelow) HasRoom() bool                    { return true }
func (b *fakeBelow) Inheriting() bool                 { return false }
func (b *fakeBelow) InRing() bool                     { return true }
func (b *fakeBelow) Alone() bool                      { return false }
func (b *fakeBelow) Met() bool                        { return true }
func (b *fakeBelow) JoinedAt() time.Duration          { return 0 }
func (b *fakeBelow) Unpark()                          {}
func (b *fakeBelow) Route(m wire.Routable)            { b.sent = append(b.sent, m) }
func (b *fakeBelow) Put(_ []wire.Record, then func()) { then() }

func (b *fakeBelow) Match(_ *wire.Outgoing, then func(match.Result)) {
	b.matching = append(b.matching, then)
}

func (b *fakeBelow) Open(_ wire.Envelope, then func(match.Opened)) {
	then(match.Opened{Matched: []uint64{1}, Queries: []string{"/a"}})
}

func (b *fakeBelow) Replicate(_ []wire.Record, _ wire.Routable, then func()) {
	b.replicating = append(b.replicating, then)
}

type fixture struct {
	*Post
	*testing.T
	d     *turntest.Driver
	below *fakeBelow
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, d: turntest.New(t, self)}
	f.restart()
	return f
}

func (f *fixture) restart() {
	f.d.Crash()
	f.below = new(fakeBelow)
	var err error
	if f.Post, err = New(f.d.Turn, f.below, f.below, f.below, Config{PublicKey: selfKey}, f.d.Stored()); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) work() {
	for range 2 {
		f.d.Work()
		f.Advance()
	}
}

func (f *fixture) publish(names ...string) {
	for _, name := range names {
		if _, err := f.Publish(name, []byte("<a/>"), Recursive); err != nil {
			f.Fatal(err)
		}
	}
	f.work()
}

func (f *fixture) deliver(to ring.ID, sequence uint64, settled bool) (unserved wire.Routable) {
	return f.OnDelivery(&wire.Delivery{
		Envelope:   wire.Envelope{PublicKey: publisherKey, Number: sequence, Name: fmt.Sprint(sequence)},
		Recipients: []wire.Recipient{{Subscriber: to, Sequence: sequence, Settled: settled}},
	})
}

func (f *fixture) wantArrived(want string) {
	f.Helper()
	f.d.Work()
	var got []string
	for _, a := range turntest.Take[Arrived](f.d) {
		if got = append(got, a.Entry.Name); a.Entry.Gap != nil {
			got[len(got)-1] = fmt.Sprint(a.Entry.Gap.Missing, " missing")
		}
	}
	if strings.Join(got, ", ") != want {
		f.Fatalf("%q arrived, want %q", got, want)
	}
}

func sent[T any](f *fixture, count int) []T {
	f.Helper()
	return turntest.Exactly(f.T, count, turntest.Pick[T](&f.below.sent))
}

var found = match.Result{Subscribers: []ring.ID{subscriber}}

func TestDocumentsAreNumberedAndReceiptedInPublishOrder(t *testing.T) {
	f := newFixture(t)
	f.publish("first", "second")
	f.below.matching[1](found)
	f.work()
	sent[*wire.Delivery](f, 0)
	f.below.matching[0](found)
	f.work()
	deliveries := sent[*wire.Delivery](f, 2)
	for i, m := range slices.Backward(deliveries) {
		if m.Recipients[0].Sequence != uint64(i+1) || m.Envelope.Name != []string{"first", "second"}[i] {
			t.Errorf("delivery %d is %+v", i, m)
		}
		turntest.Exactly(t, 0, turntest.Take[Receipt](f.d))
		f.OnDeliveryAck(&wire.DeliveryAck{Publication: m.Envelope.ID(), Subscriber: subscriber, Outcome: wire.Delivered})
	}
	turntest.Exactly(t, 2, turntest.Take[Receipt](f.d))
}

func TestRecipientsAreStoredBeforeAnythingIsSentAndNeverMatchedAgain(t *testing.T) {
	f := newFixture(t)
	f.publish("doc")
	f.below.matching[0](found)
	f.Advance()
	sent[*wire.Delivery](f, 0)
	f.d.Work()
	f.restart()
	f.work()
	sent[*wire.Delivery](f, 1)
	turntest.Exactly(t, 0, f.below.matching)
}

func TestDocumentsEnterTheInboxOnceAndInOrder(t *testing.T) {
	f := newFixture(t)
	f.deliver(self, 2, false)
	f.wantArrived("")
	f.deliver(self, 1, true)
	sent[*wire.DeliveryAck](f, 0)
	f.wantArrived("1, 2")
	sent[*wire.DeliveryAck](f, 2)
	f.restart()
	f.deliver(self, 2, true)
	f.wantArrived("")
	sent[*wire.DeliveryAck](f, 1)
}

func TestHoleThatNoRetryWillFillBecomesAGap(t *testing.T) {
	f := newFixture(t)
	f.d.Pass(time.Second)
	f.deliver(self, 3, true)
	f.d.Pass(gapWait - time.Second)
	f.Tick()
	f.wantArrived("")
	f.d.Pass(time.Second)
	f.Tick()
	f.wantArrived("2 missing, 3")
}

func TestMailIsWrittenInOrderAndAcknowledgedFromItsHolders(t *testing.T) {
	f := newFixture(t)
	if f.deliver(subscriber, 1, true) != nil || f.deliver(subscriber, 2, false) == nil {
		t.Fatal("the first must be taken, and the second must wait for it")
	}
	sent[*wire.DeliveryAck](f, 0)
	f.below.replicating[0]()
	if sent[*wire.DeliveryAck](f, 1)[0].Outcome != wire.Stored || f.deliver(subscriber, 2, false) != nil {
		t.Error("the first must be stored, and the second taken")
	}
}
