package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// A holder takes no new write past these, and no copy past twice these.
	maxHeldBytes   = 512 << 20
	maxHeldRecords = 2_000_000
	// handOnDelay lets a ring settle before records are moved.
	handOnDelay = 5 * time.Second
)

// holdState is the records that this peer holds for others.
type holdState struct {
	store   records.Store
	queries *job.QuerySet // of all subscriptions in the store; nil when stale
	owners  []ring.ID     // the subscriber of each of those

	handOnAt time.Duration // 0 if there is nothing to hand on
	handing  bool
	// inherited is set while records from an earlier run may be the only copies.
	inherited bool
}

func (c *Core) roomToHold(factor int) bool {
	return c.holding.store.Size() < factor*maxHeldBytes && c.holding.store.Len() < factor*maxHeldRecords
}

// hold merges records into the store. They are on disk by afterWrite.
func (c *Core) hold(copies []wire.Record) {
	for _, r := range copies {
		if r.Expires <= c.today() {
			continue
		}
		old, held := c.holding.store.Get(r.Key, r.ID), c.holding.store.Merge(r)
		if held == nil {
			continue
		}
		c.save(recordKey(&r), wire.Marshal(&held.Record))
		if wasSubscription := old != nil && old.Subscription != nil; wasSubscription != (held.Subscription != nil) {
			c.holding.queries = nil
		}
		if !c.vouching.claim.Contains(r.Key) && !c.config.Keeper {
			c.handOnSoon()
		}
		c.meetOwnerOf(held)
		c.passToKeepers(held)
		if r.Key == c.id {
			c.collectMail(held)
		}
	}
}

func (c *Core) discard(held *records.Held) {
	c.holding.store.Delete(held.Key, held.ID)
	c.erase(recordKey(&held.Record))
	if held.Subscription != nil {
		c.holding.queries = nil
	}
}

func (c *Core) heldIn(arcs ring.Arcs) (copies []wire.Record) {
	for held := range c.holding.store.In(arcs) {
		copies = append(copies, held.Record)
	}
	return copies
}

func (c *Core) handOnSoon() {
	if c.holding.handOnAt == 0 {
		c.holding.handOnAt = c.now + handOnDelay
	}
}

func (c *Core) discardExpired() {
	for _, held := range slices.Collect(c.holding.store.In(ring.Whole())) {
		if held.Expires <= c.today() {
			c.discard(held)
		}
	}
}

func (c *Core) tickHolding() {
	if at := c.holding.handOnAt; at != 0 && c.now >= at {
		c.handOn()
	}
}

// handOn writes the records outside this peer's claim to their holders, and
// only then drops them. After a restart or a split they may be the last copies.
func (c *Core) handOn() {
	h := &c.holding
	if h.handing || !c.inRing() {
		return
	}
	h.handOnAt, h.handing = 0, true
	outside := c.vouching.claim.Complement()
	strays := slices.Collect(h.store.In(outside))
	put := c.putBriefly
	if h.inherited {
		put = c.put
	}
	put(c.heldIn(outside), func() {
		h.handing, h.inherited = false, false
		c.stir()
		for _, held := range strays {
			if !c.config.Keeper && !c.vouching.claim.Contains(held.Key) && h.store.Get(held.Key, held.ID) == held {
				c.discard(held)
			}
		}
	})
}
