package bell

import (
	"iter"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

// A keeper is a Bell with fakes of all that lies below it.
type keeper struct {
	*Bell
	*testing.T
	d         *turntest.Driver
	routed    []any
	held      []*records.Held
	documents map[wire.Tag]*wire.Kept
	ended     wire.Effect // of every document
}

type below struct{ *keeper }

func (below) InRing() bool                    { return true }
func (below) Keepers() []*overlay.Keeper      { return nil }
func (b below) Route(m wire.Routable)         { b.routed = append(b.routed, m) }
func (b below) All() iter.Seq[*records.Held]  { return slices.Values(b.held) }
func (b below) State(*wire.Label) wire.Effect { return b.ended }

func (b below) Get(key, id ring.ID) *records.Held {
	for _, held := range b.held {
		if held.Key == key && held.ID == id {
			return held
		}
	}
	return nil
}

func (b below) Fetch(wanted wire.Brief, _ *ring.ID, _ []ring.ID, then func(*wire.Kept)) {
	then(b.documents[wanted.Tag])
}

func sealer(seed byte) *job.Sealer { return job.NewSealer([32]byte{}, [32]byte{seed}, nil) }

func newKeeper(t *testing.T) *keeper {
	k := &keeper{T: t, d: turntest.New(t, ring.ID{1}), documents: map[wire.Tag]*wire.Kept{}}
	k.start()
	return k
}

func (k *keeper) start() {
	k.d.Crash()
	config := Config{Key: "key", Sealer: sealer('K'), Role: func([32]byte) wire.Role { return wire.Admin }}
	var err error
	if k.Bell, err = New(k.d.Turn, below{k}, below{k}, below{k}, config, k.d.Stored()); err != nil {
		k.Fatal(err)
	}
}

// enrol returns the id of the one phone.
func (k *keeper) enrol(number uint64, subscription string) ring.ID {
	m := &wire.Enrol{To: k.d.ID(), Number: number, Subscription: []byte(subscription)}
	m.Seal = sealer('P').SealAsPerson(m)
	k.OnEnrol(m)
	return m.Seal.Signer()
}

func (k *keeper) mail(to ring.ID, stampUS int64, title string) {
	seed := [32]byte{'W'}
	prepared := job.NewRunner().Run(job.Job{
		Kind: job.Prepare, Seed: seed, Document: []byte("<a><title>" + title + "</title></a>"),
		Envelope: wire.Envelope{PublicKey: roster.PublicKey(seed), Number: k.d.NewNumber()},
	})
	id := prepared.Envelope.ID()
	mail := &records.Held{Record: wire.Record{Key: to, ID: id.Hash()}, Pointer: &wire.Pointer{Publication: id, StampUS: stampUS}}
	k.documents[id.Tag()], k.held = &wire.Kept{Envelope: prepared.Envelope, StampUS: stampUS}, append(k.held, mail)
	k.Handle(replica.Changed{New: mail})
}

func (k *keeper) wantRung(want ...string) {
	k.Helper()
	for range len(k.documents) {
		k.Advance()
		k.d.Work()
	}
	var got []string
	for _, rung := range turntest.Take[Rung](k.d) {
		got = append(got, string(rung.Subscription)+": "+rung.Entry.Reading.Title)
	}
	if !slices.Equal(got, want) {
		k.Errorf("it rings with %q, want %q", got, want)
	}
}

func TestAnEnrolmentIsAnsweredOnceItIsOnDisk(t *testing.T) {
	k := newKeeper(t)
	phone := k.enrol(1, "phone")
	turntest.Exactly(t, 0, k.routed)
	k.d.Work()
	if answer := turntest.Exactly(t, 1, turntest.Pick[*wire.Enrolled](&k.routed))[0]; answer.To != phone || answer.Key != "key" {
		t.Errorf("the answer is %+v", answer)
	}
	k.start()
	k.mail(phone, 1, "Flood")
	k.wantRung("phone: Flood")
}

func TestAnOlderEnrolmentReplacesNoNewerOne(t *testing.T) {
	k := newKeeper(t)
	k.enrol(2, "new")
	k.mail(k.enrol(1, "old"), 1, "Flood")
	k.wantRung("new: Flood")
}

func TestMailRingsInTheOrderOfPublicationAndOnlyForTheEnrolled(t *testing.T) {
	k := newKeeper(t)
	phone := k.enrol(1, "phone")
	k.mail(phone, 3, "Third")
	k.mail(ring.ID{9}, 2, "For another")
	k.mail(phone, 1, "First")
	k.wantRung("phone: First", "phone: Third")
}

func TestWhatIsTakenOrEndedMeanwhileDoesNotRing(t *testing.T) {
	k := newKeeper(t)
	phone := k.enrol(1, "phone")
	k.mail(phone, 1, "Taken")
	k.held = nil
	k.mail(phone, 2, "Waiting")
	k.wantRung("phone: Waiting")
	k.mail(phone, 3, "Cancelled")
	k.ended = wire.Cancel
	k.wantRung()
}

func TestAnEnrolmentLapsesUnlessItIsRenewed(t *testing.T) {
	k := newKeeper(t)
	pass := func(days int) {
		k.d.Pass(time.Duration(days) * 24 * time.Hour)
		now := time.UnixMilli(k.d.WallMS())
		k.d.Synchronise(now, now)
		k.Daily()
	}
	phone := k.enrol(1, "phone")
	pass(enrolmentDays - 1)
	k.enrol(2, "phone")
	pass(enrolmentDays - 1)
	k.mail(phone, 1, "Renewed")
	k.wantRung("phone: Renewed")
	pass(1)
	k.d.Work()
	k.start()
	k.mail(phone, 2, "Lapsed")
	k.wantRung()
}
