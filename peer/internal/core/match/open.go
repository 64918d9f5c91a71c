package match

import (
	"cmp"
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

// Opened is what this peer's own queries make of a document that was sent to it.
type Opened struct {
	Forged     bool // its signature is wrong
	Unreadable bool // its publisher could read it, and this peer cannot
	Document   []byte
	// The subscriptions that want it, those that could not be decided, and the texts of both.
	Matched, OverBudget []uint64
	Queries             []string
}

// Open checks a document's signature, and runs this peer's queries on it. A
// document that was found in history, and not sent, counts only for the
// subscriptions of the time of its matching, which is otherwise given as 0.
func (m *Matcher) Open(envelope wire.Envelope, foundMS int64, then func(Opened)) {
	set := m.ownQueries()
	m.t.Run(job.Job{Kind: job.Open, Envelope: envelope, Set: set}, func(result job.Result) {
		opened := Opened{Forged: result.Forged, Unreadable: result.Problem != nil, Document: result.Document}
		named := map[string]bool{}
		active := func(i int) bool { return m.own.byID[SubscriptionID(set.Queries[i].ID)] != nil }
		// What no active query wants was sent for a retired one, whatever the two clocks say.
		forRetired := !slices.ContainsFunc(result.Matched, active)
		wanted := func(indexes []int) (ids []uint64) {
			for _, i := range indexes {
				q := set.Queries[i]
				if s := cmp.Or(m.own.byID[SubscriptionID(q.ID)], m.own.retired[SubscriptionID(q.ID)]); foundMS != 0 && s != nil &&
					(foundMS < s.sinceMS || s.ended && foundMS > s.endedMS) {
					continue
				}
				s := m.own.retired[SubscriptionID(q.ID)]
				inTime := s != nil && (forRetired || !s.ended || envelope.PublishedMS <= s.endedMS)
				if active(i) || inTime && !named[q.Query.Text] {
					ids, opened.Queries = append(ids, q.ID), append(opened.Queries, q.Query.Text)
					named[q.Query.Text] = true
				}
			}
			return ids
		}
		opened.Matched = wanted(result.Matched)
		opened.OverBudget = wanted(result.OverBudget)
		then(opened)
	})
}

func (m *Matcher) ownQueries() *job.QuerySet {
	own := &m.own
	if own.set == nil {
		own.set = &job.QuerySet{Name: ownSet, Version: m.t.NewNumber()}
		for _, s := range m.Subscriptions() {
			own.set.Queries = append(own.set.Queries, job.SetQuery{ID: uint64(s.ID), Query: s.Query})
		}
		for _, id := range slices.Sorted(maps.Keys(own.retired)) {
			own.set.Queries = append(own.set.Queries, job.SetQuery{ID: uint64(id), Query: own.retired[id].Query})
		}
	}
	return own.set
}
