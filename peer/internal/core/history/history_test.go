package history

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A fakeRing is a few histories that all claim every shelf, and have each other as neighbours.
type fakeRing struct {
	*testing.T
	peers   []*fakePeer
	pending []wire.Routable
	bytes   int
	span    ring.Arc // what a peer knows of the ring, if not all
	newsMS  int64
	loses   func(wire.Routable) bool
}

type fakePeer struct {
	*History
	ring    *fakeRing
	d       *turntest.Driver
	config  Config
	away    bool
	unacked int
	wanted  *match.Wanted
	rumours wire.Rumours
}

func (p *fakePeer) InRing() bool                          { return true }
func (p *fakePeer) Awaiting() bool                        { return false }
func (p *fakePeer) Alone() bool                           { return false }
func (p *fakePeer) Claim() ring.Arcs                      { return ring.Whole() }
func (p *fakePeer) Answers(ring.ID) bool                  { return true }
func (p *fakePeer) Keepers() []*overlay.Keeper            { return nil }
func (p *fakePeer) Spread(r wire.Rumours)                 { p.rumours.NewsMS = max(p.rumours.NewsMS, r.NewsMS) }
func (p *fakePeer) Passing(func(wire.Routable) bool) bool { return false }
func (p *fakePeer) Unacked() int                          { return p.unacked }
func (p *fakePeer) UnackedTowards(ring.ID) int            { return 0 }
func (p *fakePeer) Wanted() *match.Wanted                 { return p.wanted }
func (p *fakePeer) Route(m wire.Routable)                 { p.ring.pending = append(p.ring.pending, m) }

func (p *fakePeer) Span() ring.Arcs {
	if p.ring.span == (ring.Arc{}) {
		return ring.Whole()
	}
	return ring.Arcs{p.ring.span}
}

func (p *fakePeer) Rumours() wire.Rumours {
	return wire.Rumours{KeptUntil: p.d.Today() + 1, NewsMS: p.ring.newsMS}
}

// Ask makes the asker the coordinator of its own Keep.
func (p *fakePeer) Ask(m wire.Request) {
	keep, _ := m.(*wire.Keep)
	p.OnKeep(keep)
}

func (p *fakePeer) Neighbours() (neighbours []*overlay.Neighbour) {
	for _, q := range p.ring.peers {
		if q != p && !q.away {
			neighbours = append(neighbours, &overlay.Neighbour{Contact: &mesh.Contact{ID: q.d.ID(), Joined: true, Link: new(mesh.Link)}, Claim: ring.Whole()})
		}
	}
	return neighbours
}

func (r *fakeRing) add(config Config) *fakePeer {
	config.Room = cmp.Or(config.Room, 1<<30)
	p := &fakePeer{ring: r, d: turntest.New(r.T, ring.ID{byte(len(r.peers) + 1)}), config: config}
	r.peers = append(r.peers, p)
	p.start()
	return p
}

func (p *fakePeer) start() {
	p.d.Crash()
	var err error
	if p.History, err = New(p.d.Turn, p, p, p, p.config, p.d.Stored()); err != nil {
		p.ring.Fatal(err)
	}
	p.away = false
	p.Handle(overlay.Rejoined{})
}

func (r *fakeRing) pass(length time.Duration) {
	for ; length > 0; length -= turn.TickInterval {
		for _, p := range r.peers {
			if p.d.Pass(turn.TickInterval); !p.away {
				p.Tick()
			}
		}
		for r.step() {
		}
	}
}

func (r *fakeRing) step() (more bool) {
	for _, p := range r.peers {
		if !p.away {
			p.d.Work()
			p.Advance()
		}
	}
	messages := r.pending
	r.pending = nil
	for _, m := range messages {
		r.bytes += len(wire.Append(nil, m))
		for i, key := range m.Keys() {
			p := slices.MinFunc(r.peers, func(a, b *fakePeer) int { return ring.CompareDistance(key, a.d.ID(), b.d.ID()) })
			if !p.away && (r.loses == nil || !r.loses(m)) {
				p.receive(m.Part([]int{i}))
			}
		}
	}
	return len(messages) > 0
}

