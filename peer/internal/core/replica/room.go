package replica

import (
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/wire"
)

const (
	usualQuota = 256 << 20
	// leastCost is about what the smallest record takes in memory.
	leastCost = 256
)

// A room is what a holder's records cost, in bytes. It has space for two members' quotas. One
// member cannot fill it, though it can also use the quota for what nobody has signed, and send mail.
type room struct {
	quota, total int
	byPayer      map[[32]byte]int
}

func costOf(record *wire.Record) int { return max(record.Size(), leastCost) }

func (m *room) takesWrites() bool { return m.total-m.byPayer[[32]byte{}] < 2*m.quota }

// Copies have more, since another holder may have acknowledged them.
func (m *room) takesCopies() bool { return m.total < 4*m.quota }
func (m *room) forCopies() int    { return m.quota + m.quota/4 }

// withinQuota leaves mail to its own limit, and lets a member delete or renew what it has.
func (r *Replica) withinQuota(record *wire.Record, quota int) bool {
	old := r.store.Get(record.Key, record.ID)
	kept := old != nil && (record.Kind == wire.Tombstone || record.Rank() <= old.Rank())
	return kept || record.Kind == wire.PointerRecord || r.room.byPayer[r.notary.Payer(record)] < quota
}

func (r *Replica) charge(held *records.Held) {
	if held != nil {
		held.Payer = r.notary.Payer(&held.Record)
		r.room.add(held, +1)
	}
}

func (r *Replica) refund(held *records.Held) {
	if held != nil {
		r.room.add(held, -1)
	}
}

func (m *room) add(held *records.Held, sign int) {
	cost := sign * costOf(&held.Record)
	if m.total += cost; held.Kind == wire.PointerRecord {
		return
	}
	if m.byPayer[held.Payer] += cost; m.byPayer[held.Payer] == 0 {
		delete(m.byPayer, held.Payer)
	}
}
