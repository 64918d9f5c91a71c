package replica

import (
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/wire"
)

// unackedCopies are those that this peer has sent. They share its uplink, so each is given the time
// that all of them may take: one that was sent again while it still queued would delay the rest yet more.
type unackedCopies struct {
	byTicket map[uint64]unackedCopy
	bytes    int
}

type unackedCopy struct {
	size int
	then func()
}

func (u *unackedCopies) await(m *wire.Copy, then func()) {
	u.forget(m.Ticket)
	size := sizeOf(m.Records)
	u.byTicket[m.Ticket], u.bytes = unackedCopy{size, then}, u.bytes+size
}

func (u *unackedCopies) forget(ticket uint64) {
	u.bytes -= u.byTicket[ticket].size
	delete(u.byTicket, ticket)
}

// transferTime is how long they may all take.
func (u *unackedCopies) transferTime() time.Duration { return turn.TransferTime(u.bytes) }

// sendCopy sends a copy, for the first time or again, and calls then when it is acknowledged.
func (r *Replica) sendCopy(m *wire.Copy, retry *turn.Retry, then func()) {
	r.copies.await(m, then)
	retry.Start(r.t.Now(), r.copies.bytes)
	r.overlay.Send(m.To, m)
}

// OnCopy stores records that another peer sends.
func (r *Replica) OnCopy(m *wire.Copy) {
	if r.room.takesCopies() {
		if m.Publishing { // its publisher repeats that until all holders have it
			r.hold(m.Records)
		} else {
			r.holdFrom(m.From, m.Records)
		}
		ack := &wire.CopyAck{To: m.From, Ticket: m.Ticket, Publishing: m.Publishing}
		r.t.AfterWrite(func() { r.overlay.Send(ack.To, ack) })
	}
}

// OnCopyAck takes the answer to a Copy.
func (r *Replica) OnCopyAck(m *wire.CopyAck) {
	if sent, ok := r.copies.byTicket[m.Ticket]; ok {
		r.copies.forget(m.Ticket)
		sent.then()
		r.t.MarkDue()
	}
}
