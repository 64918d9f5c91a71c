package replica

import (
	"maps"
	"slices"
	"sort"
	"time"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// fewRecords cost about as much to send as to ask about. A batch that differs is cut into as many parts.
	fewRecords = 8
	// A sieve has at most checkWindow batches out. It asks holders checkTries times, and one peer as often as a shipment would.
	checkWindow = 64
	checkTries  = 2
	// catchUpWait is how long a sieve waits for a comparison.
	catchUpWait = 3 * time.Second
	maxSieves   = 256
)

// A sieve sorts out the records that others have already, where this peer holds
// them too: if the two stores are the same from the first record of a batch to
// its last, none of the batch need be sent. In doubt, a record is left in.
type sieve struct {
	to      *ring.ID // nil for the records' holders
	startBy time.Duration
	waiting [][]wire.Record // each in order
	asked   []*batch
	rest    []wire.Record
	silence bool // it has given up
	then    func(rest []wire.Record, silence bool)
}

type batch struct {
	records []wire.Record
	check   *wire.Check
	retry   turn.Retry
}

// Sift calls then with the records that still need a Put. All holders have the
// others on disk. It reorders the copies.
func (r *Replica) Sift(copies []wire.Record, then func(rest []wire.Record)) {
	r.sift(nil, r.vouching.claim, copies, func(rest []wire.Record, _ bool) { then(rest) })
}

// sift expects the two stores to differ on one side of the arcs' ends, and so asks about no stretch across them.
func (r *Replica) sift(to *ring.ID, arcs ring.Arcs, copies []wire.Record, then func(rest []wire.Record, silence bool)) {
	if len(copies) <= fewRecords || len(r.sieves) >= maxSieves {
		then(copies, false)
		return
	}
	s := &sieve{to: to, startBy: r.t.Now() + catchUpWait, then: then}
	sorting.Stable(copies, func(a, b wire.Record) int { return a.Place().Compare(b.Place()) })
	copies = slices.CompactFunc(copies, func(a, b wire.Record) bool {
		return a.Place() == b.Place() && a.Kind == b.Kind && a.Expires == b.Expires
	})
	if copies = r.keepHeld(s, copies); len(copies) <= fewRecords {
		then(append(s.rest, copies...), false)
		return
	}
	s.waiting, r.sieves = cutAtEnds(copies, arcs), append(r.sieves, s)
	r.t.MarkDue()
}

func cutAtEnds(sorted []wire.Record, arcs ring.Arcs) (parts [][]wire.Record) {
	for _, arc := range arcs {
		first := sort.Search(len(sorted), func(i int) bool { return sorted[i].Key.Compare(arc.First) >= 0 })
		end := max(first, sort.Search(len(sorted), func(i int) bool { return sorted[i].Key.Compare(arc.Last) > 0 }))
		parts, sorted = append(parts, sorted[:first], sorted[first:end]), sorted[end:]
	}
	return append(parts, sorted)
}

// keepHeld returns the records that this peer's store can speak for, and leaves the others in the sieve.
func (r *Replica) keepHeld(s *sieve, copies []wire.Record) []wire.Record {
	return slices.DeleteFunc(copies, func(record wire.Record) bool {
		held := r.store.Has(&record)
		if !held {
			s.rest = append(s.rest, record)
		}
		return !held
	})
}

// tooEarly reports whether a comparison is under way that will leave fewer differences.
func (r *Replica) tooEarly(s *sieve) bool {
	if s.to != nil {
		return r.t.Now() < r.fetching[*s.to]
	}
	return r.t.Now() < s.startBy && len(r.Vouched()) == 0
}

// noteFetching takes a round of a neighbour's comparison, and whether it has more to fetch.
func (r *Replica) noteFetching(peer ring.ID, more bool) {
	if delete(r.fetching, peer); more {
		r.fetching[peer] = r.t.Now() + catchUpWait
	}
	r.t.MarkDue()
}

func (r *Replica) advanceSieves() {
	for _, s := range slices.Clone(r.sieves) {
		if r.tooEarly(s) {
			continue
		}
		for len(s.waiting) > 0 && len(s.asked) < checkWindow {
			last := len(s.waiting) - 1
			r.askAbout(s, r.keepHeld(s, s.waiting[last]))
			s.waiting = s.waiting[:last]
		}
		if len(s.asked) == 0 {
			r.sieves = slices.DeleteFunc(r.sieves, func(other *sieve) bool { return other == s })
			s.then(s.rest, s.silence)
		}
	}
}

func (r *Replica) askAbout(s *sieve, copies []wire.Record) {
	if len(copies) <= fewRecords {
		s.rest = append(s.rest, copies...)
		return
	}
	summary := r.store.Summarise(wire.Stretch{First: copies[0].Place(), Last: copies[len(copies)-1].Place()})
	b := &batch{records: copies, check: &wire.Check{From: r.t.ID(), To: s.to, Ticket: r.t.NewNumber(), Summary: summary}}
	s.asked = append(s.asked, b)
	r.sendCheck(b)
}

func (r *Replica) sendCheck(b *batch) {
	if b.retry.Start(r.t.Now(), 0); b.check.To == nil {
		r.Ask(b.check)
	} else {
		r.overlay.Send(*b.check.To, b.check)
	}
}

// OnChecked takes the answer to a Check.
func (r *Replica) OnChecked(m *wire.Checked) {
	for _, s := range r.sieves {
		i := slices.IndexFunc(s.asked, func(b *batch) bool { return b.check.Ticket == m.Ticket })
		if i < 0 {
			continue
		}
		switch copies := s.asked[i].records; {
		case m.Same:
		case len(m.Vouched) > 0:
			s.waiting = append(s.waiting, cutAtEnds(copies, m.Vouched)...)
		case int(m.Count) < len(copies)/2: // a closer look would save little
			s.rest = append(s.rest, copies...)
		default:
			s.waiting = slices.AppendSeq(s.waiting, slices.Chunk(copies, len(copies)/fewRecords+1))
		}
		s.asked = slices.Delete(s.asked, i, i+1)
		r.t.MarkDue()
		return
	}
	r.countVote(m)
}

func (r *Replica) tickSieves() {
	maps.DeleteFunc(r.fetching, func(_ ring.ID, until time.Duration) bool { return r.t.Now() >= until })
	for _, s := range r.sieves {
		for _, b := range s.asked {
			if !b.retry.Expired(r.t.Now()) {
				continue
			}
			if b.retry.Failures >= shipmentTries || s.to == nil && b.retry.Failures >= checkTries {
				s.giveUp()
				break
			}
			r.sendCheck(b)
		}
		r.t.MarkDue()
	}
}

func (s *sieve) giveUp() {
	for _, b := range s.asked {
		s.waiting = append(s.waiting, b.records)
	}
	s.rest, s.waiting, s.asked, s.silence = append(s.rest, slices.Concat(s.waiting...)...), nil, nil, true
}
