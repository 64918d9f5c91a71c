package post

import (
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	audiencePrefix = turn.StatePrefix + "audience/" // + handle: wire.Audience
	maxAudiences   = 100_000
)

// audiences are who was sent this publisher's last document with each key, so
// that the next goes to them too, whatever their queries. Those whom it does not
// know, such as the subscribers of the author's other devices, hear of it from history.
type audiences struct {
	t     *turn.Turn
	byKey map[wire.Handle]*wire.Audience
}

func (a audiences) restore(stored turn.Stored) error {
	return stored.EachNumbered(audiencePrefix, func(key uint64, value []byte) error {
		a.byKey[wire.Handle(key)] = new(wire.Audience)
		return wire.Unmarshal(value, a.byKey[wire.Handle(key)])
	})
}

func (a audiences) set(key wire.Handle, audience *wire.Audience) {
	a.byKey[key] = audience
	a.t.Save(turn.NumberKey(audiencePrefix, uint64(key)), wire.Marshal(audience))
}

func (a audiences) forget(doomed func(*wire.Audience) bool) {
	for key, audience := range a.byKey {
		if doomed(audience) {
			delete(a.byKey, key)
			a.t.Erase(turn.NumberKey(audiencePrefix, uint64(key)))
		}
	}
}

// nextOrder places a document after all of this device's that it may replace, whatever the clock has done.
func (p *Post) nextOrder(envelope *wire.Envelope) int64 {
	// Two devices that publish in the same millisecond must still differ.
	orderUS := max(p.t.WallMS()*1000+int64(p.t.ID()[0])*3, p.outbox.lastOrderUS+1)
	if last := p.audiences.byKey[wire.KeyHandle(envelope.AuthorID(), envelope.Facts.Key)]; last != nil {
		orderUS = max(orderUS, last.OrderUS+1)
	}
	p.outbox.lastOrderUS = orderUS
	return orderUS
}

// inherit addresses a document also to those who were sent one that it ends.
func (a audiences) inherit(u *publication) {
	label := u.Envelope.Label()
	if !label.MayEnd() {
		return
	}
	addressed := map[ring.ID]bool{}
	for _, recipient := range u.Addressed {
		addressed[recipient.Subscriber] = true
	}
	u.inherited = map[ring.ID]bool{}
	for key, belowUS := range label.Reach() {
		ended := a.byKey[key]
		if ended == nil || ended.OrderUS >= belowUS {
			continue
		}
		if !slices.Contains(u.Replaces, ended.Last) {
			u.Replaces = append(u.Replaces, ended.Last)
		}
		for _, id := range ended.Subscribers {
			if !addressed[id] {
				addressed[id], u.inherited[id], u.Addressed = true, true, append(u.Addressed, wire.Recipient{Subscriber: id})
			}
		}
	}
	for _, key := range label.Keys {
		a.set(key, &wire.Audience{
			Last: u.Envelope.ID().Hash(), OrderUS: label.OrderUS, Until: wire.LastDay(&u.Envelope.Facts, u.StampUS, true), Subscribers: sortedIDs(addressed),
		})
	}
	if len(a.byKey) > maxAudiences {
		var orders []int64
		for _, audience := range a.byKey {
			orders = append(orders, audience.OrderUS)
		}
		slices.Sort(orders)
		a.forget(func(audience *wire.Audience) bool { return audience.OrderUS <= orders[maxAudiences/10] })
	}
}

// release stops a key's documents from following for ever a subscriber that has gone, or no longer wants them.
func (a audiences) release(u *publication, subscriber ring.ID) {
	for _, key := range u.Envelope.Label().Keys {
		if audience := a.byKey[key]; audience != nil && audience.Last == u.Envelope.ID().Hash() {
			audience.Subscribers = slices.DeleteFunc(audience.Subscribers, func(id ring.ID) bool { return id == subscriber })
			a.set(key, audience)
		}
	}
}
