package post

import (
	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/wire"
)

// A document goes to history once each recipient has it or is absent, and mail
// is written after that. Both keep to the order of publishing. So what a
// subscriber finds in history is never still on its way to it, and a document
// is there before any mail that points to it or to a later one.

func (p *Post) advanceKeeping() {
	if p.outbox.keeping || !p.ring.InRing() {
		return
	}
	var batch []*publication
	var documents []wire.Kept
	for _, u := range p.outbox.queue {
		if u.phase < answered || len(batch) == wire.MaxBatch {
			break
		}
		if u.phase != answered {
			continue
		}
		facts := &u.Envelope.Facts
		awaited := len(u.absent) > 0 || u.Alone && facts.KeepMS >= 0
		if facts.KeepMS < 0 && !awaited && facts.Key == "" && len(facts.References) == 0 {
			u.phase = done
			continue
		}
		batch = append(batch, u)
		documents = append(documents, wire.Kept{
			Envelope: u.Envelope, StampUS: u.StampUS, Expires: wire.LastDay(facts, p.t.WallMS()*1000, awaited),
			Awaited: awaited, Absent: u.absent[:min(len(u.absent), wire.MaxAbsent)], Replaces: u.Replaces,
		})
	}
	if len(batch) == 0 {
		return
	}
	count := history.Batch(documents)
	p.outbox.keeping = true
	p.history.Keep(documents[:count], func(disks []uint8) {
		p.outbox.keeping = false
		for i, u := range batch[:count] {
			u.phase, u.disks = mailing, int(disks[i])
			p.records.Put(mailFor(u.absent, &documents[i]), func() { u.phase = done; p.t.MarkDue() })
		}
	})
}

func pointerTo(kept *wire.Kept, recipient wire.Recipient) *wire.Pointer {
	label := kept.Envelope.Label()
	label.References = nil
	return &wire.Pointer{
		Publication: kept.Envelope.ID(), Shelf: kept.Shelf(), StampUS: kept.StampUS, PublishedMS: kept.Envelope.PublishedMS,
		Size: uint32(len(kept.Envelope.Body)), Sequence: recipient.Sequence, After: recipient.After, Label: &label,
	}
}

func mailFor(absent []wire.Recipient, kept *wire.Kept) (mail []wire.Record) {
	for _, recipient := range absent {
		pointer := pointerTo(kept, recipient)
		mail = append(mail, wire.Record{
			Key: recipient.Subscriber, ID: pointer.Publication.Hash(), Kind: wire.PointerRecord, Expires: kept.Expires, Value: wire.Marshal(pointer),
		})
	}
	return mail
}

// giveReceipts ends the publications that are done, in order.
func (p *Post) giveReceipts() {
	o := &p.outbox
	for len(o.queue) > 0 && o.queue[0].phase == done {
		u := o.queue[0]
		o.queue[0], o.queue, o.bytes = nil, o.queue[1:], o.bytes-u.size
		p.t.Erase(turn.NumberKey(outgoingPrefix, u.Envelope.Number))
		p.t.Erase(turn.NumberKey(commitmentPrefix, u.Envelope.Number))
		receipt := Receipt{
			Publication: p.idOf(u), Name: u.Envelope.Name, Matched: u.delivered + len(u.absent), Delivered: u.delivered,
			Kept: u.disks, Alone: u.Alone, Trace: u.trace,
		}
		if u.disks > 0 {
			receipt.Stored = len(u.absent)
		}
		p.t.Emit(receipt)
	}
}
