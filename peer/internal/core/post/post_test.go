package post

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

var (
	selfKey, publisherKey = [32]byte{1}, [32]byte{2}
	self, subscriber      = ring.Hash(selfKey[:]), ring.ID{3}
)

// fakeBelow matches and keeps when a test says so, wants every document, and keeps what is routed.
type fakeBelow struct {
	records.Store
	matching []func(match.Result)
	keeping  []func(disks []uint8)
	kept     map[wire.Tag]*wire.Kept
	looking  bool
	sent     []any
}

type examined struct{ all bool }

func (b *fakeBelow) Subscribed() bool                      { return true }
func (b *fakeBelow) Answers(ring.ID) bool                  { return true }
func (b *fakeBelow) Oversees(ring.ID) bool                 { return true }
func (b *fakeBelow) Inheriting() bool                      { return false }
func (b *fakeBelow) Passing(func(wire.Routable) bool) bool { return false }
func (b *fakeBelow) InRing() bool                          { return true }
func (b *fakeBelow) Alone() bool                           { return false }
func (b *fakeBelow) Met() bool                             { return true }
func (b *fakeBelow) JoinedAt() time.Duration               { return 0 }
func (b *fakeBelow) Route(m wire.Routable)                 { b.sent = append(b.sent, m) }
func (b *fakeBelow) All() iter.Seq[*records.Held]          { return b.In(ring.Whole()) }
func (b *fakeBelow) Discard(held *records.Held)            { b.Delete(held.Key, held.ID) }
func (b *fakeBelow) CatchUp()                              {}
func (b *fakeBelow) Looking() bool                         { return b.looking }
func (b *fakeBelow) Examined(_ ring.ID, all bool)          { b.sent = append(b.sent, examined{all}) }

func (b *fakeBelow) CatchUpAgain()                     {}
func (b *fakeBelow) Had(*wire.Envelope, int64)         {}
func (b *fakeBelow) State(*wire.Label) wire.Effect     { return 0 }
func (b *fakeBelow) Enders(*wire.Label) []*wire.Ending { return nil }
func (b *fakeBelow) Confirm(*wire.Ending)              {}
func (b *fakeBelow) Inherit(*match.Opened, []uint64)   {}
func (b *fakeBelow) Wanted() *match.Wanted             { return nil }

func (b *fakeBelow) Subscription(match.SubscriptionID) (match.Subscription, bool) {
	return match.Subscription{}, false
}

func (b *fakeBelow) Resolve(*wire.Label, func()) bool { return false }

func (b *fakeBelow) Put(copies []wire.Record, then func()) {
	for _, record := range copies {
		b.sent = append(b.sent, record)
	}
	then()
}

func (b *fakeBelow) Match(_ *wire.Outgoing, then func(match.Result)) {
	b.matching = append(b.matching, then)
}

func (b *fakeBelow) Open(_ wire.Envelope, _ match.Opening, then func(match.Opened)) {
	b.sent = append(b.sent, func() { then(match.Opened{Matched: []uint64{1}, Queries: []string{"/a"}}) })
}

func (b *fakeBelow) Keep(_ []wire.Kept, then func([]uint8)) { b.keeping = append(b.keeping, then) }

func (b *fakeBelow) Fetch(wanted wire.Brief, _ *ring.ID, _ []ring.ID, then func(*wire.Kept)) {
	b.sent = append(b.sent, func() { then(b.kept[wanted.Tag]) })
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
	f.below = &fakeBelow{kept: map[wire.Tag]*wire.Kept{}}
	var err error
	if f.Post, err = New(f.d.Turn, f.below, f.below, f.below, f.below, Config{PublicKey: selfKey, Sealer: job.NewSealer([32]byte{}, [32]byte{}, nil), MaxMail: 10}, f.d.Stored()); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) work() {
	for range 20 {
		for _, finish := range turntest.Pick[func()](&f.below.sent) {
			finish()
		}
		f.d.Work()
		f.Advance()
	}
}

func (f *fixture) publish(names ...string) {
	for _, name := range names {
		if _, err := f.Publish(name, []byte("<a/>"), wire.Facts{}, Recursive); err != nil {
			f.Fatal(err)
		}
	}
	f.work()
}