func (p *fakePeer) receive(m wire.Routable) {
	switch m := m.(type) {
	case *wire.Keep:
		p.OnKeep(m)
	case *wire.Question:
		p.OnQuestion(m)
	case *wire.Notice:
		p.OnNotice(m)
	case *wire.Fetch:
		p.OnFetch(m)
	case *wire.KeepAck:
		p.OnAnswer(m.Ticket, m)
	case *wire.Reply:
		p.OnAnswer(m.Ticket, m)
	case *wire.Fetched:
		p.OnAnswer(m.Ticket, m)
	}
}

func (p *fakePeer) document(publisher byte, xml string) wire.Kept {
	number := p.d.NewNumber()
	return wire.Kept{
		Envelope: wire.Envelope{PublicKey: [32]byte{publisher}, Number: number, Body: job.Pack([]byte(xml)), Facts: wire.Facts{Root: "a"}},
		StampUS:  int64(number), Expires: p.d.Today() + wire.KeptDays,
	}
}

func (p *fakePeer) keep(documents ...wire.Kept) (disks []uint8) {
	p.Keep(documents, func(counts []uint8) { disks = counts })
	p.ring.pass(turn.TickInterval)
	return disks
}

func add(l *log, k wire.Kept) { l.add(&k, newEntry(&k)) }

func (p *fakePeer) has(k wire.Kept) bool { return p.log.byTag[k.Envelope.ID().Tag()] != nil }

func (p *fakePeer) found() (tags []wire.Tag) {
	for _, e := range turntest.Take[Found](p.d) {
		for _, brief := range e.Briefs {
			tags = append(tags, brief.Tag)
		}
		p.Examined(e.Source, true)
	}
	return tags
}

func TestOnlyDisksAreCounted(t *testing.T) {
	r := &fakeRing{T: t}
	passing, other := r.add(Config{Passing: true}), r.add(Config{Passing: true})
	k := passing.document(1, "<a/>")
	if disks := passing.keep(k); disks[0] != 0 || !other.has(k) {
		t.Errorf("among passing peers it is on %v disks", disks)
	}
	r.add(Config{})
	if disks := passing.keep(passing.document(1, "<a/>")); disks[0] != 1 {
		t.Errorf("with one disk it is on %v", disks)
	}
}

func TestTheOnlyHolderWaitsForItsSlowDisk(t *testing.T) {
	p := (&fakeRing{T: t}).add(Config{})
	p.OnKeep(&wire.Keep{From: ring.ID{9}, Ticket: 1, Documents: []wire.Kept{p.document(9, "<a/>")}})
	p.d.Pass(time.Minute)
	p.Tick()
	p.d.Work()
	var disks []uint8
	for _, m := range p.ring.pending {
		if ack, ok := m.(*wire.KeepAck); ok {
			disks = append(disks, ack.Disks...)
		}
	}
	if !slices.Equal(disks, []uint8{1}) {
		t.Errorf("it has answered with %v disks", disks)
	}
}

func TestNewcomerCopiesWhatOthersHoldUnlessItIsAGuest(t *testing.T) {
	r := &fakeRing{T: t}
	first := r.add(Config{})
	var last wire.Kept
	for range wire.MaxBatch + 5 {
		last = first.document(1, "<a/>")
		first.log.add(&last, newEntry(&last))
	}
	member, guest := r.add(Config{}), r.add(Config{Guest: true})
	r.pass(stayTime + time.Second)
	if member.start(); len(member.log.entries) != len(first.log.entries) || len(guest.log.entries) > 0 {
		t.Errorf("of %d the member has %d, and the guest %d", len(first.log.entries), len(member.log.entries), len(guest.log.entries))
	}
}

func TestABusyHolderHasAskersWaitAndIsNotTakenForAbsent(t *testing.T) {
	r := &fakeRing{T: t}
	holder, asker := r.add(Config{}), r.add(Config{Guest: true})
	k := holder.document(1, "<a/>")
	add(holder.log, k)
	holder.unacked = lendBytes
	var answers []*wire.Kept
	asker.Fetch(k.Brief(), nil, []ring.ID{holder.d.ID()}, func(kept *wire.Kept) { answers = append(answers, kept) })
	if r.pass(5 * time.Minute); len(answers) > 0 {
		t.Fatalf("while the holder is busy the answer is %v", answers[0])
	}
	holder.unacked = 0
	if r.pass(time.Second); len(answers) != 1 || answers[0] == nil {
		t.Errorf("the answers are %v", answers)
	}
}

