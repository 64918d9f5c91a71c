package post

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// gatherTime bounds the wait for all mail and all logs, which puts their documents in one order.
	gatherTime = 15 * time.Second
	// gapWait is how long a missing document is looked for before later ones pass
	// it. It can still come after that, as a late one.
	gapWait = 5 * time.Second
	// So many documents are fetched ahead of their turn.
	fetchAhead      = 32
	fetchAheadBytes = 2 << 20
)

// The backlog is the documents that have waited for this peer: its mail, and
// what it has found in history. They enter the inbox in the order of publication.
type backlog struct {
	queue  []*waiting
	byTag  map[wire.Tag]*waiting
	sorted bool
	since  time.Duration // when it was last empty

	opening    bool
	ahead      int // being fetched, or in memory
	aheadBytes int
	scanned    int // so many of the first need no fetching
}

type waiting struct {
	wire.Brief
	mail     *records.Held
	pointer  *wire.Pointer // nil unless it is known to have been sent to this peer
	findings []*finding
	ender    *ender

	envelope *wire.Envelope
	replaces []ring.ID
	fetching bool
	failed   bool
	triedAt  time.Duration // when the last fetch ended
	resolved bool          // what is said to end it has been looked at
	search   search
}

// A finding is what one peer's log had. The log is not read past it until all of it is taken.
type finding struct {
	source ring.ID
	left   int
	lost   bool
}

// A search is the looking for a document that is known to be missing.
type search struct{ until time.Duration }

// searchedInVain starts a search, and reports whether it is over. Only while it
// vouches for its own id does a peer know that it has all its mail.
func (p *Post) searchedInVain(s *search) bool {
	if !p.records.Answers(p.t.ID()) {
		*s = search{}
		return false
	}
	if s.until == 0 {
		s.until = p.t.Now() + gapWait
		p.history.CatchUp()
	}
	return p.t.Now() >= s.until && (!p.history.Looking() || p.t.Now() >= s.until+2*time.Minute)
}

func (p *Post) expect(brief wire.Brief) *waiting {
	b := &p.backlog
	w := b.byTag[brief.Tag]
	if w == nil {
		if len(b.queue) == 0 {
			b.since = p.t.Now()
		}
		w = &waiting{Brief: brief}
		b.sorted = len(b.queue) == 0 || b.sorted && b.queue[len(b.queue)-1].StampUS <= w.StampUS
		b.queue, b.byTag[brief.Tag] = append(b.queue, w), w
	} else if w.failed { // now there is another place to ask
		w.failed, b.scanned = false, 0
	}
	p.t.MarkDue()
	return w
}

// collect takes a record at this peer's own id.
func (p *Post) collect(held *records.Held) {
	pointer := held.Pointer
	if whole := held.Mail; whole != nil {
		pointer = &wire.Pointer{
			Publication: whole.Envelope.ID(), StampUS: whole.Envelope.PublishedMS * 1000, PublishedMS: whole.Envelope.PublishedMS, Sequence: whole.Sequence,
		}
	}
	if pointer == nil {
		return
	}
	p.replayMail(pointer.Publication.Publisher)
	w := p.expect(wire.Brief{Tag: pointer.Publication.Tag(), StampUS: pointer.StampUS, Size: pointer.Size})
	if w.mail, w.pointer = held, pointer; held.Mail != nil && w.envelope == nil && !w.fetching {
		w.envelope = &held.Mail.Envelope
		p.backlog.count(w, +1)
	}
}

func (p *Post) onFound(e history.Found) {
	f := &finding{source: e.Source}
	for _, brief := range e.Briefs {
		if !p.Had(brief) {
			w := p.expect(brief)
			w.findings = append(w.findings, f)
			f.left++
		}
	}
	if f.left == 0 {
		p.history.Examined(e.Source, true)
	}
}

// Had reports whether a document has been tried on all subscriptions that may want it.
func (p *Post) Had(brief wire.Brief) bool {
	wanted := p.matcher.Wanted()
	return p.ledger.hasTag(brief.Tag) && (wanted == nil || !wanted.Reopens(p.ledger.byTag[brief.Tag].Newest, brief.StampUS/1000))
}

// Awaits reports whether a document is in the backlog.
func (p *Post) Awaits(brief wire.Brief) bool { return p.backlog.byTag[brief.Tag] != nil }

// done reports whether nothing is left to do with a document that waits.
func (p *Post) done(w *waiting) bool {
	if taken := p.ledger.byTag[w.Tag]; p.ledger.hasTag(w.Tag) {
		return p.Had(w.Brief) && (w.ender == nil || taken.Shown != nil)
	}
	return w.pointer != nil && p.ledger.has(w.pointer.Publication)
}

