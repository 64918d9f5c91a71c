// Package relay is the built-in STUN and TURN server, for members of the hub only.
package relay

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"

	"example.com/pathcast/signaling"
)

const (
	realm = "pathcast"

	DefaultRate = 8_000_000
)

// Config sets up a Server.
type Config struct {
	// Listen is HOST:PORT, for both UDP and TCP. With no port it is 3478, or
	// any free one if that is taken.
	Listen string
	// Host is the name that peers are given. By default each gets the one by
	// which it reached the page.
	Host string
	// PageHost is the name of the page, if it is known beforehand. What it and
	// Host lead to counts as the machine's own, as it does behind a NAT.
	PageHost string
	// Address is the one that relayed packets are seen to come from. By default
	// it is Listen's, or else the machine's.
	Address netip.Addr
	// Allow opens private ranges. One of the machine's own addresses opens only
	// to a prefix that is that address alone.
	Allow []netip.Prefix
	// BytesPerSecond bounds what is relayed for one client address.
	BytesPerSecond int
}

// A Server is running until Close.
type Server struct {
	Relayed, Refused, Dropped atomic.Uint64 // bytes; requests; packets

	cfg    Config
	secret string
	bound  netip.AddrPort
	policy policy
	quotas quotas
	turn   *turn.Server
	ports  sync.Map // the open allocations' *port, by number
}

// Start listens, and serves in the background.
func Start(cfg Config) (*Server, error) {
	own, err := ownAddresses()
	if err != nil {
		return nil, err
	}
	packets, streams, err := listen(cfg.Listen)
	if err != nil {
		return nil, err
	}
	s := &Server{cfg: cfg, secret: rand.Text(), bound: addrPort(streams.Addr())}
	if !cfg.Address.IsValid() {
		s.cfg.Address = bestAddress(s.bound.Addr(), own)
	}
	s.policy = policy{own: slices.Concat(own, lookUp(cfg.Host, cfg.PageHost), []netip.Addr{s.cfg.Address}), allow: cfg.Allow}
	s.quotas.bytesPerSecond = cmp.Or(cfg.BytesPerSecond, DefaultRate)

	s.turn, err = turn.NewServer(turn.ServerConfig{
		Realm:               realm,
		AuthHandler:         s.authenticate,
		StrictAddressFamily: true,
		LoggerFactory:       &logging.DefaultLoggerFactory{Writer: io.Discard},
		PacketConnConfigs:   []turn.PacketConnConfig{{PacketConn: packets, RelayAddressGenerator: allocator{s}, PermissionHandler: s.permit}},
		ListenerConfigs:     []turn.ListenerConfig{{Listener: newListener(streams), RelayAddressGenerator: allocator{s}, PermissionHandler: s.permit}},
		EventHandler: turn.EventHandler{
			OnPermissionCreated: func(client, _ net.Addr, _, _, _ string, _ net.Addr, _ net.IP) {
				s.quotas.countPermission(client, +1)
			},
			OnPermissionDeleted: func(client, _ net.Addr, _, _, _ string, _ net.Addr, _ net.IP) {
				s.quotas.countPermission(client, -1)
			},
			OnChannelCreated: func(client, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) {
				s.quotas.countPermission(client, +1)
			},
			OnChannelDeleted: func(client, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) {
				s.quotas.countPermission(client, -1)
			},
		},
	})
	if err != nil {
		return nil, errors.Join(err, packets.Close(), streams.Close())
	}
	return s, nil
}

func listen(address string) (packets net.PacketConn, streams net.Listener, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, nil, err
	}
	tries := []string{port}
	if port == "" || port == "0" { // a free TCP port may be taken for UDP
		tries = []string{cmp.Or(port, "3478"), "0", "0", "0"}
	}
	for _, port := range tries {
		if streams, err = net.Listen("tcp", net.JoinHostPort(host, port)); err != nil {
			continue
		}
		if packets, err = net.ListenPacket("udp", streams.Addr().String()); err == nil {
			return packets, streams, nil
		}
		streams.Close()
	}
	return nil, nil, err
}

// Port returns the port for both UDP and TCP.
func (s *Server) Port() int { return int(s.bound.Port()) }

// Allocations returns how many are open.
func (s *Server) Allocations() int { return s.quotas.allocations() }

// Close ends all allocations.
func (s *Server) Close() error { return s.turn.Close() }

// ICEServers returns this server, with credentials, for a member that knows the
// machine as host.
func (s *Server) ICEServers(member [16]byte, host string, now time.Time) []signaling.ICEServer {
	host = cmp.Or(s.cfg.Host, host)
	if ip, _ := netip.ParseAddr(host); ip.IsLoopback() || ip.IsUnspecified() || host == "localhost" {
		// Browsers never reach a relay through loopback, and would wait for it.
		host = s.cfg.Address.String()
	}
	address := net.JoinHostPort(host, strconv.Itoa(s.Port()))
	user := fmt.Sprintf("%d:%x", now.Add(signaling.CredentialLifetime).Unix(), member)
	return []signaling.ICEServer{
		{URL: "stun:" + address},
		{URL: "turn:" + address + "?transport=udp", Username: user, Credential: s.password(user)},
		{URL: "turn:" + address + "?transport=tcp", Username: user, Credential: s.password(user)},
	}
}

func (s *Server) password(user string) string {
	mac := hmac.New(sha256.New, []byte(s.secret))
	mac.Write([]byte(user))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// authenticate lets expired credentials keep an allocation, though not make one:
// WebRTC cannot change them on a link that is open.
func (s *Server) authenticate(request *turn.RequestAttributes) (userID string, key []byte, ok bool) {
	expiry, member, _ := strings.Cut(request.Username, ":")
	seconds, err := strconv.ParseInt(expiry, 10, 64)
	if err != nil || request.Method == stun.MethodAllocate && time.Now().Unix() > seconds {
		return "", nil, false
	}
	owner := owner{member: member, address: signaling.AddressGroup(addrPort(request.SrcAddr).Addr())}
	return owner.String(), turn.GenerateAuthKey(request.Username, realm, s.password(request.Username)), true
}

// permit grants the relay's own address, for the sake of its other allocations.
// Each packet's port is checked as it is sent.
func (s *Server) permit(client net.Addr, peer net.IP) bool {
	address, _ := netip.AddrFromSlice(peer)
	address = address.Unmap()
	if (address == s.cfg.Address || s.policy.allows(address)) && s.quotas.mayPermit(client) {
		return true
	}
	s.Refused.Add(1)
	return false
}

func addrPort(address net.Addr) netip.AddrPort {
	ap := address.(interface{ AddrPort() netip.AddrPort }).AddrPort()
	return netip.AddrPortFrom(ap.Addr().Unmap(), ap.Port())
}