func TestOnlyNewHitsAreFoundAndAReturnCostsNextToNothing(t *testing.T) {
	r := &fakeRing{T: t}
	holder := r.add(Config{})
	old := holder.document(1, "<hit/>")
	holder.keep(old)
	r.pass(time.Second)
	since := holder.d.WallMS()
	hit := holder.document(1, "<hit/>")
	for holder.keep(hit); len(holder.log.entries) < 1000; {
		add(holder.log, holder.document(1, "<miss/>"))
	}
	subscriber := r.add(Config{Guest: true})
	subscriber.wanted = &match.Wanted{Queries: []wire.Query{{Text: "/hit"}}, SinceMS: since}
	if r.pass(time.Second); !slices.Equal(subscriber.found(), []wire.Tag{hit.Envelope.ID().Tag()}) {
		t.Fatal("it has not found just the one")
	}
	r.pass(time.Minute)
	r.bytes = 0
	subscriber.start()
	if r.pass(time.Minute); len(subscriber.found()) > 0 || r.bytes > 2000 {
		t.Errorf("its return took %d bytes, or found the document again", r.bytes)
	}
}

func TestMarkDoesNotHideWhatARestoredStoreWritesInItsPlace(t *testing.T) {
	d := turntest.New(t, ring.ID{1})
	p := &fakePeer{d: d}
	l := newLog(d.Turn, 1<<30)
	add(l, p.document(1, "<a/>"))
	d.Work()
	backup := d.Stored()
	add(l, p.document(1, "<a/>"))
	mark := l.entries[1].mark()

	l = newLog(d.Turn, 1<<30)
	if err := l.restore(backup); err != nil {
		t.Fatal(err)
	}
	add(l, p.document(1, "<b/>"))
	if d.Work(); len(l.after(mark)) != 1 || len(l.after(l.entries[1].mark())) != 0 {
		t.Errorf("%d entries follow the old mark", len(l.after(mark)))
	}
}

func TestWhatNobodyAwaitsGoesFirstAndThenTheOldestOfTheLargestPublisher(t *testing.T) {
	r := &fakeRing{T: t}
	p := r.add(Config{Room: 21 * entryBytes})
	quiet := p.document(1, "<a/>")
	quiet.Awaited = true
	unwanted := p.document(2, "<a/>")
	p.keep(quiet, unwanted)
	var noise []wire.Kept
	for range 40 {
		noise = append(noise, p.document(3, "<a/>"))
		noise[len(noise)-1].Awaited = true
		p.keep(noise[len(noise)-1])
	}
	if p.start(); !p.has(quiet) || p.has(unwanted) || p.has(noise[0]) || !p.has(noise[25]) || p.log.bytes > p.config.Room {
		t.Errorf("it has %d bytes: the quiet one %t, the unwanted %t, the oldest noise %t", p.log.bytes, p.has(quiet), p.has(unwanted), p.has(noise[0]))
	}
}

func TestDocumentThatWasMatchedLongAgoIsNews(t *testing.T) {
	r := &fakeRing{T: t}
	p := r.add(Config{})
	old := p.document(1, "<a/>")
	p.keep(p.document(1, "<a/>"))
	if r.pass(staleAfter + time.Second); p.rumours.NewsMS != 0 {
		t.Fatal("a fresh document is news")
	}
	p.keep(old)
	if r.pass(time.Second); p.rumours.NewsMS == 0 {
		t.Error("nobody is told")
	}
}

func TestEndlessNewsCostsAPeerOfALargeRingNoMoreQuestionsThanOneOfAModestRing(t *testing.T) {
	r := &fakeRing{T: t, span: ring.Arc{Last: ring.ID{32}}} // an eighth, and so about 128 peers
	for range leaves + 1 {
		r.add(Config{})
	}
	r.pass(2 * settleTime)
	p, starts := r.peers[0], map[time.Duration]bool{}
	for range 60 {
		r.newsMS = p.d.WallMS()
		r.pass(time.Second)
		starts[p.rounds.startedAt] = true
	}
	if most := int(time.Minute / roundRest * modestRing / 128); len(starts) != most {
		t.Errorf("it had %d rounds in a minute, want %d", len(starts), most)
	}
	if r.pass(time.Minute / 4); starts[p.rounds.startedAt] {
		t.Error("the last news has had no round")
	}
}