func (b *backlog) count(w *waiting, sign int) {
	b.ahead += sign
	b.aheadBytes += sign * int(w.Size)
}

func (p *Post) advanceBacklog() {
	b := &p.backlog
	if p.advanceReplay() || len(b.queue) == 0 || b.opening || !p.ring.InRing() {
		return
	}
	if gathered := p.records.Answers(p.t.ID()) && !p.history.Looking(); !gathered && p.t.Now()-b.since < gatherTime {
		return
	}
	if !b.sorted {
		sorting.Stable(b.queue, func(x, y *waiting) int { return cmp.Compare(x.StampUS, y.StampUS) })
		b.sorted, b.scanned = true, 0
	}
	for len(b.queue) > 0 && !b.opening && p.advanceFirst(b.queue[0]) {
	}
	for ; b.scanned < len(b.queue) && b.ahead < fetchAhead && b.aheadBytes < fetchAheadBytes; b.scanned++ {
		p.fetch(b.queue[b.scanned])
	}
}

// advanceFirst reports whether the next may follow at once.
func (p *Post) advanceFirst(w *waiting) bool {
	switch {
	case p.putEarlierFirst(w):
		return true
	case w.fetching:
		return false
	case p.done(w):
		if w.pointer != nil {
			p.passRepeat(w.pointer.Publication, w.place())
		}
		p.finishWaiting(w, false)
		return true
	case w.failed && (w.pointer == nil || p.ledger.hasTag(w.Tag)):
		p.finishWaiting(w, true)
		return true
	case w.failed && p.erased(w):
		if p.ledger.hole(w.pointer.Publication.Publisher, w.place()) > 0 && !p.searchedInVain(&w.search) {
			return false
		}
		p.ledger.note(wire.Taken{Publication: w.pointer.Publication}, p.reach(w.pointer.Publication, w.pointer.PublishedMS, new(w.place()), false))
		p.finishWaiting(w, false)
		return true
	case p.worthAnotherTry(w):
		w.failed = false
		return true
	case w.failed:
		if !p.searchedInVain(&w.search) {
			return false
		}
		p.giveUp()
		return true
	case w.envelope == nil:
		p.fetch(w)
		return false
	case w.pointer != nil && p.ledger.hole(w.pointer.Publication.Publisher, w.place()) > 0 && !p.searchedInVain(&w.search):
		return false
	}
	if !w.resolved { // so that what is over does not come as current
		w.resolved, w.fetching = true, true
		if p.history.Resolve(new(w.envelope.Label()), func() { w.fetching = false; p.t.MarkDue() }) {
			return false
		}
		w.fetching = false
	}
	p.open(w)
	return false
}

// putEarlierFirst moves up what belongs before the first of the backlog, but was stamped by a clock that was ahead.
func (p *Post) putEarlierFirst(first *waiting) bool {
	if first.pointer == nil || p.ledger.hole(first.pointer.Publication.Publisher, first.place()) == 0 {
		return false
	}
	b, id := &p.backlog, first.pointer.Publication
	i := slices.IndexFunc(b.queue, func(w *waiting) bool {
		return w.pointer != nil && w.pointer.Publication.Publisher == id.Publisher && w.pointer.Publication.Number < id.Number
	})
	if i < 0 {
		return false
	}
	earlier := b.queue[i]
	copy(b.queue[1:], b.queue[:i])
	b.queue[0], b.scanned = earlier, 0
	return true
}

// worthAnotherTry reports whether the peers in whose logs a document was found may be back.
// No round would tell, since those logs are not read again until it is settled.
func (p *Post) worthAnotherTry(w *waiting) bool {
	return w.failed && len(w.findings) > 0 && p.t.Now()-w.triedAt > 2*gapWait
}

// erased reports whether mail points to what its author has withdrawn, which is no loss.
func (p *Post) erased(w *waiting) bool {
	return w.pointer.Label != nil && p.history.State(w.pointer.Label) == wire.Erase
}

func (w *waiting) place() place { return place{w.pointer.Sequence, w.pointer.After} }

