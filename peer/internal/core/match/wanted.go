package match

import (
	"cmp"
	"math"
	"slices"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

// maxWantedBytes is the size of queries past which it is better that the documents move.
const maxWantedBytes = 32 << 10

// Wanted is what this peer looks for in history. A change is a new pointer.
type Wanted struct {
	Queries []wire.Query // none if there are too many to send
	Size    int          // of those
	SinceMS int64        // the earliest time that any asks for

	set       *job.QuerySet
	backdated []*subscription // newest first, each reaching further back than the one before
}

// NewestBackdated returns the id of the newest subscription that asked for the past, or 0.
func (w *Wanted) NewestBackdated() uint64 {
	if len(w.backdated) == 0 {
		return 0
	}
	return uint64(w.backdated[0].ID)
}

// Reopens reports whether a subscription asks for a document that was opened before it was made.
func (w *Wanted) Reopens(newestTried uint64, stampMS int64) bool {
	return slices.ContainsFunc(w.backdated, func(s *subscription) bool { return uint64(s.ID) > newestTried && s.sinceMS <= stampMS })
}

// Wanted returns nil if this peer has no subscription, active or retired.
func (m *Matcher) Wanted() *Wanted {
	own := &m.own
	if len(own.byID)+len(own.retired) == 0 {
		return nil
	}
	if set := own.set.Snapshot(); own.wanted == nil || own.wanted.set != set {
		w, size := &Wanted{SinceMS: math.MaxInt64, set: set}, 0
		for _, q := range set.Queries() {
			w.SinceMS = min(w.SinceMS, cmp.Or(own.byID[SubscriptionID(q.ID)], own.retired[SubscriptionID(q.ID)]).sinceMS)
			if size += q.Query.Size(); size <= maxWantedBytes {
				w.Queries = append(w.Queries, q.Query)
			} else {
				w.Queries = nil
			}
		}
		for _, s := range slices.Backward(own.all) {
			if s.backdated && !s.cancelled && (len(w.backdated) == 0 || s.sinceMS < w.backdated[len(w.backdated)-1].sinceMS) {
				w.backdated = append(w.backdated, s)
			}
		}
		w.Size, own.wanted = size, w
	}
	return own.wanted
}

// correctTimes follows word from the server. What was subscribed
// before that has the time of a clock that may have been wrong.
func (m *Matcher) correctTimes() {
	first := !m.own.timesRight
	m.own.timesRight = true
	for _, s := range m.own.all {
		sinceMS := min(s.sinceMS, m.t.WallMS())
		if s.madeAt != nil && first {
			sinceMS = m.t.WallMS() - (m.t.Now() - *s.madeAt).Milliseconds()
		}
		if sinceMS != s.sinceMS {
			s.sinceMS, m.own.wanted = sinceMS, nil
			m.store(s)
		}
	}
}
