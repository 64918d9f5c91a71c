package match

import (
	"encoding/binary"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
)

// heldQueries is the subscriptions that this peer holds for others. A nil one ignores changes.
type heldQueries struct {
	set     *job.Set
	records map[uint64]int // a subscription has one for each trigger
}

func subscriptionOf(held *records.Held) uint64 { return binary.BigEndian.Uint64(held.ID[:]) }

func (h *heldQueries) add(held *records.Held) {
	if h == nil {
		return
	}
	id := subscriptionOf(held)
	if h.records[id]++; h.records[id] == 1 {
		h.set.Add(id, held.Subscription.Subscriber, held.Subscription.Query)
	}
}

func (h *heldQueries) remove(held *records.Held) {
	if h == nil {
		return
	}
	id := subscriptionOf(held)
	if h.records[id]--; h.records[id] == 0 {
		delete(h.records, id)
		h.set.Remove(id)
	}
}

// heldSnapshot reads the store only the first time.
func (m *Matcher) heldSnapshot() *job.QuerySet {
	if m.held == nil {
		m.held = &heldQueries{set: job.NewSet(heldSet), records: map[uint64]int{}}
		for held := range m.records.All() {
			if held.Subscription != nil {
				m.held.add(held)
			}
		}
	}
	return m.held.set.Snapshot()
}
