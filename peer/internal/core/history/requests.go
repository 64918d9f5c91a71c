package history

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A request is repeated until it is answered or has had its tries.
type request struct {
	send    func()
	excused func() bool // if it is set and true, the request is not late, as when it has yet to leave
	bytes   int         // of it and its answer
	tries   int         // 0 is for ever
	retry   turn.Retry
	answer  func(wire.Message) // gets nil after the last try
}

type requests struct {
	t        *turn.Turn
	byTicket map[uint64]*request
}

// A ticket names another peer's request.
type ticket struct {
	from   ring.ID
	number uint64
}

func (rs requests) start(number uint64, r *request) {
	rs.byTicket[number] = r
	r.retry.Start(rs.t.Now(), r.bytes)
	r.send()
}

func (rs requests) end(number uint64, answer wire.Message) {
	if r := rs.byTicket[number]; r != nil {
		delete(rs.byTicket, number)
		r.answer(answer)
		rs.t.MarkDue()
	}
}

func (rs requests) tick() {
	if len(rs.byTicket) == 0 {
		return
	}
	for _, number := range slices.Sorted(maps.Keys(rs.byTicket)) {
		switch r := rs.byTicket[number]; {
		case r == nil || !r.retry.Expired(rs.t.Now()):
		case r.excused != nil && r.excused():
			r.retry.Restart(rs.t.Now(), 0)
		case r.retry.Failures == r.tries:
			rs.end(number, nil)
		default:
			rs.start(number, r)
		}
	}
}

func (rs requests) hurry() {
	for _, r := range rs.byTicket {
		if r.tries == 0 {
			r.retry.Hurry(rs.t.Now(), r.bytes)
		}
	}
}

// OnAnswer takes a KeepAck, Fetched or Reply.
func (h *History) OnAnswer(ticket uint64, m wire.Message) {
	if reply, ok := m.(*wire.Reply); !ok || !reply.Later {
		h.requests.end(ticket, m)
	} else if r := h.requests.byTicket[ticket]; r != nil {
		r.retry.Restart(h.t.Now(), r.bytes)
	}
}

// maxServing bounds the work that other peers can have under way here. They ask again.
const maxServing = 256

// serve reports whether to take up a request, which is not so while an earlier
// copy of it is being worked on. It returns the function that sends the answer.
func (h *History) serve(from ring.ID, number uint64) (answer func(wire.Routable), ok bool) {
	key := ticket{from, number}
	if h.serving[key] || len(h.serving) >= maxServing {
		return nil, false
	}
	h.serving[key] = true
	return func(m wire.Routable) {
		delete(h.serving, key)
		h.ring.Route(m)
	}, true
}
