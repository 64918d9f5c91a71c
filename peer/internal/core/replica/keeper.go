package replica

import (
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxKeeperBacklog bounds the changes that wait for a slow keeper. Past it, all is sent anew.
const maxKeeperBacklog = 65536

// A feed is what one keeper has of the records that this peer is nearest to.
type feed struct {
	covered  ring.Arcs // it has these keys, but for the backlog
	backlog  []wire.Record
	shipping bool
}

func (r *Replica) feedOf(k *overlay.Keeper) *feed {
	if r.feeds[k] == nil {
		r.feeds[k] = new(feed)
	}
	return r.feeds[k]
}

func (r *Replica) passToKeepers(held *records.Held) {
	for _, k := range r.overlay.Keepers() {
		if f := r.feedOf(k); len(f.backlog) >= maxKeeperBacklog {
			f.covered, f.backlog = nil, nil
		} else if f.covered.Contains(held.Key) {
			f.backlog = append(f.backlog, held.Record)
		}
		r.t.MarkDue()
	}
}

func (r *Replica) feedKeepers() {
	for _, k := range r.overlay.Keepers() {
		f, nearest := r.feedOf(k), r.nearest()
		if f.shipping {
			continue
		}
		copies, gained := f.backlog, nearest.Minus(f.covered)
		f.covered, f.backlog, f.shipping = nearest, nil, true
		done := func(arrived bool) {
			if f.shipping = false; !arrived {
				f.covered, f.backlog = nil, nil
			}
		}
		if len(gained) > 0 {
			r.supply(k.ID, gained, append(copies, r.heldIn(gained)...), done)
		} else {
			r.ship(k.ID, copies, done)
		}
	}
}
