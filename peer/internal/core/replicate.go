package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// replicas is how many of the peers nearest to a key hold it.
	replicas = 4
	// A coordinator forgets a write after this long, or takes no more past this many. The origin repeats it.
	replicationTime = 30 * time.Second
	maxReplications = 8192
)

// A replication is a write that this holder coordinates. It is complete when
// every neighbour that has a duty to its keys, as things stand at that moment,
// has it on disk. So a holder that arrives meanwhile is waited for, and one
// that dies is waited for until it has been dropped.
type replication struct {
	records []wire.Record
	request wire.Routable // sent on its way again if the keys move to other holders
	then    func()
	onDisk  bool
	copies  map[ring.ID]*replicaCopy
	stale   bool
	due     time.Duration
}

type replicaCopy struct {
	session uint64
	duty    ring.Arcs // when it was sent
	ticket  uint64
	acked   bool
	retry   retry
}

type copyState struct {
	replications []*replication
	shipments    []*shipment
	onAck        map[uint64]func() // by ticket
}

// replicate stores records here and at the other holders, then calls then.
func (c *Core) replicate(copies []wire.Record, request wire.Routable, then func()) {
	if len(copies) == 0 || len(c.copying.replications) >= maxReplications {
		return
	}
	c.hold(copies)
	r := &replication{
		records: copies, request: request, then: then,
		copies: map[ring.ID]*replicaCopy{}, stale: true, due: c.now + replicationTime + transferTime(sizeOfAll(copies)),
	}
	c.copying.replications = append(c.copying.replications, r)
	c.afterWrite(func() { r.onDisk, r.stale = true, true })
	c.stir()
}

func sizeOfAll(copies []wire.Record) (size int) {
	for i := range copies {
		size += copies[i].Size()
	}
	return size
}

// recheckReplications follows a change of who holds what.
func (c *Core) recheckReplications() {
	for _, r := range c.copying.replications {
		r.stale = true
	}
	c.stir()
}

func (c *Core) tickReplication() {
	if len(c.copying.replications) > 0 {
		c.recheckReplications()
	}
}

func (c *Core) advanceReplication() {
	var next []func()
	c.copying.replications = slices.DeleteFunc(c.copying.replications, func(r *replication) bool {
		if !r.stale {
			return false
		}
		r.stale = false
		switch {
		case c.now > r.due:
		case !r.within(c.vouching.claim.Contains):
			c.park(r.request, 0)
			c.wakeParked()
		case c.sendCopies(r) && r.onDisk && r.within(c.answersFor):
			next = append(next, r.then)
		default:
			return false
		}
		for _, sent := range r.copies {
			delete(c.copying.onAck, sent.ticket)
		}
		return true
	})
	for _, then := range next {
		then()
	}
}

func (r *replication) within(contains func(ring.ID) bool) bool {
	return !slices.ContainsFunc(r.records, func(record wire.Record) bool { return !contains(record.Key) })
}

// sendCopies sends what is missing or late, and reports whether every holder has its share.
func (c *Core) sendCopies(r *replication) (complete bool) {
	complete = true
	for _, p := range c.leaves.members {
		duty, sent := p.leaf.duty, r.copies[p.id]
		if r.within(func(key ring.ID) bool { return !duty.Contains(key) }) {
			continue
		}
		current := sent != nil && sent.session == p.leaf.session &&
			r.within(func(key ring.ID) bool { return sent.duty.Contains(key) || !duty.Contains(key) })
		if current && sent.acked {
			continue
		}
		complete = false
		if !current {
			if sent != nil {
				delete(c.copying.onAck, sent.ticket)
			}
			sent = &replicaCopy{session: p.leaf.session, duty: duty, ticket: c.newNumber()}
			r.copies[p.id] = sent
			c.copying.onAck[sent.ticket] = func() { sent.acked, r.stale = true, true }
		} else if !sent.retry.expired(c.now) {
			continue
		}
		share := slices.DeleteFunc(slices.Clone(r.records), func(record wire.Record) bool { return !sent.duty.Contains(record.Key) })
		sent.retry.start(c.now, sizeOfAll(share))
		c.send(p, &wire.Copy{From: c.id, To: p.id, Ticket: sent.ticket, Publishing: wire.Publishing(r.request), Records: share})
	}
	return complete
}

func (c *Core) onCopy(m *wire.Copy) {
	if c.roomToHold(2) {
		c.hold(m.Records)
		ack := &wire.CopyAck{To: m.From, Ticket: m.Ticket, Publishing: m.Publishing}
		c.afterWrite(func() { c.sendTo(ack.To, ack) })
	}
}

func (c *Core) onCopyAck(m *wire.CopyAck) {
	if then := c.copying.onAck[m.Ticket]; then != nil {
		delete(c.copying.onAck, m.Ticket)
		then()
		c.stir()
	}
}

// sendTo sends straight to a neighbour, and routes to anyone else.
func (c *Core) sendTo(id ring.ID, m wire.Routable) {
	if p := c.links.contacts[id]; p != nil && p.member() {
		c.send(p, m)
	} else {
		c.route(m)
	}
}