func (p *Post) fetch(w *waiting) {
	if w.envelope != nil || w.fetching || w.failed || p.done(w) {
		return
	}
	var shelf *ring.ID
	if w.pointer != nil {
		shelf = &w.pointer.Shelf
	}
	var sources []ring.ID
	for _, f := range w.findings {
		sources = append(sources, f.source)
	}
	findings := len(sources)
	if w.ender != nil {
		shelf, sources = &w.ender.Shelf, append(sources, w.ender.source)
	}
	w.fetching = true
	p.backlog.count(w, +1)
	p.history.Fetch(w.Brief, shelf, sources, func(kept *wire.Kept) {
		p.t.MarkDue()
		if w.fetching, w.triedAt = false, p.t.Now(); kept != nil {
			w.envelope, w.replaces = &kept.Envelope, kept.Replaces
			if i := slices.IndexFunc(kept.Absent, func(r wire.Recipient) bool { return r.Subscriber == p.t.ID() }); i >= 0 {
				w.pointer = cmp.Or(w.pointer, pointerTo(kept, kept.Absent[i]))
			}
			return
		}
		p.backlog.count(w, -1)
		// It is tried again if more was learnt of it meanwhile.
		if w.failed = len(w.findings) == findings && (shelf != nil || w.pointer == nil && w.ender == nil); w.failed && w.pointer != nil {
			p.searchedInVain(&w.search)
			if first := p.backlog.queue[0]; first.failed { // so that they make one gap
				first.search.until = max(first.search.until, w.search.until)
			}
		}
	})
}

func (p *Post) open(w *waiting) {
	b := &p.backlog
	how, again := match.Opening{Above: p.ledger.byTag[w.Tag].Newest}, p.ledger.hasTag(w.Tag)
	if w.pointer == nil {
		how.FoundMS = w.StampUS / 1000
	}
	b.opening = true
	p.matcher.Open(*w.envelope, how, func(opened match.Opened) {
		b.opening = false
		if p.t.MarkDue(); p.ledger.byTag[w.Tag].Newest != how.Above {
			return // it has come the other way meanwhile
		}
		if opened.Forged {
			b.count(w, -1)
			w.envelope, w.failed = nil, true
			for _, f := range w.findings { // and its log is read on all the same
				p.settleFinding(f, false)
			}
			w.findings = nil
			return
		}
		t := taking{Kept: wire.Kept{Envelope: *w.envelope, StampUS: w.StampUS, Replaces: w.replaces}, waited: true, found: len(w.findings) > 0, again: again}
		if w.pointer != nil {
			t.at = new(w.place())
		}
		p.take(t, opened)
		publisher := w.envelope.ID().Publisher
		p.finishWaiting(w, false)
		p.advanceStream(p.receiving.streams[publisher])
	})
}

// giveUp reports as one gap the first of the backlog and those that follow it
// from the same publisher, as far as none of them can be had.
func (p *Post) giveUp() {
	b := &p.backlog
	first := b.queue[0].pointer
	publisher := first.Publication.Publisher
	gap := wire.Gap{SinceMS: first.PublishedMS}
	var last wire.PublicationID
	for len(b.queue) > 0 {
		w := b.queue[0]
		if !w.failed || p.worthAnotherTry(w) || w.pointer == nil || w.pointer.Publication.Publisher != publisher ||
			p.ledger.has(w.pointer.Publication) || p.erased(w) || !p.searchedInVain(&w.search) {
			break
		}
		cursor := p.ledger.byPeer[publisher]
		if hole := p.ledger.passHole(publisher, w.place()); hole > 0 {
			gap.Missing, gap.SinceMS = gap.Missing+hole, min(gap.SinceMS, cursor.PublishedMS)
		}
		if last = w.pointer.Publication; !p.ledger.passed(last) {
			gap.Missing, gap.UntilMS = gap.Missing+1, w.pointer.PublishedMS
		}
		cursor.Overtook = true
		p.ledger.note(wire.Taken{Publication: last, Missed: true}, advanced(cursor, w.place(), w.pointer.PublishedMS))
		p.finishWaiting(w, true)
	}
	if gap.Missing > 0 {
		p.addToInbox(wire.InboxEntry{Publication: last, PublishedMS: gap.UntilMS, Gap: &gap}, nil, nil)
	}
}

// finishWaiting takes the first document off the backlog.
func (p *Post) finishWaiting(w *waiting, lost bool) {
	b := &p.backlog
	b.queue[0], b.queue, b.scanned = nil, b.queue[1:], max(b.scanned-1, 0)
	delete(b.byTag, w.Tag)
	if w.envelope != nil {
		b.count(w, -1)
	}
	if w.mail != nil {
		p.removeMail(w.mail)
	}
	for _, f := range w.findings {
		p.settleFinding(f, lost)
	}
}

func (p *Post) settleFinding(f *finding, lost bool) {
	f.lost = f.lost || lost
	if f.left--; f.left == 0 {
		p.history.Examined(f.source, !f.lost)
	}
}
