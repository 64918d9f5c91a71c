package replica

import (
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// The writes that are under way at once. The rest wait their turn.
	putWindow      = 4096
	putWindowBytes = 4 << 20
	// pageBytes is about how many records go in one message.
	pageBytes = 256 << 10
)

// A put is one record on its way to its holders, repeated until they have it.
type put struct {
	write   wire.Write // with its value, even if brief
	waiters []*countdown
	size    int
	retry   turn.Retry
	done    bool
}

type countdown struct {
	left int
	then func()
}

type puts struct {
	queue       []*put
	flying      []*put
	flyingBytes int
	byTicket    map[uint64]*put
	byDigest    map[uint64]*put // subscriptions share transitions, which are written once
}

// Put writes records to the ring, and calls then when all their holders have them on disk.
func (r *Replica) Put(copies []wire.Record, then func()) { r.queuePuts(copies, wire.Write{}, then) }

// PutAgain is Put for records that the ring most likely has, which are sent whole only if it has not.
func (r *Replica) PutAgain(copies []wire.Record, then func()) {
	r.queuePuts(copies, wire.Write{Brief: true, Firm: true}, then)
}

// queuePuts writes each record in the manner of an empty write.
func (r *Replica) queuePuts(copies []wire.Record, manner wire.Write, then func()) {
	if len(copies) == 0 {
		then()
		return
	}
	s, waiter := &r.puts, &countdown{len(copies), then}
	for _, record := range copies {
		digest := records.Digest(&record)
		w := s.byDigest[digest]
		if w == nil {
			w = &put{write: wire.Write{Ticket: r.t.NewNumber(), Record: record, Brief: manner.Brief, Firm: manner.Firm}}
			s.queue = append(s.queue, w)
			if !manner.Brief || manner.Firm { // one holder's word is not enough for a new write
				s.byDigest[digest] = w
			}
		}
		w.waiters = append(w.waiters, waiter)
	}
	r.t.MarkDue()
}

func (r *Replica) sendPuts() {
	s := &r.puts
	var batch []*put
	for len(s.queue) > 0 && len(s.byTicket) < putWindow && s.flyingBytes < putWindowBytes && r.overlay.InRing() {
		w := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		s.byTicket[w.write.Ticket] = w
		w.size = w.write.Record.Size() // as it is before its proof
		s.flyingBytes += w.size
		batch = append(batch, w)
	}
	s.flying = append(s.flying, batch...)
	r.routePuts(batch)
}

func (r *Replica) routePuts(batch []*put) {
	whole := make([]*wire.Record, len(batch))
	for i, w := range batch {
		whole[i] = &w.write.Record
	}
	r.notary.Prove(whole)
	for len(batch) > 0 {
		m, size := &wire.Put{Origin: r.t.ID()}, 0
		for ; len(batch) > 0 && size < pageBytes; batch = batch[1:] {
			batch[0].retry.Start(r.t.Now(), r.puts.flyingBytes)
			write := batch[0].write
			if write.Brief {
				if write.Record.Value = nil; write.Record.Proof != nil {
					write.Record.Proof = new(wire.Proof)
				}
			}
			m.Writes = append(m.Writes, write)
			size += write.Record.Size()
		}
		r.Ask(m)
	}
}

// OnPutAck takes the answer to some of this peer's writes.
func (r *Replica) OnPutAck(m *wire.PutAck) {
	s := &r.puts
	for _, ticket := range m.Tickets {
		w := s.byTicket[ticket]
		if w == nil {
			continue
		}
		w.done = true
		delete(s.byTicket, ticket)
		if digest := records.Digest(&w.write.Record); s.byDigest[digest] == w {
			delete(s.byDigest, digest)
		}
		s.flyingBytes -= w.size
		for _, waiter := range w.waiters {
			if waiter.left--; waiter.left == 0 {
				waiter.then()
			}
		}
	}
	var whole []*put
	for _, ticket := range m.Lacking {
		if w := s.byTicket[ticket]; w != nil && w.write.Brief {
			w.write.Brief = false
			whole = append(whole, w)
		}
	}
	r.routePuts(whole)
	r.t.MarkDue()
}

func (r *Replica) tickPuts() {
	s := &r.puts
	s.flying = slices.DeleteFunc(s.flying, func(w *put) bool { return w.done })
	var late []*put
	for _, w := range s.flying {
		if r.overlay.InRing() && w.retry.Expired(r.t.Now()) {
			late = append(late, w)
		}
	}
	r.routePuts(late)
}

// OnPut makes this holder the coordinator of writes to keys that it answers for.
func (r *Replica) OnPut(m *wire.Put) {
	ack, known := &wire.PutAck{To: m.Origin}, &wire.PutAck{To: m.Origin}
	var copies []wire.Record
	taken := &wire.Put{Origin: m.Origin}
	for _, w := range m.Writes {
		switch {
		case r.underWay[writeName{m.Origin, w.Ticket}]:
		case w.Brief && w.Firm && r.store.Has(&w.Record):
			ack.Tickets, taken.Writes = append(ack.Tickets, w.Ticket), append(taken.Writes, w)
			copies = append(copies, r.store.Get(w.Record.Key, w.Record.ID).Record)
		case w.Brief && r.store.Has(&w.Record):
			known.Tickets = append(known.Tickets, w.Ticket)
		case w.Brief:
			known.Lacking = append(known.Lacking, w.Ticket)
		case (r.room.takesWrites() || w.Record.Kind == wire.Tombstone) && r.withinQuota(&w.Record, r.room.quota) && r.genuine(&w.Record):
			ack.Tickets, taken.Writes = append(ack.Tickets, w.Ticket), append(taken.Writes, w)
			copies = append(copies, w.Record)
		}
	}
	if len(known.Tickets)+len(known.Lacking) > 0 {
		r.t.AfterWrite(func() { r.overlay.Route(known) })
	}
	r.Replicate(copies, taken, func() { r.overlay.Route(ack) })
}
