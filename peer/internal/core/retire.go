package core

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

// A retired subscription is cancelled for publishers, and still counts for what
// they published before: that may wait in an outbox for weeks, and then as mail.
const (
	retiredDays = subscriptionDays + mailKeptDays
	maxRetired  = 2 * maxSubscriptions // a whole set replaced by mistake, and then the mistake
)

// Retire is Unsubscribe, but what was published while the subscription was active still arrives.
func (c *Core) Retire(id SubscriptionID) bool {
	state := &c.subscribed
	s := state.byID[id]
	if s == nil {
		return false
	}
	if len(state.retired) >= maxRetired {
		for _, oldest := range slices.Sorted(maps.Keys(state.retired))[:maxRetired/100] {
			c.forgetRetired(state.retired[oldest])
		}
	}
	state.retired[id] = s
	return c.Unsubscribe(id)
}

// nameQueries writes into an entry the subscriptions that still want its document.
func (c *Core) nameQueries(entry *wire.InboxEntry, set *job.QuerySet, result job.Result) {
	state, named := &c.subscribed, map[string]bool{}
	active := func(i int) bool { return state.byID[SubscriptionID(set.Queries[i].ID)] != nil }
	// What no active query wants was sent for a retired one, whatever the two clocks say.
	forRetired := !slices.ContainsFunc(result.Matched, active)
	wanted := func(indexes []int) (ids []uint64) {
		for _, i := range indexes {
			q := set.Queries[i]
			s := state.retired[SubscriptionID(q.ID)]
			inTime := s != nil && (forRetired || !s.ended || entry.PublishedMS <= s.endedMS)
			if active(i) || inTime && !named[q.Query.Text] {
				ids, entry.Queries = append(ids, q.ID), append(entry.Queries, q.Query.Text)
				named[q.Query.Text] = true
			}
		}
		return ids
	}
	entry.Matched = wanted(result.Matched)
	entry.OverBudget = wanted(result.OverBudget)
}

func (c *Core) forgetRetired(s *subscription) {
	delete(c.subscribed.retired, s.ID)
	c.subscribed.queries = nil
	c.storeSubscription(s)
}

func (c *Core) forgetOldRetired() {
	for _, s := range c.subscribed.retired {
		if s.ended && c.wallMS-s.endedMS > retiredDays*dayMS {
			c.forgetRetired(s)
		}
	}
}
