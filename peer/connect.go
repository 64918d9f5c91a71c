package peer

import (
	"context"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/hubclient"
	"example.com/pathcast/peer/internal/link"
	"example.com/pathcast/peer/internal/ring"
)

// callHub keeps the peer connected to the server until hangUpHub.
func (p *Peer) callHub() {
	ctx, cancel := context.WithCancel(p.life)
	p.hangUpHub = cancel
	p.tasks.Go(func() { p.hub.Run(ctx, hubclient.Listener{Greeted: p.greeted, Heard: p.hearHub, Lost: p.loseHub}) })
}

func (p *Peer) greeted(g hubclient.Greeting) {
	p.input(func() {
		p.synchronise(g)
		p.abandonConnecting()
	})
}

func (p *Peer) hearHub(message hubwire.Message) {
	switch m := message.(type) {
	case hubwire.Servers:
		servers := make([]link.Server, len(m))
		for i, server := range m {
			servers[i] = link.Server(server)
		}
		p.ice.SetServers(servers)
	case hubwire.Members:
		members := make([]ring.ID, len(m))
		for i, id := range m {
			members[i] = id
		}
		p.input(func() {
			p.hubErr = nil
			p.core.Introduced(members)
		})
	case hubwire.Signal:
		p.input(func() { p.core.Signalled(m.Peer, m.Payload) })
	}
}

func (p *Peer) loseHub(err error) {
	p.input(func() {
		p.hubErr = err
		p.core.HubLost()
	})
}

// abandonConnecting follows a new connection to the server, which may mean a new
// address. A link that is looking for a path from the old one would never find
// it, and until it gave up no other would be tried.
func (p *Peer) abandonConnecting() {
	for id, a := range p.links {
		if a.connecting {
			p.forget(id)
			a.Abort()
		}
	}
}

// An attempt is a link that the core has asked for, open or not.
type attempt struct {
	*link.Link
	peer  ring.ID
	offer []byte // sealed, if this end dialled

	connecting bool // it has the other end's description, and is not open yet
}

func (p *Peer) newAttempt(id core.LinkID, peer ring.ID) *attempt {
	a := &attempt{peer: peer}
	p.tasks.Add(1)
	a.Link = link.New(&p.ice, link.Events{
		Opened: func() {
			p.linkInput(id, func() {
				a.connecting = false
				p.core.LinkOpened(id)
			})
		},
		Received: func(frame []byte) { p.linkInput(id, func() { p.core.Received(id, frame) }) },
		Ended:    func() { p.linkInput(id, func() { p.forget(id) }) },
		Released: p.tasks.Done,
	})
	p.links[id] = a
	return a
}

// linkInput is input, unless the core has forgotten the link.
func (p *Peer) linkInput(id core.LinkID, feed func()) {
	p.input(func() {
		if p.links[id] != nil {
			feed()
		}
	})
}

func (p *Peer) forget(id core.LinkID) {
	delete(p.links, id)
	p.core.LinkClosed(id)
}

// negotiate runs one step of a handshake aside. A failure ends the link, which tells the core.
func (p *Peer) negotiate(a *attempt, step func() error) {
	p.tasks.Go(func() {
		if step() != nil {
			a.Abort()
		}
	})
}

func (p *Peer) dial(o core.Dial) {
	a := p.newAttempt(o.Link, o.Peer)
	p.negotiate(a, func() error {
		description, err := a.Offer()
		if err != nil {
			return err
		}
		offer := p.party.Seal(o.Peer, description, nil)
		p.linkInput(o.Link, func() {
			a.offer = offer
			p.core.Described(o.Link, offer)
		})
		return nil
	})
}

func (p *Peer) accept(o core.Accept) {
	a := p.newAttempt(o.Link, o.Peer)
	a.connecting = true
	p.negotiate(a, func() error {
		offered, err := p.party.Open(o.Peer, o.Offer, nil)
		if err != nil {
			return err
		}
		description, err := a.Answer(offered)
		if err != nil {
			return err
		}
		answer := p.party.Seal(o.Peer, description, o.Offer)
		p.linkInput(o.Link, func() { p.core.Described(o.Link, answer) })
		return nil
	})
}

func (p *Peer) complete(o core.Complete) {
	a := p.links[o.Link]
	if a == nil || a.offer == nil {
		return
	}
	offer := a.offer
	a.offer, a.connecting = nil, true
	p.negotiate(a, func() error {
		answered, err := p.party.Open(a.peer, o.Answer, offer)
		if err != nil {
			return err
		}
		return a.Complete(answered)
	})
}
