package replica

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/wire"
)

const maxPolls = 1024

// A poll asks the other holders of a stretch whether they have what this one
// has. Like a replication, it counts only if they were its holders throughout.
type poll struct {
	check   *wire.Check
	tickets []uint64 // of the answers that are owed
	due     time.Duration
}

// OnCheck takes a Check, and reports false if it must wait, or is for another peer.
func (r *Replica) OnCheck(m *wire.Check) bool {
	if m.To != nil && *m.To != r.t.ID() || m.To == nil && !r.Answers(m.Keys()[0]) {
		return false
	}
	stretch := m.Summary.Stretch
	answer := &wire.Checked{To: m.From, Ticket: m.Ticket}
	if m.To == nil && !r.answersAll(stretch) {
		answer.Vouched = r.Vouched()
		r.overlay.Send(m.From, answer)
		return true
	}
	own := r.store.Summarise(stretch)
	answer.Same, answer.Count = m.Summary.Matches(own), own.Count
	if answer.Same && m.To == nil {
		r.startPoll(m)
	} else {
		r.t.AfterWrite(func() { r.overlay.Send(m.From, answer) })
	}
	return true
}

func (r *Replica) answersAll(stretch wire.Stretch) bool {
	return len(stretch.Arcs().Minus(r.Vouched())) == 0
}

func (r *Replica) startPoll(m *wire.Check) {
	if len(r.polls) >= maxPolls {
		return
	}
	stretch, own := m.Summary.Stretch, r.t.NewNumber()
	p := &poll{check: m, tickets: []uint64{own}, due: r.t.Now() + turn.FirstWait}
	r.polls = append(r.polls, p)
	for _, n := range r.neighbours {
		for _, arc := range n.claim.Intersect(stretch.Arcs()) {
			part := &wire.Check{From: r.t.ID(), To: new(n.ID), Ticket: r.t.NewNumber(), Summary: r.store.Summarise(stretch.Within(arc))}
			p.tickets = append(p.tickets, part.Ticket)
			r.overlay.Send(n.ID, part)
		}
	}
	r.t.AfterWrite(func() { r.countVote(&wire.Checked{Ticket: own, Same: true}) })
}

func (r *Replica) countVote(m *wire.Checked) {
	i := slices.IndexFunc(r.polls, func(p *poll) bool { return slices.Contains(p.tickets, m.Ticket) })
	if i < 0 {
		return
	}
	p := r.polls[i]
	p.tickets = slices.DeleteFunc(p.tickets, func(ticket uint64) bool { return ticket == m.Ticket })
	if m.Same && len(p.tickets) > 0 {
		return
	}
	r.polls = slices.Delete(r.polls, i, i+1)
	if r.answersAll(p.check.Summary.Stretch) {
		r.overlay.Send(p.check.From, &wire.Checked{To: p.check.From, Ticket: p.check.Ticket, Same: m.Same, Count: p.check.Summary.Count})
	} else {
		r.overlay.Resend(p.check)
	}
}

// restartPolls follows a change of who holds what.
func (r *Replica) restartPolls() {
	for _, p := range r.polls {
		r.overlay.Resend(p.check)
	}
	r.polls = nil
}

// tickPolls forgets those that their origins have repeated by now.
func (r *Replica) tickPolls() {
	r.polls = slices.DeleteFunc(r.polls, func(p *poll) bool { return r.t.Now() > p.due })
}
