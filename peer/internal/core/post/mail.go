package post

import (
	"cmp"
	"slices"

	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// mailDays is promised. A piece is kept for two more, for the time of day and for clocks that are out.
	mailDays     = 7
	mailKeptDays = mailDays + 2
	// A subscriber's mail is cut down to these, oldest first.
	maxMail      = 10_000
	maxMailBytes = 64 << 20
	// maxCorrespondents bounds a cache. Without an entry, mail waits for the publisher's retry.
	maxCorrespondents = 4096
)

type correspondents struct{ publisher, subscriber ring.ID }

// OnDelivery takes the recipients to whom no other peer is nearer. Any but this
// peer itself is absent. It returns the part that must wait.
func (p *Post) OnDelivery(m *wire.Delivery) (unserved wire.Routable) {
	var later []int
	for i, recipient := range m.Recipients {
		if recipient.Subscriber == p.t.ID() {
			p.receive(arrival{envelope: m.Envelope, sequence: recipient.Sequence, settled: recipient.Settled, toAck: true})
		} else if !p.storeMail(m.Envelope, recipient) {
			later = append(later, i)
		}
	}
	if len(later) == 0 {
		return nil
	}
	return m.Part(later)
}

// storeMail keeps a document for an absent subscriber, and reports false if that must wait.
//
// Mail is written strictly in order: only when all before it is delivered or
// stored. So a hole before a piece of mail is a loss, and never one that the
// publisher, who may be gone for good, still has to fill.
func (p *Post) storeMail(envelope wire.Envelope, recipient wire.Recipient) bool {
	id := envelope.ID()
	pair := correspondents{id.Publisher, recipient.Subscriber}
	inOrder := recipient.Settled || p.lastMailed[pair]+1 >= recipient.Sequence
	if !inOrder || !p.records.Answers(recipient.Subscriber) || !p.records.HasRoom() {
		return false
	}
	mail := wire.Record{
		Key: recipient.Subscriber, ID: id.Hash(), Kind: wire.MailRecord, Expires: p.t.Today() + mailKeptDays,
		Value: wire.Marshal(&wire.Mail{Envelope: envelope, Sequence: recipient.Sequence}),
	}
	request := &wire.Delivery{Envelope: envelope, Recipients: []wire.Recipient{recipient}}
	p.records.Replicate(append(p.mailToEvict(&mail), mail), request, func() {
		if len(p.lastMailed) >= maxCorrespondents {
			clear(p.lastMailed)
		}
		p.lastMailed[pair] = max(p.lastMailed[pair], recipient.Sequence)
		p.ring.Unpark()
		p.ring.Route(&wire.DeliveryAck{Publication: id, Subscriber: recipient.Subscriber, Outcome: wire.Stored})
	})
	return true
}

// mailToEvict returns tombstones that make room for a new piece.
func (p *Post) mailToEvict(newest *wire.Record) (tombstones []wire.Record) {
	var mailbox []*records.Held
	size := newest.Size()
	for _, held := range p.records.At(newest.Key) {
		if held.Mail != nil && held.ID != newest.ID {
			mailbox, size = append(mailbox, held), size+held.Size()
		}
	}
	if len(mailbox) < maxMail && size <= maxMailBytes {
		return nil
	}
	slices.SortStableFunc(mailbox, func(a, b *records.Held) int {
		return cmp.Compare(a.Mail.Envelope.Number, b.Mail.Envelope.Number)
	})
	for ; len(mailbox) >= maxMail || size > maxMailBytes; mailbox = mailbox[1:] {
		tombstones, size = append(tombstones, mailTombstone(mailbox[0])), size-mailbox[0].Size()
	}
	return tombstones
}

func mailTombstone(mail *records.Held) wire.Record {
	return wire.Record{Key: mail.Key, ID: mail.ID, Kind: wire.Tombstone, Expires: mail.Expires + 2}
}

// collectMail takes a record at this peer's own id. Nobody is nearer to that
// key, so a subscriber holds its own mail, and gets it as any holder gets records.
func (p *Post) collectMail(held *records.Held) {
	if mail := held.Mail; mail != nil {
		p.receive(arrival{envelope: mail.Envelope, sequence: mail.Sequence, settled: true, mail: held})
	}
}
