package match

import (
	"cmp"
	"slices"

	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

// Opened is what this peer's own queries make of a document that was sent to it.
type Opened struct {
	Forged     bool // its signature is wrong, or its author may not publish it
	Unreadable bool // its publisher could read it, and this peer cannot
	Document   []byte
	// The subscriptions that want it, those that could not be decided, and the texts of both.
	Matched, OverBudget []uint64
	Queries             []string
	Reading             *reading.Reading
	Newest              uint64 // no subscription above this was tried
}

// Opening says which subscriptions count for a document. The zero value is for one that was sent to this peer.
type Opening struct {
	FoundMS   int64  // it was found in history, and counts for those of this time
	Firsthand bool   // it has come on its publisher's own link
	Above     uint64 // it has been tried on those up to this one
}

// Open checks a document's signature, and runs this peer's queries on it.
func (m *Matcher) Open(envelope wire.Envelope, how Opening, then func(Opened)) {
	set, newest, foundMS := m.own.set.Snapshot(), m.own.newest, how.FoundMS
	m.t.RunOwn(job.Job{Kind: job.Open, Envelope: envelope, Set: set, Firsthand: how.Firsthand}, func(result job.Result) {
		opened := Opened{Forged: result.Forged || !m.t.Allows(&envelope, false) || envelope.Facts.Key == wire.ProfileKey, Unreadable: result.Problem != nil, Document: result.Document, Reading: result.Reading, Newest: newest}
		named := map[string]bool{}
		active := func(i int) bool { return m.own.byID[SubscriptionID(set.Changes[i].ID)] != nil }
		// What no active query wants was sent for a retired one, whatever the two clocks say.
		forRetired := !slices.ContainsFunc(result.Matched, active)
		wanted := func(indexes []int) (ids []uint64) {
			retired := slices.DeleteFunc(slices.Clone(indexes), active)
			for _, i := range append(slices.DeleteFunc(indexes, func(i int) bool { return !active(i) }), retired...) {
				q := set.Changes[i]
				if s := cmp.Or(m.own.byID[SubscriptionID(q.ID)], m.own.retired[SubscriptionID(q.ID)]); q.ID <= how.Above || foundMS != 0 && s != nil &&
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

// Inherit adds to those that want a document the subscriptions that got one which it ends.
func (m *Matcher) Inherit(opened *Opened, subscriptions []uint64) {
	for _, id := range subscriptions {
		s := cmp.Or(m.own.byID[SubscriptionID(id)], m.own.retired[SubscriptionID(id)])
		if s != nil && !slices.Contains(opened.Matched, id) && !slices.Contains(opened.OverBudget, id) {
			opened.Queries = slices.Insert(opened.Queries, len(opened.Matched), s.Query.Text)
			opened.Matched = append(opened.Matched, id)
		}
	}
}
