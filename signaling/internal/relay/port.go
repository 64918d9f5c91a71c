package relay

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"
)

var (
	errQuota   = errors.New("over the quota of allocations")
	errUDPOnly = errors.New("only UDP is relayed") // clients may still come over TCP
)

// An allocator opens a port for each allocation.
type allocator struct{ *Server }

func (allocator) Validate() error { return nil }

func (allocator) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errUDPOnly
}

func (allocator) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errUDPOnly }

func (a allocator) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	p := &port{server: a.Server, owner: parseOwner(request.UserID)}
	if p.rate = a.quotas.take(p.owner); p.rate == nil {
		a.Refused.Add(1)
		return nil, nil, errQuota
	}
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(a.bound.Addr(), 0)))
	if err != nil {
		a.quotas.release(p.owner)
		return nil, nil, err
	}
	p.PacketConn, p.number = conn, addrPort(conn.LocalAddr()).Port()
	a.ports.Store(p.number, p)
	return p, p.public(), nil
}

// A port is an allocation's socket, with the policy and the rate applied.
//
// Packets between two allocations never leave the machine. So two peers connect
// even when a firewall lets only the listening port through, or when the
// machine does not know its public address.
type port struct {
	net.PacketConn
	server *Server
	owner  owner
	rate   *rate.Limiter
	number uint16
	closed sync.Once
}

func (p *port) public() net.Addr {
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(p.server.cfg.Address, p.number))
}

func (p *port) local() net.Addr {
	address := p.server.bound.Addr()
	if address.IsUnspecified() {
		address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(address, p.number))
}

// sibling returns the allocation that has an address, if any has.
func (p *port) sibling(address netip.AddrPort) *port {
	if other, ok := p.server.ports.Load(address.Port()); ok && slices.Contains(p.server.policy.own, address.Addr()) {
		return other.(*port)
	}
	return nil
}

func (p *port) WriteTo(packet []byte, to net.Addr) (int, error) {
	if other := p.sibling(addrPort(to)); other != nil {
		to = other.local()
	} else if !p.server.policy.allows(addrPort(to).Addr()) {
		p.server.Dropped.Add(1)
		return len(packet), nil
	}
	if !p.charge(len(packet)) {
		return len(packet), nil
	}
	return p.PacketConn.WriteTo(packet, to)
}

func (p *port) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		n, from, err := p.PacketConn.ReadFrom(packet)
		if err != nil {
			return n, from, err
		}
		if other := p.sibling(addrPort(from)); other != nil {
			return n, other.public(), nil // its sender has been charged
		}
		if p.charge(n) {
			return n, from, nil
		}
	}
}

func (p *port) charge(bytes int) bool {
	if !p.rate.AllowN(time.Now(), bytes) {
		p.server.Dropped.Add(1)
		return false
	}
	p.server.Relayed.Add(uint64(bytes))
	return true
}

func (p *port) Close() error {
	p.closed.Do(func() {
		p.server.ports.Delete(p.number)
		p.server.quotas.release(p.owner)
	})
	return p.PacketConn.Close()
}
