package mesh

import (
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Send makes one attempt to get a message to a contact.
func (m *Mesh) Send(p *Contact, message wire.Message) {
	if p.Direct() {
		m.SendOn(p.Link, message)
	} else if frame := m.wrap(p.Route, p.ID, message); !m.relay(frame) {
		m.t.Raise(Stranded{Frame: frame, lastResort: func() {
			if p.Link != nil {
				m.SendOn(p.Link, message)
			}
		}})
	}
}

// SendBy makes one attempt to get a message to any peer, by way of others.
func (m *Mesh) SendBy(route []ring.ID, to ring.ID, message wire.Message) {
	m.relayOrStrand(m.wrap(route, to, message), false)
}

// Reply sends a message back along the way that a stranded frame came, in the
// name of the peer that it was for.
func (m *Mesh) Reply(s Stranded, message wire.Message) {
	back := s.Frame.Trail
	slices.Reverse(back)
	m.relayOrStrand(&wire.Relay{From: s.Frame.To, To: s.Frame.From, Trail: back[:1], Ahead: back[1:], Frame: wire.Append(nil, message)}, false)
}

// Detour sends a stranded frame on through a contact that has a working link.
func (m *Mesh) Detour(s Stranded, through *Contact) { m.SendOn(through.Link, s.Frame) }

// GiveUp drops a stranded frame, unless a doubted link may still carry it.
func (m *Mesh) GiveUp(s Stranded) {
	if s.lastResort != nil {
		s.lastResort()
	}
}

func (m *Mesh) wrap(route []ring.ID, to ring.ID, message wire.Message) *wire.Relay {
	return &wire.Relay{From: m.t.ID(), To: to, Ahead: route, Publishing: wire.Publishing(message), Frame: wire.Append(nil, message)}
}

func (m *Mesh) relayOrStrand(frame *wire.Relay, passingOn bool) {
	if !m.relay(frame) {
		m.t.Raise(Stranded{Frame: frame, PassingOn: passingOn})
	}
}

// relay passes a frame as far along its route as a link reaches.
func (m *Mesh) relay(frame *wire.Relay) bool {
	way := append(slices.Clone(frame.Ahead), frame.To)
	for i, id := range slices.Backward(way) {
		if p := m.contacts[id]; p != nil && p.Direct() && id != frame.From {
			frame.Ahead = way[min(i+1, len(frame.Ahead)):len(frame.Ahead)]
			p.Link.RelayingUntil = m.t.Now() + HopWait
			m.SendOn(p.Link, frame)
			return true
		}
	}
	// The route names a neighbour that this peer itself reaches only through others.
	for i, id := range slices.Backward(way) {
		p := m.contacts[id]
		if p == nil || !p.Usable(m.t.Now()) || len(p.Route) == 0 || len(p.Route)+len(frame.Ahead)-i > wire.MaxRoute {
			continue
		}
		if first := m.contacts[p.Route[0]]; first != nil && first.Direct() && !slices.Contains(frame.Trail, first.ID) {
			frame.Ahead = slices.Concat(p.Route[1:], way[i:len(frame.Ahead)])
			m.SendOn(first.Link, frame)
			return true
		}
	}
	return false
}

func (m *Mesh) onRelay(frame *wire.Relay) {
	if frame.To != m.t.ID() {
		if len(frame.Trail) < wire.MaxRoute {
			frame.Trail = append(frame.Trail, m.t.ID())
			m.relayOrStrand(frame, true)
		}
		return
	}
	// A malformed frame bans nobody here: any peer on the way may have made it.
	messages, err := wire.Decode(frame.Frame)
	p, now := m.Contact(frame.From), m.t.Now()
	if err != nil || p == nil || now < p.BannedUntil {
		return
	}
	slices.Reverse(frame.Trail)
	m.doubtBypassed(p)
	if !p.Usable(now) {
		m.t.Raise(Up{Peer: p, Relayed: true})
	}
	p.Route, p.HeardAt, p.RelayedUntil = frame.Trail, now, now+DoubtAfter
	for _, message := range messages {
		m.receive(p, message)
	}
}
