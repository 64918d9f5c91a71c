package match

import (
	"iter"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

var self, other = ring.ID{1}, ring.ID{2}

// fakeRecords is a ring of one holder, which keeps what is asked and routed for the test to pass on.
type fakeRecords struct {
	records.Store
	writing []func()
	sent    []any
}

func (r *fakeRecords) Answers(ring.ID) bool         { return true }
func (r *fakeRecords) Vouched() ring.Arcs           { return ring.Whole() }
func (r *fakeRecords) Claim() ring.Arcs             { return ring.Whole() }
func (r *fakeRecords) All() iter.Seq[*records.Held] { return r.In(ring.Whole()) }
func (r *fakeRecords) Ask(m wire.Request)           { r.Route(m) }
func (r *fakeRecords) InRing() bool                 { return true }
func (r *fakeRecords) Alone() bool                  { return false }
func (r *fakeRecords) Meet(ring.ID)                 {}
func (r *fakeRecords) SetSubscriber(bool)           {}

func (r *fakeRecords) Route(m wire.Routable) {
	if len(m.Keys()) > 0 {
		r.sent = append(r.sent, m)
	}
}

func (r *fakeRecords) Sift(copies []wire.Record, then func([]wire.Record)) { then(copies) }

func (r *fakeRecords) PutAgain(copies []wire.Record, then func()) { r.Put(copies, then) }

func (r *fakeRecords) Put(copies []wire.Record, then func()) {
	r.writing = append(r.writing, func() {
		for _, record := range copies {
			r.Merge(record)
		}
		then()
	})
}

type fixture struct {
	*Matcher
	*testing.T
	d     *turntest.Driver
	below *fakeRecords
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, d: turntest.New(t, self), below: new(fakeRecords)}
	f.start()
	return f
}

func (f *fixture) start() {
	var err error
	if f.Matcher, err = New(f.d.Turn, f.below, f.below, 0, false, f.d.Stored()); err != nil {
		f.Fatal(err)
	}
	f.correctTimes()
}

func (f *fixture) acknowledge() {
	for _, write := range f.below.writing {
		write()
	}
	f.below.writing = nil
}

func (f *fixture) subscribe(text string) SubscriptionID {
	id, err := f.Subscribe(wire.Query{Text: text}, 0)
	if err != nil {
		f.Fatal(err)
	}
	f.d.Work()
	f.acknowledge()
	return id
}

func (f *fixture) match(document string) *[]Result {
	prepared := job.NewRunner().Run(job.Job{Kind: job.Prepare, Document: []byte(document)})
	results := new([]Result)
	f.Match(&wire.Outgoing{Envelope: prepared.Envelope, Outline: prepared.Outline}, func(r Result) { *results = append(*results, r) })
	return results
}

func sent[T any](f *fixture, count int) []T {
	f.Helper()
	return turntest.Exactly(f.T, count, turntest.Pick[T](&f.below.sent))
}

func TestSubscriptionGoesToTheDiskThenToTheRingAndIsThenConfirmed(t *testing.T) {
	f := newFixture(t)
	if _, err := f.Subscribe(wire.Query{Text: "/a"}, 0); err != nil || len(f.below.writing) > 0 {
		t.Fatalf("%d writes before the disk has it: %v", len(f.below.writing), err)
	}
	f.d.Work()
	turntest.Exactly(t, 0, turntest.Take[Confirmed](f.d))
	f.acknowledge()
	turntest.Exactly(t, 1, turntest.Take[Confirmed](f.d))
}

func TestCancellingGoesOnAfterACrash(t *testing.T) {
	f := newFixture(t)
	f.Unsubscribe(f.subscribe("/a"))
	f.d.Work()
	f.below.writing = nil
	f.d.Crash()
	f.start()
	f.Handle(overlay.Rejoined{})
	f.Tick()
	f.acknowledge()
	turntest.Exactly(t, 1, turntest.Take[Cancelled](f.d))
	if held := f.below.At(wire.StateKey("/a")); held[0].Kind != wire.Tombstone || f.Subscribed() {
		t.Errorf("the ring has %+v", held[0])
	}
}

func TestWalkEndsOnlyWhenEveryNamedStateHasAnswered(t *testing.T) {
	f := newFixture(t)
	results := f.match("<a><b/></a>")
	id := sent[*wire.Step](f, 1)[0].Publication
	f.OnStepped(&wire.Stepped{Publication: id, Visits: []wire.Visit{{Next: []string{"/a", "//b"}}}})
	f.OnStepped(&wire.Stepped{Publication: id, Visits: []wire.Visit{{State: "/a"}}})
	turntest.Exactly(t, 0, *results)
	f.d.Pass(turn.FirstWait)
	if f.Tick(); !slices.Equal(sent[*wire.Step](f, 1)[0].States, []string{"//b"}) {
		t.Error("it does not ask again for just the state that is late")
	}
	f.OnStepped(&wire.Stepped{Publication: id, Visits: []wire.Visit{{State: "//b"}}, Matched: []ring.ID{other}})
	if got := turntest.Exactly(t, 1, *results)[0].Subscribers; !slices.Equal(got, []ring.ID{other}) {
		t.Errorf("the subscribers are %v", got)
	}
}

func TestTheSmallerOfQueryAndDocumentMoves(t *testing.T) {
	const query = "/a[@n = 'a value that is long beside the smaller document']"
	for document, decides := range map[string]int{
		"<a/>": 1,
		"<a>Pack my box with five dozen liquor jugs, which quickly vexed the grumpy wizard: 0123456789!</a>": 0,
	} {
		f := newFixture(t)
		f.subscribe(query)
		results := f.match(document)
		f.OnStep(sent[*wire.Step](f, 1)[0])
		f.OnStepped(sent[*wire.Stepped](f, 1)[0])
		for _, m := range sent[*wire.Decide](f, decides) {
			f.OnDecide(m)
		}
		f.d.Work()
		for _, m := range sent[*wire.Decided](f, decides) {
			f.OnDecided(m)
		}
		turntest.Exactly(t, 0, turntest.Exactly(t, 1, *results)[0].Subscribers)
	}
}

func TestHolderDecidesByTheQueriesThatItHoldsNow(t *testing.T) {
	f := newFixture(t)
	decide := func(matches int) {
		t.Helper()
		f.OnDecide(&wire.Decide{Arcs: ring.Whole(), Body: job.Pack([]byte("<a/>"))})
		f.d.Work()
		turntest.Exactly(t, matches, sent[*wire.Decided](f, 1)[0].Matched)
	}
	decide(0)
	f.subscribe("/a")
	f.Handle(replica.Changed{New: f.below.At(wire.StateKey("/a"))[0]})
	decide(1)
}

func TestSubscriptionMadeByAWrongClockCountsFromTheRightTime(t *testing.T) {
	f := newFixture(t)
	f.own.timesRight = false
	f.subscribe("/a")
	right := time.UnixMilli(f.d.WallMS()).AddDate(0, 0, -40)
	f.d.Pass(time.Second)
	f.d.Synchronise(right.Add(time.Second), right.Add(time.Second))
	if f.Daily(); f.Wanted().SinceMS != right.UnixMilli() || len(f.below.At(wire.StateKey("/a"))) > 0 {
		t.Errorf("it counts from %v, or was written by the wrong clock", time.UnixMilli(f.Wanted().SinceMS))
	}
}
