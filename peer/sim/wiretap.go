package sim

import (
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A wiretap remembers requests to store records, so that their
// acknowledgements, which carry only a ticket, can be checked.
type wiretap struct {
	puts, copies map[ticket]request
	onQuestion   func(*wire.Question)
}

type ticket struct {
	asker  ring.ID
	number uint64
}

type request struct {
	at     millis
	writes []write
	brief  bool // one holder's word is enough
}

type write struct {
	record *record
	version
}

// sent takes a frame as a peer puts it on a link, and reports whether the peer
// acknowledges something in it.
func (c *checker) sent(by *node, frame []byte) (acknowledges bool) {
	if len(frame) < len(ring.ID{}) {
		return false // a heartbeat, as most are: all that matters here names a peer
	}
	messages, err := wire.Decode(frame)
	if err != nil {
		c.violate("%v sent a malformed frame: %v", by, err)
	}
	for _, m := range messages {
		acknowledges = c.said(by, m) || acknowledges
	}
	return acknowledges
}

// said skips what a peer only passes on.
func (c *checker) said(by *node, m wire.Message) (acknowledges bool) {
	switch m := m.(type) {
	case *wire.Relay:
		c.world.meter.relayed(m, by)
		return m.From == by.id && len(m.Trail) == 0 && c.sent(by, m.Frame)
	case *wire.Routed:
		c.world.meter.routedOn(m)
		return m.Hops == 1 && c.said(by, m.Body)
	case *wire.Question:
		if c.wiretap.onQuestion != nil {
			c.wiretap.onQuestion(m)
		}
	case *wire.Put:
		c.putAsked(m)
	case *wire.Copy:
		c.copyAsked(m)
	case *wire.Delivery:
		if p := c.byID[m.Envelope.ID()]; p != nil && p.committed == never {
			c.violate("%v sent %v before its recipients were on its disk", by, p)
		}
	case *wire.PutAck:
		c.putAcknowledged(by, m)
		return len(m.Tickets) > 0
	case *wire.CopyAck:
		c.ownDiskHas(by, take(c.wiretap.copies, ticket{m.To, m.Ticket}))
		return true
	case *wire.KeepAck:
		return true
	case *wire.DeliveryAck:
		c.outcome(by, m)
		return true
	}
	return false
}

func take(requests map[ticket]request, t ticket) request {
	asked := requests[t]
	delete(requests, t)
	return asked
}

func (c *checker) writeOf(r *wire.Record) write {
	return write{c.records.named(nameOf(r)), versionOf(r)}
}

func (c *checker) putAsked(m *wire.Put) {
	for _, w := range m.Writes {
		t := ticket{m.Origin, w.Ticket}
		if _, known := c.wiretap.puts[t]; !known {
			c.wiretap.puts[t] = request{c.world.now, []write{c.writeOf(&w.Record)}, w.Brief}
		}
	}
}

func (c *checker) copyAsked(m *wire.Copy) {
	t, asked := ticket{m.From, m.Ticket}, request{at: c.world.now}
	if _, known := c.wiretap.copies[t]; known {
		return
	}
	for i := range m.Records {
		asked.writes = append(asked.writes, c.writeOf(&m.Records[i]))
	}
	c.wiretap.copies[t] = asked
}

func (c *checker) putAcknowledged(by *node, m *wire.PutAck) {
	for _, number := range m.Tickets {
		asked := take(c.wiretap.puts, ticket{m.To, number})
		if asked.brief {
			c.ownDiskHas(by, asked)
			continue
		}
		for _, w := range asked.writes {
			c.acknowledged(by, "acknowledged a write", w.record, w.version, asked.at)
		}
	}
}
