package history

import (
	"errors"
	"slices"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	maxSearches = 256
	// A page has at most so many hits, and ends once they have so many bytes.
	pageHits  = 64
	pageBytes = 8 << 20
)

// ErrTooManySearches refuses a search.
var ErrTooManySearches = errors.New("too many searches are open")

// SearchID names a call of Search or Catalogue.
type SearchID uint64

// Hits is the output that answers Search or More.
type Hits struct {
	Search SearchID
	Hits   []Hit
	Last   bool // the search has ended
	// Partial says, with the last page, that some documents could not be asked or had.
	Partial bool
}

// A Hit is a document that a search has found.
type Hit struct {
	Entry    wire.InboxEntry // Matched and OverBudget index the search's queries
	Document []byte
}

// A search merges, by time, the pages of all peers that may have hits.
type search struct {
	id      SearchID
	asked   wire.Search
	peers   []ring.ID
	sources []*source // that may have more
	seen    map[wire.Tag]bool
	ready   []wire.Kept // and not yet opened

	busy    bool
	page    Hits
	covered ring.Arcs
}

type source struct {
	id     ring.ID
	only   []wire.Tag
	briefs []wire.Brief
	after  *wire.Brief
	more   bool
}

type candidate struct {
	wire.Brief
	sources []ring.ID
}

// Search starts to look for documents, everywhere or only here. Hits follows, and again after each More.
func (h *History) Search(asked wire.Search, here bool) (SearchID, error) {
	if len(h.searches) >= maxSearches {
		return 0, ErrTooManySearches
	}
	s := &search{id: SearchID(h.t.NewNumber()), asked: asked, seen: map[wire.Tag]bool{}, busy: true}
	h.searches[s.id] = s
	begin := func(peers []ring.ID, _ bool) {
		s.peers = peers
		h.consult(peers, wire.Question{Search: &s.asked}, s.follow, func() { h.advanceSearch(s) })
	}
	h.whenInRing(func() {
		if here {
			begin([]ring.ID{h.t.ID()}, true)
		} else {
			h.roll(begin)
		}
	})
	return s.id, nil
}

func (s *search) follow(advice *wire.Reply) {
	for _, id := range advice.Peers {
		s.sources = append(s.sources, &source{id: id, more: true})
	}
	var only []wire.Tag
	for _, brief := range advice.Briefs {
		only = append(only, brief.Tag)
	}
	for _, id := range advice.Holders {
		s.sources = append(s.sources, &source{id: id, only: only, more: true})
	}
	s.covered = s.covered.Union(advice.Span)
}

// More asks for a search's next page.
func (h *History) More(id SearchID) {
	if s := h.searches[id]; s != nil && !s.busy {
		s.busy = true
		h.advanceSearch(s)
	}
}

// EndSearch gives a search up.
func (h *History) EndSearch(id SearchID) { delete(h.searches, id) }

func (h *History) advanceSearch(s *search) {
	s.sources = slices.DeleteFunc(s.sources, func(from *source) bool { return !from.more && len(from.briefs) == 0 })
	switch {
	case h.searches[s.id] != s:
	case len(s.ready) > 0:
		h.openHits(s, 0)
	case len(s.sources) == 0:
		h.EndSearch(s.id)
		s.page.Search, s.page.Last, s.page.Partial = s.id, true, s.page.Partial || h.partial(s.covered)
		h.t.Emit(s.page)
	default:
		if next := s.take(); len(next) > 0 {
			h.fetchHits(s, next, nil)
		} else {
			h.askSources(s)
		}
	}
}

// take returns the next hits before which no source can have another.
func (s *search) take() (next []candidate) {
	direction, size := directionOf(&s.asked), 0
	for len(next) < pageHits && size < batchBytes {
		var first *wire.Brief
		for _, from := range s.sources {
			if len(from.briefs) > 0 && (first == nil || direction*compareBriefs(from.briefs[0], *first) < 0) {
				first = &from.briefs[0]
			}
		}
		behind := func(from *source) bool {
			return from.more && len(from.briefs) == 0 && (from.after == nil || direction*compareBriefs(*from.after, *first) < 0)
		}
		if first == nil || slices.ContainsFunc(s.sources, behind) {
			break
		}
		c := candidate{Brief: *first}
		for _, from := range s.sources {
			if len(from.briefs) > 0 && from.briefs[0].Tag == c.Tag {
				from.briefs, c.sources = from.briefs[1:], append(c.sources, from.id)
			}
		}
		if !s.seen[c.Tag] {
			s.seen[c.Tag], next, size = true, append(next, c), size+int(c.Size)
		}
	}
	return next
}

func (h *History) askSources(s *search) {
	owing := 1
	replied := func() {
		if owing--; owing == 0 {
			h.advanceSearch(s)
		}
	}
	for _, from := range s.sources {
		if len(from.briefs) > 0 || !from.more {
			continue
		}
		owing++
		asked := s.asked
		asked.After, asked.Only = from.after, from.only
		h.ask(wire.Question{To: from.id, Search: &asked}, func(page *wire.Reply) {
			defer replied()
			if from.more = page != nil && page.More && page.Last != nil; page == nil {
				return
			}
			from.briefs, from.after = page.Briefs, page.Last
			if !page.More {
				s.covered = s.covered.Union(covered(page.Coverage, asked.SinceUS))
			}
		})
	}
	replied()
}

