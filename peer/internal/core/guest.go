package core

import (
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A mistyped secret names an empty network, and two publishers with the same
// mistake would find each other there. So they come as guests, and only a
// member proves the secret right: met in person, by its subscription, or named
// by a guest that has met it.

func (c *Core) met() bool { return c.host != ring.ID{} || len(c.subscribed.byID) > 0 }

func (c *Core) asGuest() *wire.Guest {
	if !c.config.Guest || len(c.subscribed.byID) > 0 {
		return nil
	}
	return &wire.Guest{Host: c.host}
}

func (c *Core) meetNeighbour(p *contact, guest *wire.Guest) {
	if guest == nil {
		c.meet(p.id)
	} else {
		c.meet(guest.Host)
	}
}

func (c *Core) meetOwnerOf(held *records.Held) {
	if held.Subscription != nil {
		c.meet(held.Subscription.Subscriber)
	}
}

func (c *Core) meet(member ring.ID) {
	if none := (ring.ID{}); c.host == none && member != none && member != c.id {
		c.host = member
		c.saveClock()
		c.tellOfHost()
		c.stir()
	}
}

// tellOfHost passes the proof on to the neighbours, who may be guests too.
func (c *Core) tellOfHost() {
	if c.config.Guest {
		for _, p := range c.leaves.members {
			c.tell(p)
		}
	}
}