func (f *fixture) deliver(sequence uint64, settled bool) {
	f.OnDelivery(&wire.Delivery{
		Envelope:   wire.Envelope{PublicKey: publisherKey, Number: 10 * sequence, Name: fmt.Sprint(sequence)},
		Recipients: []wire.Recipient{{Subscriber: self, Sequence: sequence, After: 10 * (sequence - 1), Settled: settled}},
	})
}

func (f *fixture) wantArrived(want string) {
	f.Helper()
	f.work()
	var got []string
	for _, a := range turntest.Take[Arrived](f.d) {
		if got = append(got, a.Entry.Name); a.Entry.Gap != nil {
			got[len(got)-1] = fmt.Sprint(a.Entry.Gap.Missing, " missing")
		} else if a.Entry.Late {
			got[len(got)-1] += " late"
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
		f.OnDeliveryAck(&wire.DeliveryAck{Numbers: []uint64{m.Envelope.Number}, About: &subscriber, Outcome: wire.Delivered, Firsthand: true})
	}
	f.work()
	turntest.Exactly(t, 0, turntest.Take[Receipt](f.d))
	f.below.keeping[0]([]uint8{4, 4})
	f.work()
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

func TestAClockThatWasAheadPostdatesNothingOnceItIsRight(t *testing.T) {
	f := newFixture(t)
	right := time.UnixMilli(f.d.WallMS())
	var stamps []int64
	for i, now := range []time.Time{right.AddDate(0, 1, 0), right, right} {
		f.d.Synchronise(now, now)
		f.publish("doc")
		f.below.matching[i](found)
		f.work()
		stamps = append(stamps, f.outbox.queue[i].StampUS-right.UnixMicro())
	}
	if stamps[0] <= 0 || stamps[1] != 0 || stamps[2] != 1 {
		t.Errorf("the stamps are ahead by %v µs", stamps)
	}
}

func TestDocumentsEnterTheInboxOnceAndInOrder(t *testing.T) {
	f := newFixture(t)
	f.deliver(2, false)
	f.wantArrived("")
	f.deliver(1, true)
	sent[*wire.DeliveryAck](f, 0)
	f.wantArrived("1, 2")
	sent[*wire.DeliveryAck](f, 2)
	f.restart()
	f.deliver(2, true)
	f.wantArrived("")
	sent[*wire.DeliveryAck](f, 1)
}

func TestHoleThatNoRetryWillFillBecomesAGap(t *testing.T) {
	f := newFixture(t)
	f.d.Pass(time.Second)
	f.deliver(3, true)
	f.d.Pass(gapWait - time.Second)
	f.Tick()
	f.wantArrived("")
	f.d.Pass(time.Second)
	f.Tick()
	f.wantArrived("2 missing, 3")
}

// keep puts a document of some publisher in history, as the sequence-th that it has for this peer.
func (f *fixture) keep(publisher byte, sequence uint64, stampUS int64) *wire.Kept {
	kept := &wire.Kept{StampUS: stampUS, Envelope: wire.Envelope{PublicKey: [32]byte{publisher}, Number: 10 * sequence, Name: fmt.Sprint(publisher, ".", sequence)}}
	f.below.kept[kept.Envelope.ID().Tag()] = kept
	return kept
}

func (f *fixture) mail(to ring.ID, kept *wire.Kept) {
	sequence := kept.Envelope.Number / 10
	record := mailFor([]wire.Recipient{{Subscriber: to, Sequence: sequence, After: 10 * (sequence - 1)}}, kept)[0]
	f.Handle(replica.Changed{New: f.below.Merge(record)})
}

func (f *fixture) find(kept *wire.Kept) {
	f.Handle(history.Found{Briefs: []wire.Brief{{Tag: kept.Envelope.ID().Tag(), StampUS: kept.StampUS}}})
}

func TestMailIsWrittenOnceTheDocumentIsKeptAndIsStoredOnlyOnADisk(t *testing.T) {
	for disks := range 2 {
		f := newFixture(t)
		f.publish("doc")
		f.below.matching[0](found)
		f.work()
		f.OnDeliveryAck(&wire.DeliveryAck{Numbers: []uint64{sent[*wire.Delivery](f, 1)[0].Envelope.Number}, About: &subscriber, Outcome: wire.Absent})
		f.work()
		sent[wire.Record](f, 0)
		f.below.keeping[0]([]uint8{uint8(disks)})
		f.work()
		sent[wire.Record](f, 1)
		if r := turntest.Take[Receipt](f.d)[0]; r.Matched != 1 || r.Stored != disks || r.Kept != disks {
			t.Errorf("with %d disks the receipt is %+v", disks, r)
		}
	}
}

func TestSubscriberThatTakesNothingGetsMail(t *testing.T) {
	f := newFixture(t)
	f.publish("doc")
	f.below.matching[0](found)
	for f.work(); len(f.below.keeping) == 0; f.work() {
		if f.d.Pass(turn.TickInterval); f.d.Now() > patience+time.Second {
			t.Fatal("it waits for ever")
		}
		f.Tick()
	}
	f.below.keeping[0]([]uint8{1})
	sent[wire.Record](f, 1)
}

func TestWhatHasWaitedComesInTheOrderOfPublication(t *testing.T) {
	f := newFixture(t)
	f.below.looking = true
	f.mail(self, f.keep(7, 1, 30))
	f.mail(self, f.keep(8, 2, 40))
	f.wantArrived("")
	f.mail(self, f.keep(8, 1, 10))
	f.find(f.keep(9, 1, 20))
	f.find(f.keep(7, 1, 30))
	f.below.looking = false
	f.wantArrived("8.1, 9.1 late, 7.1, 8.2")
	sent[examined](f, 2)
	sent[wire.Record](f, 3) // tombstones
}

func TestDocumentThatWasGivenUpMayStillComeButOnlyOnce(t *testing.T) {
	f := newFixture(t)
	f.d.Pass(time.Second)
	f.mail(self, f.keep(7, 1, 10))
	f.mail(self, f.keep(7, 2, 20))
	clear(f.below.kept)
	f.mail(self, f.keep(7, 3, 30))
	f.wantArrived("")
	f.d.Pass(gapWait)
	f.wantArrived("2 missing, 7.3")
	for _, want := range []string{"7.1 late", ""} {
		f.restart()
		f.find(f.keep(7, 1, 10))
		f.wantArrived(want)
	}
}

func TestDocumentWhoseHoldersReturnDuringALongSearchLeavesNoGap(t *testing.T) {
	f := newFixture(t)
	f.d.Pass(time.Second)
	for sequence := range uint64(2) {
		kept := f.keep(7, sequence+1, int64(sequence))
		f.mail(self, kept)
		f.find(kept)
	}
	away := f.below.kept
	f.below.kept = nil
	f.wantArrived("")
	f.below.kept = away
	f.d.Pass(3 * gapWait)
	f.wantArrived("7.1, 7.2")
}

func TestLogIsNotReadPastADocumentThatCouldNotBeFetched(t *testing.T) {
	f := newFixture(t)
	f.find(f.keep(7, 1, 10))
	clear(f.below.kept)
	if f.wantArrived(""); sent[examined](f, 1)[0].all {
		t.Error("the document counts as examined")
	}
}

func TestRepeatIsKnownAfterTheLedgerHasForgottenIt(t *testing.T) {
	f := newFixture(t)
	f.deliver(1, true)
	f.wantArrived("1")
	f.d.Pass((takenDays + 1) * 24 * time.Hour)
	now := time.UnixMilli(f.d.WallMS())
	f.d.Synchronise(now, now)
	if f.Daily(); len(f.ledger.byTag) > 0 {
		t.Error("the ledger grows for ever")
	}
	f.deliver(1, true)
	f.wantArrived("")
}

func TestMailOfTheNoisiestPublisherGoesFirstAndItsNewestStays(t *testing.T) {
	f := newFixture(t)
	f.mail(subscriber, f.keep(7, 1, 0))
	for sequence := range uint64(10) {
		f.mail(subscriber, f.keep(8, sequence+1, 0))
	}
	f.Tick()
	var left []uint64
	for held := range f.below.All() {
		left = append(left, held.Pointer.Sequence)
	}
	if slices.Sort(left); !slices.Equal(left, []uint64{1, 6, 7, 8, 9, 10}) {
		t.Errorf("%v are left", left)
	}
}
