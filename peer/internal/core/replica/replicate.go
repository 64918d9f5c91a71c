package replica

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A coordinator forgets a write after this long, or takes no more past this many. The origin repeats it.
const (
	replicationTime = 30 * time.Second
	maxReplications = 8192
)

// A replication is a write that this holder coordinates. It is complete when
// every neighbour that claims its keys, as things stand at that moment, has it
// on disk. So a holder that arrives meanwhile is waited for, and one that dies
// is waited for until it has been dropped.
type replication struct {
	records []wire.Record
	request wire.Routable
	then    func()
	onDisk  bool
	copies  map[ring.ID]*sentCopy
	stale   bool
	due     time.Duration
}

type sentCopy struct {
	session uint64
	claim   ring.Arcs // the neighbour's, when it was sent
	ticket  uint64
	acked   bool
	retry   turn.Retry
}

// Replicate stores records at keys that this peer answers for, here and at the
// other holders, and then calls then. If the keys move to other holders first,
// it sends the request that caused the write on its way again instead.
func (r *Replica) Replicate(copies []wire.Record, request wire.Routable, then func()) {
	if len(copies) == 0 || len(r.replications) >= maxReplications {
		return
	}
	r.hold(copies)
	w := &replication{
		records: copies, request: request, then: then, copies: map[ring.ID]*sentCopy{}, stale: true,
		due: r.t.Now() + replicationTime + r.copies.transferTime() + replicas*turn.TransferTime(sizeOf(copies)),
	}
	r.replications = append(r.replications, w)
	r.noteWrites(request, true)
	r.t.AfterWrite(func() { w.onDisk, w.stale = true, true })
	r.t.MarkDue()
}

// A writeName is a write's origin and ticket.
type writeName struct {
	origin ring.ID
	ticket uint64
}

// noteWrites keeps track of those that are being replicated, so that a repeat is not copied as well.
func (r *Replica) noteWrites(request wire.Routable, underWay bool) {
	m, ok := request.(*wire.Put)
	for i := 0; ok && i < len(m.Writes); i++ {
		if name := (writeName{m.Origin, m.Writes[i].Ticket}); underWay {
			r.underWay[name] = true
		} else {
			delete(r.underWay, name)
		}
	}
}

func sizeOf(copies []wire.Record) (size int) {
	for i := range copies {
		size += copies[i].Size()
	}
	return size
}

// recheckReplications follows a change of who holds what.
func (r *Replica) recheckReplications() {
	for _, w := range r.replications {
		w.stale = true
	}
	r.t.MarkDue()
}

func (r *Replica) advanceReplications() {
	var next []func()
	r.replications = slices.DeleteFunc(r.replications, func(w *replication) bool {
		if !w.stale {
			return false
		}
		w.stale = false
		switch {
		case r.t.Now() > w.due:
		case !w.within(r.vouching.claim.Contains):
			r.overlay.Resend(w.request)
		case r.sendCopies(w) && w.onDisk && w.within(r.Answers):
			next = append(next, w.then)
		default:
			return false
		}
		r.noteWrites(w.request, false)
		for _, sent := range w.copies {
			r.copies.forget(sent.ticket)
		}
		return true
	})
	for _, then := range next {
		then()
	}
}

func (w *replication) within(contains func(ring.ID) bool) bool {
	return !slices.ContainsFunc(w.records, func(record wire.Record) bool { return !contains(record.Key) })
}

// sendCopies sends what is missing or late, and reports whether every holder has its part.
func (r *Replica) sendCopies(w *replication) (complete bool) {
	complete = true
	for _, n := range r.neighbours {
		if w.within(func(key ring.ID) bool { return !n.claim.Contains(key) }) {
			continue
		}
		sent := w.copies[n.ID]
		current := sent != nil && sent.session == n.Session &&
			w.within(func(key ring.ID) bool { return sent.claim.Contains(key) || !n.claim.Contains(key) })
		if current && sent.acked {
			continue
		}
		complete = false
		if !current {
			if sent != nil {
				r.copies.forget(sent.ticket)
			}
			sent = &sentCopy{session: n.Session, claim: n.claim, ticket: r.t.NewNumber()}
			w.copies[n.ID] = sent
		} else if !sent.retry.Expired(r.t.Now()) {
			continue
		}
		part := slices.DeleteFunc(slices.Clone(w.records), func(record wire.Record) bool { return !sent.claim.Contains(record.Key) })
		m := &wire.Copy{From: r.t.ID(), To: n.ID, Ticket: sent.ticket, Publishing: wire.Publishing(w.request), Records: part}
		r.sendCopy(m, &sent.retry, func() { sent.acked, w.stale = true, true })
	}
	return complete
}
