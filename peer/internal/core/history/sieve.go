package history

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// pageTime is how long a page is worked on, so that its asker hears something before it gives up.
	pageTime = time.Second
	// So many summaries or documents go in one job.
	pruneBatch = 64
	siftBatch  = 64
)

// A sieve tries another peer's queries on documents here, so that only hits travel.
type sieve struct {
	h       *History
	queries []wire.Query
	entries []*entry
	until   time.Duration
	then    func(*sieve)

	done int
	hits []wire.Brief
	shut map[*volume]bool // by their summaries, for each that has been looked at
}

// sieve goes through entries in order, until it has a page of hits or its time is up.
func (h *History) sieve(entries []*entry, queries []wire.Query, then func(*sieve)) {
	s := &sieve{h: h, queries: queries, entries: entries, until: h.t.Now() + pageTime, then: then, shut: map[*volume]bool{}}
	if len(queries) > 0 {
		s.next()
		return
	}
	for ; s.done < min(len(entries), wire.MaxBatch); s.done++ {
		s.hits = append(s.hits, entries[s.done].brief())
	}
	then(s)
}

func (s *sieve) next() {
	if s.done == len(s.entries) || len(s.hits)+siftBatch > wire.MaxBatch || s.done > 0 && s.h.t.Now() > s.until {
		s.then(s)
		return
	}
	var batch []*entry
	end, size := s.done, 0
	for ; end < len(s.entries) && len(batch) < siftBatch; end++ {
		e := s.entries[end]
		v := s.h.log.volumes.of(e)
		shut, known := s.shut[v]
		if v != nil && !known || len(batch) > 0 && size+int(e.Size) > batchBytes {
			break
		}
		if !shut {
			batch, size = append(batch, e), size+int(e.Size)
		}
	}
	switch {
	case len(batch) > 0:
		s.sift(batch, end)
	case end < len(s.entries):
		s.done = end
		s.prune()
	default:
		s.done = end
		s.then(s)
	}
}

// prune looks at the summaries of the next volumes.
func (s *sieve) prune() {
	var next []*volume
	var keys []string
	for _, e := range s.entries[s.done:] {
		v := s.h.log.volumes.of(e)
		if _, known := s.shut[v]; v != nil && !known {
			if s.shut[v], next, keys = true, append(next, v), append(keys, v.summaryKey()); len(next) == pruneBatch {
				break
			}
		}
	}
	ends := make([]uint64, len(next))
	for i, v := range next {
		ends[i] = v.Last
	}
	s.h.t.Load(keys, func(summaries [][]byte) {
		s.h.t.Run(job.Job{Kind: job.Prune, Queries: s.queries, Summaries: summaries}, func(result job.Result) {
			for i, v := range next { // one that may still grow is not shut by what it was
				s.shut[v] = !slices.Contains(result.Matched, i) && v.Last == ends[i]
			}
			s.next()
		})
	})
}

func (s *sieve) sift(batch []*entry, end int) {
	s.h.examine(batch, job.Job{Kind: job.Sift, Queries: s.queries}, func(read []*entry, result job.Result) {
		for _, i := range result.Matched {
			s.hits = append(s.hits, read[i].brief())
		}
		s.done = end
		s.next()
	})
}

// examine runs a job on those of a batch of documents that can still be read.
func (h *History) examine(batch []*entry, j job.Job, then func(read []*entry, result job.Result)) {
	h.sifting.inTurn(func() {
		h.log.read(batch, func(documents []wire.Kept, read []*entry) {
			j.Documents = envelopes(documents)
			h.t.Run(j, func(result job.Result) {
				h.sifting.end()
				then(read, result)
			})
		})
	})
}

// sifting keeps all but a few batches on the disk until their turn.
type sifting struct {
	running int
	waiting []func()
}

const maxSifting = 4

func (s *sifting) inTurn(start func()) {
	if s.running == maxSifting {
		s.waiting = append(s.waiting, start)
		return
	}
	s.running++
	start()
}

func (s *sifting) end() {
	if s.running--; len(s.waiting) > 0 {
		next := s.waiting[0]
		s.waiting[0], s.waiting = nil, s.waiting[1:]
		s.inTurn(next)
	}
}

// sift answers a subscriber that is catching up.
func (h *History) sift(m *wire.Sift, reply *wire.Reply, send func()) {
	entries := h.log.find(m.Tags)
	h.sieve(entries, m.Queries, func(s *sieve) {
		if reply.Briefs, reply.Sifted = s.hits, len(m.Tags); s.done < len(entries) {
			reply.Sifted = slices.Index(m.Tags, entries[s.done].Tag)
		}
		for _, tag := range m.Tags[:reply.Sifted] {
			if h.log.byTag[tag] == nil { // it has gone, and so is not ruled out
				reply.Briefs = append(reply.Briefs, wire.Brief{Tag: tag})
			}
		}
		send()
	})
}

// scan gives a page of a search.
func (h *History) scan(m *wire.Search, page *wire.Reply, send func()) {
	nowMS, direction := h.t.WallMS(), directionOf(m)
	suits := func(e *entry) bool {
		switch {
		case !e.onDisk || e.StampUS < m.SinceUS || m.After != nil && direction*compareBriefs(e.brief(), *m.After) <= 0:
			return false
		case len(m.Only) > 0 && !slices.Contains(m.Only, e.Tag):
			return false
		case m.Tag != 0 || m.Key != 0:
			return e.Tag == m.Tag || slices.Contains(e.Label.Keys, m.Key)
		}
		return e.listed(nowMS) && (m.All || wire.InForce(e.Label.Effect, e.ExpiresMS, nowMS) && h.State(&e.Label) == 0)
	}
	entries := slices.DeleteFunc(slices.Clone(h.log.byTime()), func(e *entry) bool { return !suits(e) })
	if !m.OldestFirst {
		slices.Reverse(entries)
	}
	h.sieve(entries, m.Queries, func(s *sieve) {
		page.Briefs, page.Coverage = s.hits, new(h.coverage)
		if page.More = s.done < len(entries); page.More {
			page.Last = new(entries[s.done-1].brief())
		}
		send()
	})
}

func compareBriefs(a, b wire.Brief) int {
	return cmp.Or(cmp.Compare(a.StampUS, b.StampUS), cmp.Compare(a.Tag, b.Tag))
}

// directionOf returns the sign of compareBriefs for a later hit and an earlier one.
func directionOf(m *wire.Search) int {
	if m.OldestFirst {
		return 1
	}
	return -1
}
