package core

import (
	"slices"

	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// process dispatches all that is queued, and all that this leads to.
func (c *Core) process() {
	for e := c.turn.Next(); e != nil; e = c.turn.Next() {
		c.dispatch(e)
	}
}

// inOrder runs steps, each after the layers have heard what came of the one before.
func (c *Core) inOrder(steps ...func()) {
	for _, step := range steps {
		step()
		c.process()
	}
}

// hear takes the Announce inside a message, whose rest depends on what follows from it.
func (c *Core) hear(from *mesh.Contact, m *wire.Announce) {
	c.overlay.Hear(from, m)
	for e := c.turn.NextEvent(); e != nil; e = c.turn.NextEvent() {
		c.dispatch(e)
	}
}

// dispatch shows an event to the layers, from the lowest up.
func (c *Core) dispatch(e turn.Event) {
	switch event := e.(type) {
	case mesh.Received:
		if !c.receive(event.From, event.Message) {
			c.overlay.Handle(e)
		}
	case overlay.Passing:
		if m, ok := event.Body.(wire.Request); ok {
			c.replica.Forward(event.Packet, m)
		} else {
			c.overlay.Forward(event.Packet)
		}
	case history.Learnt:
		c.noticeProfile(event)
		c.post.Handle(e)
	case overlay.Arrived:
		c.overlay.Served(event.Packet, c.serve(event.Body))
	default:
		c.overlay.Handle(e)
		c.replica.Handle(e)
		c.match.Handle(e)
		c.history.Handle(e)
		c.post.Handle(e)
		c.bell.Handle(e)
	}
}

// receive takes the messages that go from one holder straight to another, and reports false for the rest.
func (c *Core) receive(from *mesh.Contact, m wire.Message) bool {
	switch m := m.(type) {
	case *wire.Hello, *wire.Roster:
		if c.group != nil {
			c.group.Receive(from, m)
		}
	case *wire.Compare:
		c.hear(from, &m.Announce)
		c.replica.OnCompare(from.ID, m)
	case *wire.Compared:
		c.hear(from, &m.Announce)
		c.replica.OnCompared(from.ID, m)
	case *wire.Copy:
		c.replica.OnCopy(m)
	case *wire.CopyAck:
		c.replica.OnCopyAck(m)
	case *wire.Check:
		c.replica.OnCheck(m)
	case *wire.Checked:
		c.replica.OnChecked(m)
	default:
		return false
	}
	return true
}

// serve takes a routed message that can get no nearer, and returns the part that must wait.
func (c *Core) serve(m wire.Routable) (unserved wire.Routable) {
	switch m := m.(type) {
	case *wire.Seek:
		if !c.overlay.OnSeek(m) {
			return m
		}
	case *wire.Put:
		return serveWhere(m, c.replica.Answers, c.replica.OnPut)
	case *wire.Check:
		if !c.replica.OnCheck(m) {
			return m
		}
	case *wire.Enquiry:
		if !c.replica.OnEnquiry(m) {
			return m
		}
	case *wire.Step:
		return serveWhere(m, c.replica.Answers, c.match.OnStep)
	case *wire.Decide:
		if !slices.ContainsFunc(m.Keys(), c.replica.Answers) {
			return m
		}
		c.match.OnDecide(m)
	case *wire.Keep:
		if m.Copy && m.Key != c.ID() || !m.Copy && !c.replica.Answers(m.Key) {
			return m
		}
		c.history.OnKeep(m)
	case *wire.Question:
		c.history.OnQuestion(m)
	case *wire.Fetch:
		c.history.OnFetch(m)
	case *wire.Notice:
		c.history.OnNotice(m)
	case *wire.Delivery:
		return c.post.OnDelivery(m)
	default:
		if m.Keys()[0] != c.ID() {
			return m // for a peer that has gone, or that this one is about to meet
		}
		c.serveOwn(m)
	}
	return nil
}

// serveOwn takes a message that was routed to this very peer.
func (c *Core) serveOwn(m wire.Routable) {
	switch m := m.(type) {
	case *wire.Probe:
		c.overlay.OnProbe(m)
	case *wire.PutAck:
		c.replica.OnPutAck(m)
	case *wire.Copy:
		c.replica.OnCopy(m)
	case *wire.CopyAck:
		c.replica.OnCopyAck(m)
	case *wire.Checked:
		c.replica.OnChecked(m)
	case *wire.Whereabouts:
		c.replica.OnWhereabouts(m)
	case *wire.Stepped:
		c.match.OnStepped(m)
	case *wire.Decided:
		c.match.OnDecided(m)
	case *wire.KeepAck:
		c.history.OnAnswer(m.Ticket, m)
	case *wire.Reply:
		c.history.OnAnswer(m.Ticket, m)
	case *wire.Fetched:
		c.history.OnAnswer(m.Ticket, m)
	case *wire.DeliveryAck:
		c.post.OnDeliveryAck(m)
	case *wire.Enrol:
		c.bell.OnEnrol(m)
	case *wire.Enrolled:
		c.bell.OnEnrolled(m)
	}
}

// serveWhere serves the keys of a message that are ready, and returns the rest.
func serveWhere[M wire.Routable](m M, ready func(ring.ID) bool, serve func(M)) (unserved wire.Routable) {
	var now, later []int
	for i, key := range m.Keys() {
		if ready(key) {
			now = append(now, i)
		} else {
			later = append(later, i)
		}
	}
	if len(now) > 0 {
		part, _ := m.Part(now).(M)
		serve(part)
	}
	if len(later) > 0 {
		return m.Part(later)
	}
	return nil
}
