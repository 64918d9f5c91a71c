package replica

import (
	"iter"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	recordPrefix = turn.StatePrefix + "record/" // + key + id: wire.Record

	// handOnDelay lets a ring settle before records are moved.
	handOnDelay = 5 * time.Second
)

// handing is the moving of records that lie outside the claim.
type handing struct {
	at       time.Duration // 0 if there is nothing to hand on
	underWay bool
	// inherited is set while records from an earlier run or another ring may be the
	// only copies. One holder's word that it has them is then not enough.
	inherited bool
	parted    bool // it may have been in another ring since it last vouched
}

// At returns the records held at a key.
func (r *Replica) At(key ring.ID) []*records.Held { return r.store.At(key) }

// Get returns one record, or nil.
func (r *Replica) Get(key, id ring.ID) *records.Held { return r.store.Get(key, id) }

// All yields every record that is held, in order. Nothing may change meanwhile.
func (r *Replica) All() iter.Seq[*records.Held] { return r.store.In(ring.Whole()) }

// Held returns the number of records, and their bytes.
func (r *Replica) Held() (count, bytes int) { return r.store.Len(), r.store.Size() }

// Inheriting reports whether records from an earlier run or another ring have yet to reach their holders.
func (r *Replica) Inheriting() bool { return r.handing.inherited && !r.hosted() }

func storeKey(record *wire.Record) string {
	return recordPrefix + record.Key.String() + record.ID.String()
}

// hold merges records into the store. They are on disk by AfterWrite.
func (r *Replica) hold(copies []wire.Record) {
	for _, record := range copies {
		if r.t.Expired(record.Expires) || r.store.Has(&record) || !r.withinQuota(&record, r.room.forCopies()) || !r.genuine(&record) {
			continue
		}
		old, held := r.store.Get(record.Key, record.ID), r.store.Merge(record)
		if held == nil {
			continue
		}
		r.t.Save(storeKey(&record), wire.Marshal(&held.Record))
		if !r.vouching.claim.Contains(record.Key) {
			r.handOnSoon()
		}
		r.refund(old)
		r.charge(held)
		r.unwatch(old)
		r.watch(held)
		r.passToKeepers(held)
		r.t.Raise(Changed{old, held})
	}
}

// Discard drops this holder's copy of a record, and leaves no tombstone.
func (r *Replica) Discard(held *records.Held) {
	r.store.Delete(held.Key, held.ID)
	r.t.Erase(storeKey(&held.Record))
	r.refund(held)
	r.unwatch(held)
	r.t.Raise(Changed{Old: held})
}

func (r *Replica) heldIn(arcs ring.Arcs) (copies []wire.Record) {
	for held := range r.store.In(arcs) {
		copies = append(copies, held.Record)
	}
	return copies
}

// Daily drops the records that have expired.
func (r *Replica) Daily() {
	for _, held := range slices.Collect(r.All()) {
		if r.t.Expired(held.Expires) {
			r.Discard(held)
		}
	}
}

func (r *Replica) handOnSoon() {
	if r.handing.at == 0 && !r.keeper {
		r.handing.at = r.t.Now() + handOnDelay
	}
}

// handOn writes the records outside this peer's claim to their holders, and
// only then drops them. After a restart or a split they may be the last copies.
func (r *Replica) handOn() {
	h := &r.handing
	if h.underWay || !r.overlay.InRing() {
		return
	}
	h.at, h.underWay = 0, true
	outside := r.vouching.claim.Complement()
	strays := slices.Collect(r.store.In(outside))
	thorough := h.inherited || h.parted
	drop := func() {
		h.underWay, h.inherited = false, h.inherited && !thorough
		r.t.MarkDue()
		for _, held := range strays {
			if !r.keeper && !r.vouching.claim.Contains(held.Key) && r.store.Get(held.Key, held.ID) == held {
				r.Discard(held)
			}
		}
	}
	r.Sift(r.heldIn(outside), func(rest []wire.Record) { r.queuePuts(rest, wire.Write{Brief: !thorough}, drop) })
}
