package post

import (
	"cmp"
	"slices"

	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// maxHeldMail bounds the mail that a peer holds for others, so that it never
// crowds out subscriptions.
const maxHeldMail = 300_000

// OnDelivery takes the recipients to whom no other peer is nearer. Any but this
// peer itself is absent. It returns the part that must wait until that is sure.
func (p *Post) OnDelivery(m *wire.Delivery) (unserved wire.Routable) {
	var later []int
	for i, recipient := range m.Recipients {
		switch {
		case recipient.Subscriber == p.t.ID():
			p.receive(arrival{envelope: m.Envelope, place: place{recipient.Sequence, recipient.After}, settled: recipient.Settled, firsthand: m.Firsthand})
		case p.records.Oversees(recipient.Subscriber):
			p.ring.Route(&wire.DeliveryAck{
				Publisher: m.Envelope.ID().Publisher, About: &recipient.Subscriber, Numbers: []uint64{m.Envelope.Number}, Outcome: wire.Absent,
			})
		default:
			later = append(later, i)
		}
	}
	if len(later) == 0 {
		return nil
	}
	return m.Part(later)
}

// onChanged takes a change of the records that this peer holds. Nobody is nearer
// to a peer's id than itself, so it holds its own mail, and gets it as any holder gets records.
func (p *Post) onChanged(e replica.Changed) {
	if e.Old != nil && e.Old.Pointer != nil {
		p.heldMail--
	}
	if e.New == nil {
		return
	}
	if e.New.Pointer != nil {
		p.heldMail++
	}
	if e.New.Key == p.t.ID() {
		p.collect(e.New)
	}
}

// trimMail drops the older half of the most that one publisher has for one
// subscriber. The rest shows the hole, so the subscriber looks in history, or reports a gap.
func (p *Post) trimMail() {
	if p.heldMail <= p.config.MaxMail {
		return
	}
	groups := map[[2]ring.ID][]*records.Held{}
	var largest []*records.Held
	for held := range p.records.All() {
		if held.Pointer != nil && held.Key != p.t.ID() {
			pair := [2]ring.ID{held.Key, held.Pointer.Publication.Publisher}
			if groups[pair] = append(groups[pair], held); len(groups[pair]) > len(largest) {
				largest = groups[pair]
			}
		}
	}
	slices.SortFunc(largest, func(a, b *records.Held) int { return cmp.Compare(a.Pointer.Sequence, b.Pointer.Sequence) })
	for _, held := range largest[:len(largest)/2] {
		p.records.Discard(held)
	}
}

// removeMail tells its holders, once what became of it is on disk.
func (p *Post) removeMail(mail *records.Held) {
	p.t.AfterWrite(func() {
		p.records.Put([]wire.Record{{Key: mail.Key, ID: mail.ID, Kind: wire.Tombstone, Expires: mail.Expires + 2, Proof: new(wire.Proof)}}, func() {})
	})
}
