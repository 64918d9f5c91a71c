package match

import (
	"maps"
	"slices"
)

// A retired subscription is cancelled for publishers, and still counts for what
// they published before: that may wait in an outbox for weeks, and then as mail.
const (
	retiredDays = subscriptionDays + 9
	maxRetired  = 2 * maxSubscriptions // a whole set replaced by mistake, and then the mistake
)

// Retire is Unsubscribe, but what was published while the subscription was active still arrives.
func (m *Matcher) Retire(id SubscriptionID) bool {
	own := &m.own
	s := own.byID[id]
	if s == nil {
		return false
	}
	if len(own.retired) >= maxRetired {
		for _, oldest := range slices.Sorted(maps.Keys(own.retired))[:maxRetired/100] {
			m.forgetRetired(own.retired[oldest])
		}
	}
	own.retired[id] = s
	return m.Unsubscribe(id)
}

func (m *Matcher) forgetRetired(s *subscription) {
	delete(m.own.retired, s.ID)
	m.own.set.Remove(uint64(s.ID))
	m.store(s)
}
