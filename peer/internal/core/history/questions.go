package history

import (
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// askTries is how often a question is put.
const askTries = 3

// ask puts a question to one peer. It calls then with nil if that peer seems absent.
func (h *History) ask(m wire.Question, then func(*wire.Reply)) { h.askUpTo(askTries, m, then) }

func (h *History) askUpTo(tries int, m wire.Question, then func(*wire.Reply)) {
	m.From, m.Ticket = h.t.ID(), h.t.NewNumber()
	h.requests.start(m.Ticket, &request{send: func() { h.ring.Route(&m) }, bytes: m.Msgsize(), tries: tries, answer: func(answer wire.Message) {
		if reply, ok := answer.(*wire.Reply); ok && (reply.From == m.To || m.ToNearest()) {
			then(reply)
		} else {
			then(nil)
		}
	}})
}

// askAll puts one question to some peers, and calls then when each has replied or seems absent.
func (h *History) askAll(peers []ring.ID, m wire.Question, each func(*wire.Reply), then func()) {
	owing := len(peers)
	if owing == 0 {
		then()
	}
	for _, m.To = range peers {
		h.ask(m, func(reply *wire.Reply) {
			if reply != nil {
				each(reply)
			}
			if owing--; owing == 0 {
				then()
			}
		})
	}
}

// OnQuestion replies to a question.
func (h *History) OnQuestion(m *wire.Question) {
	answer, ok := h.serve(m.From, m.Ticket)
	if !ok {
		return
	}
	reply := &wire.Reply{From: h.t.ID(), To: m.From, Ticket: m.Ticket}
	send := func() { answer(reply) }
	switch {
	case m.Roll != nil:
		reply.Peers, reply.Span = h.known()
	case m.List != nil:
		if d := h.followDesk(); d != nil && m.To == deskKey(h.t.ID()) {
			reply.Mark = d.take(m, h.t.Now())
		}
	case len(m.Among) > 0:
		h.advise(m, reply, send)
		return
	case m.To != h.t.ID():
	case len(m.Describe) > 0:
		h.describe(m.Describe, reply, send)
		return
	case m.Browse != nil:
		h.browse(m.Browse, reply)
	case m.Trace != nil:
		reply.Endings = h.trace(m.Trace.Labels)
	case m.Count != nil:
		h.count(m.Count, reply)
	case m.Sift != nil:
		h.sift(m.Sift, reply, send)
		return
	case m.Search != nil:
		h.scan(m.Search, reply, send)
		return
	}
	send()
}

// known returns this peer and its neighbours, and the stretch of the ring in which there is nobody else.
func (h *History) known() (peers []ring.ID, span ring.Arcs) {
	peers = []ring.ID{h.t.ID()}
	for _, n := range h.ring.Neighbours() {
		peers = append(peers, n.ID)
	}
	return peers, h.span()
}

// roll finds everybody in the ring, by asking in the middle of each stretch that is still unknown.
func (h *History) roll(then func(peers []ring.ID, all bool)) {
	var peers peerQueue
	owing, all := 1, true
	var take func(asked ring.Arcs, reply *wire.Reply)
	take = func(asked ring.Arcs, reply *wire.Reply) {
		for _, id := range reply.Peers {
			peers.add(id)
		}
		for _, arc := range asked.Minus(reply.Span) {
			owing++
			h.ask(wire.Question{To: arc.Middle(), Roll: new(wire.Roll)}, func(next *wire.Reply) {
				if next == nil || !next.Span.Contains(arc.Middle()) || len(peers.ids) >= maxQueued {
					all, next = false, &wire.Reply{Span: ring.Whole()}
				}
				take(ring.Arcs{arc}, next)
			})
		}
		if owing--; owing == 0 {
			then(peers.ids, all)
		}
	}
	var own wire.Reply
	own.Peers, own.Span = h.known()
	if len(own.Peers) == 1 || !h.small() || h.t.Now()-h.rounds.rejoinedAt > repairTime {
		take(ring.Whole(), &own)
		return
	}
	// This peer may have met only a few of those who are there.
	h.ask(wire.Question{To: own.Peers[1], Roll: new(wire.Roll)}, func(other *wire.Reply) {
		if own.Peers, own.Span = h.known(); other != nil {
			own.Peers, own.Span = append(own.Peers, other.Peers...), other.Span
		}
		take(ring.Whole(), &own)
	})
}
