package history

import (
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// largeRing has a directory. Its peers are guests, so that a document stays where a test puts it.
func largeRing(t *testing.T) *fakeRing {
	r := &fakeRing{T: t, span: ring.Arc{Last: ring.ID{32}}}
	for range leaves + 2 {
		r.add(Config{DirectoryAt: leaves, Guest: true})
	}
	r.pass(time.Second)
	return r
}

func (r *fakeRing) deskOf(member *fakePeer) *fakePeer {
	return r.peers[slices.IndexFunc(r.peers, func(p *fakePeer) bool { return p.desk != nil && deskKey(p.d.ID()) == deskKey(member.d.ID()) })]
}

// mustAsk returns the members that the directory does not rule out.
func (r *fakeRing) mustAsk(m wire.Question) (ids []ring.ID) {
	asker := r.peers[0]
	members, _ := asker.known()
	done := false
	asker.consult(members, m, func(advice *wire.Reply) { ids = slices.Concat(ids, advice.Peers, advice.Holders) }, func() { done = true })
	for !done {
		r.step()
	}
	return ids
}

func (r *fakeRing) expectAsked(query string, sinceUS int64, want ...*fakePeer) {
	r.Helper()
	got := r.mustAsk(wire.Question{Search: &wire.Search{Queries: []wire.Query{{Text: query}}, SinceUS: sinceUS}})
	if !slices.EqualFunc(got, want, func(id ring.ID, p *fakePeer) bool { return id == p.d.ID() }) {
		r.Errorf("%s goes to %v, want %d members", query, got, len(want))
	}
}

func isList(m wire.Routable) bool {
	question, ok := m.(*wire.Question)
	return ok && question.List != nil
}

func TestDirectoryNamesOnlyThoseWhoMayHaveAHit(t *testing.T) {
	r := largeRing(t)
	p, q := r.peers[2], r.peers[16]
	cheap := p.document(1, "<a><price>7</price></a>")
	add(p.log, cheap)
	for range wire.MaxBatch + 1 { // more than a page
		add(q.log, q.document(2, "<a><price>70</price></a>"))
	}
	r.pass(time.Second)
	r.expectAsked("/a[price < 10]", 0, p)
	r.expectAsked("/a[price > 10]", 0, q)
	r.expectAsked("/b", 0)
	r.expectAsked("/a[price < 10]", cheap.StampUS+1)

	r.deskOf(p).start()
	r.pass(time.Second)
	r.expectAsked("/a[price < 10]", 0, p)
}

func TestDeskThatHasReturnedWaitsForASearch(t *testing.T) {
	r := largeRing(t)
	p := r.peers[2]
	add(p.log, p.document(1, "<a/>"))
	r.pass(time.Second)
	keeper := r.deskOf(p)
	keeper.Handle(overlay.Interrupted{})
	keeper.Handle(overlay.Rejoined{})
	if r.pass(time.Minute); len(keeper.desk.cards) > 0 {
		t.Error("it has called for the lists, which nobody may need")
	}
	if got := r.mustAsk(wire.Question{Search: &wire.Search{Queries: []wire.Query{{Text: "/a"}}}}); !slices.Contains(got, p.d.ID()) {
		t.Errorf("the first search goes to %v, and not to the holder", got)
	}
	r.pass(time.Second)
	r.expectAsked("/a", 0, p)
	r.expectAsked("/b", 0)
}

func TestDeskLearnsNoWordOfWhatIsOnlyMail(t *testing.T) {
	r := largeRing(t)
	p := r.peers[2]
	mail := p.document(1, "<a>private</a>")
	mail.Envelope.Facts.KeepMS, mail.Awaited = -1, true
	add(p.log, mail)
	r.pass(time.Second)
	r.expectAsked("/a[mentions(., 'private')]", 0)
	if got := r.mustAsk(wire.Question{Search: &wire.Search{Tag: mail.Brief().Tag}}); !slices.Equal(got, []ring.ID{p.d.ID()}) {
		t.Errorf("a withdrawal looks for it at %v", got)
	}
}

func TestDirectoryNamesThoseWhoHaveAnEnding(t *testing.T) {
	r := largeRing(t)
	version := func(p *fakePeer, key string, orderUS int64) wire.Label {
		k := r.peers[0].document(1, "<a/>")
		k.Envelope.Facts.Key, k.Envelope.Facts.OrderUS = key, orderUS
		add(p.log, k)
		return k.Envelope.Label()
	}
	old := version(r.peers[1], "door", 1)
	version(r.peers[2], "door", 2)
	version(r.peers[3], "window", 2)
	r.pass(time.Second)
	got := r.mustAsk(wire.Question{Trace: &wire.Trace{Labels: []wire.Label{old}}})
	if !slices.Contains(got, r.peers[2].d.ID()) || len(got) != 3 {
		t.Errorf("it names %v, want the holder of the later one and the two desks", got)
	}
}

func TestReceiptWaitsUntilTheDeskKnowsButNotForEver(t *testing.T) {
	r := largeRing(t)
	p := r.peers[2]
	r.loses = isList
	var disks []uint8
	p.Keep([]wire.Kept{p.document(1, "<a/>")}, func(counts []uint8) { disks = counts })
	if r.pass(time.Second); disks != nil {
		t.Fatal("it has answered, and its desk would say that it has nothing")
	}
	if r.pass(7 * time.Second); disks == nil {
		t.Fatal("a silent desk stops a publisher")
	}
	r.loses = nil
	r.pass(time.Minute)
	r.expectAsked("/a", 0, r.peers...)
	r.expectAsked("/b", 0)
}

func TestDeskThatMayHaveBeenDroppedSpeaksForNobody(t *testing.T) {
	r := largeRing(t)
	p := r.peers[2]
	r.loses = isList // as if they went to a peer that had taken its place
	add(p.log, p.document(1, "<a/>"))
	r.pass(time.Second)
	r.deskOf(p).Handle(overlay.Interrupted{})
	r.expectAsked("/a", 0, r.peers[:15]...)
}

func TestMemberThatWasInAnotherRingListsItselfAgain(t *testing.T) {
	r := largeRing(t)
	p := r.peers[2]
	add(p.log, p.document(1, "<a/>"))
	p.listing.position = p.log.last // the desk of that ring has taken it
	p.Handle(overlay.Rejoined{})
	r.pass(time.Second)
	r.expectAsked("/a", 0, p)
}

func TestDeskTakesOnlyPagesThatFollowOnAndFit(t *testing.T) {
	d, member, ticket := &desk{stocks: map[ring.ID]*stock{}, cards: map[wire.Tag]*card{}}, ring.ID{1}, uint64(0)
	page := func(after uint64, count int) *wire.Question {
		ticket++
		m := &wire.Question{From: member, Ticket: ticket, List: &wire.List{After: after, Last: after + uint64(count), Coverage: new(wire.Coverage)}}
		for i := range count {
			m.List.Briefs = append(m.List.Briefs, wire.Brief{Tag: wire.Tag(after) + wire.Tag(i)})
		}
		return m
	}
	first := page(0, 1)
	d.take(first, 0)
	d.take(page(1, 1), 0)
	if d.take(first, 0); len(d.stocks[member].cards) != 2 {
		t.Error("a late copy of the first page has undone the second")
	}
	if mark := d.take(page(3, 1), 0); mark.Position != 0 || d.stocks[member].whole() {
		t.Error("a list with a hole counts")
	}
	if d.take(page(0, 2*deskRoom/cardBytes), 0); d.stocks[member].whole() || d.bytes > deskRoom+stockBytes {
		t.Errorf("a list that does not fit counts, or takes %d bytes", d.bytes)
	}
	if d.sweep(4 * relistInterval); d.bytes+len(d.stocks)+len(d.cards) > 0 {
		t.Error("a member that has gone is remembered")
	}
}
