package sim

import (
	"slices"

	"example.com/pathcast/peer/internal/core"
)

// An account is what the checker knows of one peer as a subscriber.
type account struct {
	subscriptions []*subscription
	byID          map[core.SubscriptionID]*subscription
	sequences     map[*node]*sequence // by publisher
	inbox         []*debt             // in order of arrival; nil stands for a gap
}

type subscription struct {
	id    core.SubscriptionID
	query int
	made  moment
	// leapt is how far its peer's clock jumped ahead before it was confirmed. To the peer that was a sleep.
	leapt millis
	// When it was first confirmed, when the user cancelled it, and when that was done.
	confirmed, cancelling, cancelled millis

	transitions, own []*record
}

func (s *subscription) wanted() bool { return s.cancelling == never }

func (s *subscription) records() []*record { return slices.Concat(s.transitions, s.own) }

// wanted returns the subscriptions that the user has not cancelled.
func (a *account) wanted() []*subscription {
	return slices.DeleteFunc(slices.Clone(a.subscriptions), func(s *subscription) bool { return !s.wanted() })
}

// unanswered counts the subscriptions that wait to be confirmed.
func (a *account) unanswered() (count int) {
	for _, s := range a.subscriptions {
		if s.confirmed == never && s.wanted() {
			count++
		}
	}
	return count
}

func (c *checker) subscribed(n *node, id core.SubscriptionID, query int) {
	a := &n.account
	if s := a.byID[id]; s != nil && s.wanted() {
		return // an equal query
	}
	s := &subscription{id: id, query: query, made: c.world.moment(), confirmed: never, cancelling: never, cancelled: never}
	shared, own := recordsOf(n.id, id, c.oracle.ways[query])
	for _, name := range shared {
		s.transitions = append(s.transitions, c.records.named(name))
	}
	for _, name := range own {
		r := c.records.named(name)
		if s.own = append(s.own, r); n.passing {
			r.passer = n
		}
	}
	a.subscriptions = append(a.subscriptions, s)
	a.byID[id] = s
	c.world.logf("%v makes subscription %d: %s", n, id, c.oracle.queries[query].Text)
}

func (c *checker) confirmed(n *node, id core.SubscriptionID) {
	c.world.logf("%v has subscription %d confirmed", n, id)
	s := n.account.byID[id]
	if s == nil || s.confirmed != never {
		return
	}
	s.confirmed = c.world.now
	if s.wanted() && !n.disk.hasSubscription(s) {
		c.violate("%v confirmed subscription %d, which is not on its disk", n, id)
	}
	for _, r := range s.records() {
		c.acknowledged(n, "confirmed a subscription", r, s.made.lasting(subscriptionDays), s.made.at)
	}
}

func (c *checker) cancelled(n *node, id core.SubscriptionID) {
	s := n.account.byID[id]
	if s == nil || s.cancelled != never {
		return
	}
	s.cancelled = c.world.now
	for _, r := range s.own {
		c.acknowledged(n, "ended a subscription", r, version{expires: s.made.lasting(subscriptionDays).expires, tombstone: true}, s.cancelling)
	}
}

func (c *checker) squareSubscriptions(n *node) {
	for _, s := range n.account.subscriptions {
		if n.account.byID[s.id] != s {
			continue
		}
		switch stored := n.disk.hasSubscription(s); {
		case stored && s.cancelled != never:
			c.violate("%v has subscription %d again, which was cancelled", n, s.id)
		case stored && !s.wanted():
			n.process.input().Unsubscribe(s.id) // as its user would, seeing it again
		case !stored && s.wanted() && s.confirmed != never:
			c.violate("%v lost subscription %d, which was confirmed", n, s.id)
		case !stored && s.wanted():
			s.cancelling = c.world.now
		}
	}
}
