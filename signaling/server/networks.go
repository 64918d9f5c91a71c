package server

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/signaling"
)

// A network lives as long as it has a connection.
type network struct {
	name        string
	connections int // guarded by Server.mu

	mu  sync.Mutex
	hub *signaling.Hub
}

func (n *network) with(use func(*signaling.Hub)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	use(n.hub)
}

var shuttingDown = hubwire.Refusal{Reason: hubwire.ShuttingDown, Detail: "it is shutting down"}

func (s *Server) signal(w http.ResponseWriter, r *http.Request) {
	const longestHost = 253
	name := r.URL.Query().Get("network")
	from := signaling.Origin{Address: s.addressOf(r), Host: (&url.URL{Host: r.Host}).Hostname()}
	if !hubwire.ValidNetwork(name) || len(from.Host) > longestHost {
		http.Error(w, "the network must be 1 to 64 letters, digits, - and _", http.StatusBadRequest)
		return
	}
	// Pages of any origin may join, and there is no cookie for them to ride on.
	conn, err := websocket.Accept(smallBuffers{w}, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	socket := newSocket(s, conn, from.Address)
	if refusal := s.admit(socket, strings.Clone(name), from); refusal != nil {
		// Browsers hide an HTTP status from scripts, so this too goes over the socket.
		socket.refuse(*refusal)
		socket.finish()
	}
}

// admit hands the socket to a goroutine of its own, which frees the request and
// the handler's deep stack.
func (s *Server) admit(socket *socket, name string, from signaling.Origin) *hubwire.Refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.stopping.Err() != nil:
		return &shuttingDown
	case s.cfg.OnlyNetwork != "" && name != s.cfg.OnlyNetwork:
		return &hubwire.Refusal{Reason: hubwire.NotServed, Detail: "it is only for its group, which takes a personal link"}
	case len(s.sockets) >= s.cfg.MaxConnections:
		return &hubwire.Refusal{Reason: hubwire.ServerFull, Detail: fmt.Sprintf("it is at its limit of %d connections", s.cfg.MaxConnections)}
	case s.byAddress[from.Address] >= s.cfg.Limits.PerAddress:
		return &hubwire.Refusal{Reason: hubwire.AddressFull, Detail: fmt.Sprintf("your address is at its limit of %d connections", s.cfg.Limits.PerAddress)}
	}
	n := s.networks[name]
	if n == nil {
		cfg := signaling.Config{Network: name, Limits: s.cfg.Limits, ICEServers: s.iceServers}
		rand.Read(cfg.Seed[:])
		n = &network{name: name, hub: signaling.NewHub(cfg)}
		s.networks[name] = n
	}
	n.connections++
	s.byAddress[from.Address]++
	s.sockets[socket] = struct{}{}
	s.running.Go(func() {
		defer s.release(socket, n)
		s.converse(socket, n, from)
	})
	return nil
}

func (s *Server) converse(socket *socket, n *network, from signaling.Origin) {
	s.metrics.accepted.Inc()
	s.cfg.Log.Debug("connected", "address", from.Address)
	n.with(func(hub *signaling.Hub) { hub.Open(socket, from, s.cfg.Now()) })
	for {
		frame, err := socket.read()
		if err != nil {
			break
		}
		s.metrics.messages.Inc()
		s.metrics.bytes.Add(float64(len(frame)))
		n.with(func(hub *signaling.Hub) { hub.Receive(socket, frame, s.cfg.Now()) })
	}
	n.with(func(hub *signaling.Hub) { hub.Closed(socket) })
	socket.finish()
	s.cfg.Log.Debug("disconnected", "address", from.Address)
}

func (s *Server) release(socket *socket, n *network) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sockets, socket)
	if s.byAddress[socket.address]--; s.byAddress[socket.address] == 0 {
		delete(s.byAddress, socket.address)
	}
	if n.connections--; n.connections == 0 {
		delete(s.networks, n.name)
	}
}

func (s *Server) iceServers(member [16]byte, from signaling.Origin, now time.Time) []signaling.ICEServer {
	if s.relay == nil {
		return s.cfg.ICEServers
	}
	return append(s.relay.ICEServers(member, from.Host, now), s.cfg.ICEServers...)
}

func (s *Server) tick() {
	ticker := time.NewTicker(signaling.TickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.stopping.Done():
			return
		case <-ticker.C:
			s.eachHub(func(hub *signaling.Hub) { hub.Tick(s.cfg.Now()) })
		}
	}
}

func (s *Server) eachHub(use func(*signaling.Hub)) {
	s.mu.Lock()
	networks := slices.Collect(maps.Values(s.networks))
	s.mu.Unlock()
	for _, n := range networks {
		n.with(use)
	}
}

// addressOf follows X-Forwarded-For from its end, for as long as the one who
// added the entry is trusted. What comes before that is the client's own claim.
func (s *Server) addressOf(r *http.Request) string {
	direct, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := direct.Addr().Unmap()
	for _, entry := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		earlier, err := netip.ParseAddr(strings.TrimSpace(entry))
		if err != nil || !slices.ContainsFunc(s.cfg.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(address) }) {
			break
		}
		address = earlier.Unmap()
	}
	return signaling.AddressGroup(address)
}