// fetchHits gets candidates in order, as many at once as one source has.
func (h *History) fetchHits(s *search, wanted []candidate, got []wire.Kept) {
	for ; len(wanted) > 0 && len(wanted[0].sources) == 0; wanted = wanted[1:] {
		s.page.Partial = true
	}
	if len(wanted) == 0 {
		h.traceHits(s, got)
		return
	}
	from := wanted[0].sources[0]
	var briefs []wire.Brief
	for _, c := range wanted {
		if slices.Contains(c.sources, from) {
			briefs = append(briefs, c.Brief)
		}
	}
	h.fetchFrom(from, briefs, func(m *wire.Fetched) {
		before := len(wanted)
		for _, kept := range m.Documents {
			tag := kept.Envelope.ID().Tag()
			if i := slices.IndexFunc(wanted, func(c candidate) bool { return c.Tag == tag }); i >= 0 {
				kept.StampUS = wanted[i].StampUS
				wanted, got = slices.Delete(wanted, i, i+1), append(got, kept)
			}
		}
		for i := range wanted {
			if len(wanted) == before { // else the rest did not fit
				wanted[i].sources = slices.DeleteFunc(wanted[i].sources, func(id ring.ID) bool { return id == from })
			}
		}
		h.fetchHits(s, wanted, got)
	})
}

// traceHits finds out which of some documents have been ended, since their holders may not have heard.
func (h *History) traceHits(s *search, documents []wire.Kept) {
	sorting.Stable(documents, func(a, b wire.Kept) int { return directionOf(&s.asked) * compareBriefs(a.Brief(), b.Brief()) })
	trace, peers := new(wire.Trace), []ring.ID(nil)
	for _, kept := range documents {
		label := kept.Envelope.Label()
		label.References = nil
		s.ready, trace.Labels = append(s.ready, kept), append(trace.Labels, label)
		if len(label.Keys) > 0 || h.ring.Rumours().EndedMS > 0 {
			peers = s.peers
		}
	}
	var asked []ring.ID
	h.consult(peers, wire.Question{Trace: trace}, func(advice *wire.Reply) {
		asked = slices.Concat(asked, advice.Peers, advice.Holders)
	}, func() {
		if peers != nil && !slices.Contains(asked, h.t.ID()) {
			asked = append(asked, h.t.ID())
		}
		h.askTraces(s, asked, trace)
	})
}

func (h *History) askTraces(s *search, peers []ring.ID, trace *wire.Trace) {
	silent := map[ring.ID]bool{}
	for _, id := range peers {
		silent[id] = true
	}
	var words []*ending
	h.askAll(peers, wire.Question{Trace: trace}, func(reply *wire.Reply) {
		delete(silent, reply.From)
		for _, e := range reply.Endings {
			news := func(l wire.Label) bool { return e.Label.Ends(&l) && h.State(&l) < e.Label.Effect }
			if e.Proof != nil {
				h.learn(reply.From, []wire.Ending{e})
			} else if slices.ContainsFunc(trace.Labels, news) && !slices.ContainsFunc(words, func(other *ending) bool { return other.Brief.Tag == e.Brief.Tag }) {
				words = append(words, &ending{Ending: e, source: reply.From})
			}
		}
	}, func() {
		// One that has gone is not waited for at each page.
		s.peers = slices.DeleteFunc(s.peers, func(id ring.ID) bool { return silent[id] })
		h.check(words, func() { h.advanceSearch(s) })
	})
}

// openHits checks and reads the documents that are ready, until they fill a page.
func (h *History) openHits(s *search, size int) {
	if len(s.ready) == 0 || size >= pageBytes {
		if len(s.page.Hits) == 0 {
			h.advanceSearch(s)
			return
		}
		h.t.Emit(Hits{Search: s.id, Hits: s.page.Hits})
		s.page.Hits, s.busy = nil, false
		return
	}
	next := s.ready[0]
	s.ready[0], s.ready = wire.Kept{}, s.ready[1:]
	queries := s.asked.Queries
	h.t.RunOwn(job.Job{Kind: job.Open, Envelope: next.Envelope, Queries: queries}, func(result job.Result) {
		state := h.State(new(next.Envelope.Label()))
		entry := wire.NewInboxEntry(&next.Envelope, state)
		entry.Size, entry.Reading, entry.Replaces = len(result.Document), result.Reading, next.Replaces
		for _, i := range result.Matched {
			entry.Matched, entry.Queries = append(entry.Matched, uint64(i)), append(entry.Queries, queries[i].Text)
		}
		s.page.Partial = s.page.Partial || result.Problem != nil || len(result.Matched) == 0 && len(result.OverBudget) > 0
		matches := len(result.Matched) > 0 || len(queries) == 0 && result.Document != nil
		if matches && h.t.Allows(&next.Envelope, false) && state != wire.Erase && (s.asked.All || wire.InForce(entry.State, entry.ExpiresMS, h.t.WallMS()) && entry.State == 0) {
			s.page.Hits, size = append(s.page.Hits, Hit{entry, result.Document}), size+entry.Size
		}
		if h.searches[s.id] == s {
			h.openHits(s, size)
		}
	})
}
