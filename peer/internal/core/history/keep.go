package history

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// batchBytes is about how many documents go in one message.
	batchBytes = 1 << 20
	// staleAfter is the age at which a document may have been matched in another
	// ring, or before a subscriber came who has since looked for it in vain.
	staleAfter = 20 * time.Second
)

// Batch returns how many of the first documents one call of Keep takes.
func Batch(documents []wire.Kept) (count int) {
	for size := 0; count < min(len(documents), wire.MaxBatch); count++ {
		size += len(documents[count].Envelope.Body)
		if count > 0 && (size > batchBytes || documents[count].Shelf() != documents[0].Shelf()) {
			break
		}
	}
	return count
}

func sizeOf(documents []wire.Kept) (size int) {
	for i := range documents {
		size += len(documents[i].Envelope.Body)
	}
	return size
}

// Keep stores a Batch of this peer's documents at their shelf's holders, and
// then tells for each how many disks have it.
func (h *History) Keep(documents []wire.Kept, then func(disks []uint8)) {
	m := &wire.Keep{From: h.t.ID(), Key: documents[0].Shelf(), Ticket: h.t.NewNumber(), Documents: documents}
	h.requests.start(m.Ticket, &request{send: func() { h.holders.Ask(m) }, excused: func() bool { return h.queues(m) }, bytes: 4 * sizeOf(documents), answer: func(answer wire.Message) {
		disks := make([]uint8, len(documents))
		addDisks(disks, answer)
		if slices.Contains(disks, 0) && !h.config.Passing {
			h.store(documents, func(own []uint8) {
				for i := range disks {
					disks[i] = max(disks[i], own[i])
				}
				h.whenListed(func() { then(disks) })
			})
			return
		}
		then(disks)
	}})
}

func addDisks(disks []uint8, answer wire.Message) {
	if ack, ok := answer.(*wire.KeepAck); ok && len(ack.Disks) == len(disks) {
		for i, count := range ack.Disks {
			disks[i] += count
		}
	}
}

// store writes documents here, and then tells for each whether a disk has it. Those that name a
// group's person are checked first: room is shared out by author, so forgeries would push out that person's own.
func (h *History) store(documents []wire.Kept, then func(disks []uint8)) {
	if !slices.ContainsFunc(documents, func(k wire.Kept) bool { return k.Envelope.Facts.Person != nil }) {
		h.write(documents, func(int) bool { return true }, then)
		return
	}
	h.t.Run(job.Job{Kind: job.Verify, Documents: envelopes(documents)}, func(result job.Result) {
		h.write(documents, func(i int) bool { return slices.Contains(result.Matched, i) }, then)
	})
}

func (h *History) write(documents []wire.Kept, believed func(index int) bool, then func(disks []uint8)) {
	for i := range documents {
		k := &documents[i]
		e := newEntry(k)
		ends := e.Certain || h.log.endedBy(&e.Label)
		if !believed(i) || !h.t.Allows(&k.Envelope, false) || !new(e.ending()).Valid() || ends && !h.genuine(&k.Envelope) {
			continue
		}
		if ends {
			h.prove(&k.Envelope, k.StampUS, true)
		}
		if (e.Proof != nil || h.State(&e.Label) != wire.Erase) && h.log.add(k, e) {
			h.ring.Spread(wire.Rumours{KeptUntil: k.Expires})
			if h.small() {
				h.setHonoured(0)
			}
		}
	}
	h.erase()
	h.t.AfterWrite(func() {
		disks := make([]uint8, len(documents))
		for i := range documents {
			if h.log.byTag[documents[i].Envelope.ID().Tag()] != nil && !h.config.Passing {
				disks[i] = 1
			}
		}
		then(disks)
	})
}

// OnKeep stores documents. Unless they are a copy, this peer answers for their shelf.
func (h *History) OnKeep(m *wire.Keep) {
	answer, ok := h.serve(m.From, m.Ticket)
	acknowledge := func(disks []uint8) { answer(&wire.KeepAck{To: m.From, Ticket: m.Ticket, Disks: disks}) }
	switch {
	case !ok:
	case slices.ContainsFunc(m.Documents, func(k wire.Kept) bool { return !h.t.Allows(&k.Envelope, true) }):
		acknowledge(nil)
	case m.Copy:
		h.store(m.Documents, acknowledge)
	default:
		h.shelve(m, acknowledge)
	}
}

// shelve has a shelf's holders and the keepers store documents. It waits long for none of them, but
// for this peer if no other disk has them. One that was slow copies what it lacks later.
func (h *History) shelve(m *wire.Keep, then func(disks []uint8)) {
	others := h.otherHolders(m.Key)
	disks, owing := make([]uint8, len(m.Documents)), len(others)+1
	answer := func(reply wire.Message) {
		addDisks(disks, reply)
		if owing--; owing > 0 {
			return
		}
		if len(m.Documents) > 0 && h.t.WallMS()-m.Documents[0].StampUS/1000 > staleAfter.Milliseconds() {
			h.rounds.newsDue = true
		}
		h.whenListed(func() { then(disks) })
	}
	ask := func(ticket uint64, excused func() bool, send func()) {
		h.requests.start(ticket, &request{send: send, excused: excused, bytes: 3 * sizeOf(m.Documents), tries: 1, answer: answer})
	}
	for _, id := range others {
		copied := &wire.Keep{From: h.t.ID(), Key: id, Ticket: h.t.NewNumber(), Copy: true, Documents: m.Documents}
		ask(copied.Ticket, func() bool { return h.holdsUp(m, copied) }, func() { h.ring.Route(copied) })
	}
	ticket := h.t.NewNumber()
	ask(ticket, func() bool { return slices.Contains(disks, 0) }, func() {
		h.store(m.Documents, func(own []uint8) {
			h.announce(m.Documents)
			h.OnAnswer(ticket, &wire.KeepAck{Disks: own})
		})
	})
}

func (h *History) queues(m *wire.Keep) bool {
	return h.ring.Passing(func(other wire.Routable) bool { return other == m })
}

// holdsUp reports whether a copy still queues on this peer's uplink. If so, the publisher is told to wait:
// its next batch, or this one again, would make the queue longer yet.
func (h *History) holdsUp(m, copied *wire.Keep) bool {
	queued := h.queues(copied)
	if queued {
		h.ring.Route(&wire.Reply{From: h.t.ID(), To: m.From, Ticket: m.Ticket, Later: true})
	}
	return queued
}

// amongNearest reports whether a neighbour is about to claim a shelf, as it is when a holder has just left.
func (h *History) amongNearest(n *overlay.Neighbour, shelf ring.ID) bool {
	nearer := 1 // this peer
	for _, other := range h.ring.Neighbours() {
		if !other.Visiting && ring.Nearer(shelf, other.ID, n.ID) {
			nearer++
		}
	}
	return !n.Visiting && nearer < overlay.Near
}

func (h *History) otherHolders(shelf ring.ID) (ids []ring.ID) {
	for _, n := range h.ring.Neighbours() {
		if (n.Claim.Contains(shelf) || h.amongNearest(n, shelf)) && n.Usable(h.t.Now()) {
			ids = append(ids, n.ID)
		}
	}
	for _, k := range h.ring.Keepers() {
		if !slices.Contains(ids, k.ID) && k.ID != h.t.ID() && (!h.small() || h.neighbour(k.ID)) {
			ids = append(ids, k.ID)
		}
	}
	return ids
}
