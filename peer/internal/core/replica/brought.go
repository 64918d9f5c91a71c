package replica

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A peer that returns gives what it has brought to each holder in turn, and may
// be gone again before it is through. Those that got some records then write
// them to the ring, or the holders of a key would differ for as long as they stay.

const (
	broughtTime = 2 * mesh.DropAfter
	maxBrought  = 4096
)

type broughtRecord struct {
	wire.Place
	by ring.ID
	at time.Duration
}

// holdFrom is hold for records that another peer has sent.
func (r *Replica) holdFrom(sender ring.ID, copies []wire.Record) {
	for i := range copies {
		if record := &copies[i]; len(r.brought) < maxBrought && !r.store.Has(record) {
			r.brought = append(r.brought, broughtRecord{wire.Place{Key: record.Key, ID: record.ID}, sender, r.t.Now()})
		}
	}
	r.hold(copies)
}

// holdCompared is holdFrom for a comparison. What a holder that vouches has answered without is also written to
// the ring, since its bringer may take seconds to start giving it out, and meanwhile the holders would differ.
func (r *Replica) holdCompared(sender ring.ID, m *wire.Compared, witnessed ring.Arcs) {
	var missed []wire.Place
	for i := range m.Records {
		if record := &m.Records[i]; witnessed.Contains(record.Key) && !m.Announce.Vouched.Contains(record.Key) && !r.store.Has(record) {
			missed = append(missed, record.Place())
		}
	}
	r.holdFrom(sender, m.Records)
	r.putHeldAgain(missed)
}

// finishBringing follows the end of a neighbour's session.
func (r *Replica) finishBringing(gone ring.ID) {
	var places []wire.Place
	r.brought = slices.DeleteFunc(r.brought, func(b broughtRecord) bool {
		if b.by == gone {
			places = append(places, b.Place)
		}
		return b.by == gone
	})
	r.putHeldAgain(places)
}

// putHeldAgain writes only what this holder has checked and taken.
func (r *Replica) putHeldAgain(places []wire.Place) {
	var copies []wire.Record
	for _, place := range places {
		if held := r.store.Get(place.Key, place.ID); held != nil && held.Kind != wire.PassingRecord { // those end with their subscriber
			copies = append(copies, held.Record)
		}
	}
	r.PutAgain(copies, func() {})
}

func (r *Replica) tickBrought() {
	r.brought = slices.DeleteFunc(r.brought, func(b broughtRecord) bool { return r.t.Now()-b.at > broughtTime })
}
