package overlay

import (
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A mistyped secret names an empty network, and two publishers with the same
// mistake would find each other there. So they come as guests, and only a
// member proves the secret right: met in person, by its subscription, or named
// by a guest that has met it.

// Met reports whether this peer has met a member, in any run, or is a subscriber itself.
func (o *Overlay) Met() bool { return o.t.Memo().Host != ring.ID{} || o.subscriber }

// Meet notes that a member exists.
func (o *Overlay) Meet(member ring.ID) {
	if memo, none := o.t.Memo(), (ring.ID{}); memo.Host == none && member != none && member != o.t.ID() {
		memo.Host = member
		o.t.SaveMemo()
		o.tellOfHost()
		o.t.MarkDue()
	}
}

// SetSubscriber says whether this peer has subscriptions, which make even a guest a member.
func (o *Overlay) SetSubscriber(is bool) {
	if o.subscriber != is {
		o.subscriber = is
		o.tellOfHost()
	}
}

func (o *Overlay) asGuest() *wire.Guest {
	if !o.config.Guest || o.subscriber {
		return nil
	}
	return &wire.Guest{Host: o.t.Memo().Host, Visiting: o.visiting}
}

// tellOfHost passes the proof on to the neighbours, who may be guests too.
func (o *Overlay) tellOfHost() {
	if o.config.Guest {
		for _, n := range o.leaves.members {
			o.tell(n)
		}
	}
}
