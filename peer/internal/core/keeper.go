package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// A keeper announces itself this often, and is forgotten after keeperTime.
	keeperInterval = time.Minute
	keeperTime     = 3 * keeperInterval
	maxKeepers     = 16
	// maxKeeperBacklog bounds the changes that wait for a slow keeper. Past it, all is sent anew.
	maxKeeperBacklog = 65536
)

// A keeper is a peer that wants every record. Each peer sends it those that it is nearest to.
type keeper struct {
	id       ring.ID
	run      uint64
	heardAt  time.Duration
	covered  ring.Arcs // it has these keys, but for the backlog
	backlog  []wire.Record
	shipping bool
}

type keeperState struct {
	keepers []*keeper
	// If this peer is one:
	run          uint64
	nextAnnounce time.Duration
}

func (c *Core) noteKeepers(notices []wire.KeeperNotice) {
	s := &c.keeping
	for _, notice := range notices {
		heardAt := c.now - time.Duration(notice.AgeSeconds)*time.Second
		i := slices.IndexFunc(s.keepers, func(k *keeper) bool { return k.id == notice.Keeper })
		switch {
		case notice.Keeper == c.id:
		case i < 0 && len(s.keepers) < maxKeepers:
			s.keepers = append(s.keepers, &keeper{id: notice.Keeper, run: notice.Run, heardAt: heardAt})
		case i < 0:
		case notice.Run > s.keepers[i].run:
			s.keepers[i] = &keeper{id: notice.Keeper, run: notice.Run, heardAt: heardAt}
		case notice.Run == s.keepers[i].run:
			s.keepers[i].heardAt = max(s.keepers[i].heardAt, heardAt)
		}
		c.stir()
	}
}

// keeperNotices tells a newcomer of the keepers without waiting for their next announcement.
func (c *Core) keeperNotices() (notices []wire.KeeperNotice) {
	if c.keeping.run != 0 {
		notices = append(notices, wire.KeeperNotice{Keeper: c.id, Run: c.keeping.run})
	}
	for _, k := range c.keeping.keepers {
		age := (c.now - k.heardAt + time.Second) / time.Second
		notices = append(notices, wire.KeeperNotice{Keeper: k.id, Run: k.run, AgeSeconds: uint16(age)})
	}
	return notices
}

// startKeeping begins a run. Peers send a keeper everything anew for each, so
// one starts whenever the keeper may have missed something.
func (c *Core) startKeeping() {
	if c.config.Keeper {
		c.keeping.run, c.keeping.nextAnnounce = c.newNumber(), c.now
	}
}

func (c *Core) tickKeepers() {
	s := &c.keeping
	s.keepers = slices.DeleteFunc(s.keepers, func(k *keeper) bool { return c.now-k.heardAt > keeperTime })
	if s.run != 0 && c.now >= s.nextAnnounce && len(c.leaves.members) > 0 {
		s.nextAnnounce = c.now + keeperInterval
		c.advanceSweep(c.newSweep(wire.Sweep{KeeperRun: s.run}))
	}
}

func (c *Core) passToKeepers(held *records.Held) {
	for _, k := range c.keeping.keepers {
		if len(k.backlog) >= maxKeeperBacklog {
			k.covered, k.backlog = nil, nil
		} else if k.covered.Contains(held.Key) {
			k.backlog = append(k.backlog, held.Record)
		}
		c.stir()
	}
}

func (c *Core) feedKeepers() {
	nearest := c.vouching.nearest
	for _, k := range c.keeping.keepers {
		if k.shipping {
			continue
		}
		copies := k.backlog
		if !k.covered.Equal(nearest) {
			copies = append(copies, c.heldIn(nearest.Minus(k.covered))...)
		}
		k.covered, k.backlog, k.shipping = nearest, nil, true
		c.ship(k.id, copies, func(arrived bool) {
			if k.shipping = false; !arrived {
				k.covered, k.backlog = nil, nil
			}
		})
	}
}
