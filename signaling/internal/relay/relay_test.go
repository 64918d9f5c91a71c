package relay

import (
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"

	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/signaling"
)

func TestMain(m *testing.M) { netns.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, cfg Config) *Server {
	t.Helper()
	netns.Require(t)
	cfg.Listen = ":0"
	s := must(Start(cfg))
	t.Cleanup(func() { s.Close() })
	return s
}

func credentials(s *Server, member byte, issued time.Time) signaling.ICEServer {
	return s.ICEServers([16]byte{member}, "localhost", issued)[1]
}

func dial(t *testing.T, s *Server, transport string, ice signaling.ICEServer) *turn.Client {
	t.Helper()
	address := "127.0.0.1:" + strconv.Itoa(s.Port())
	var conn net.PacketConn
	if transport == "tcp" {
		conn = turn.NewSTUNConn(must(net.Dial("tcp", address)))
	} else {
		conn = must(net.ListenPacket("udp4", "127.0.0.1:0"))
	}
	client := must(turn.NewClient(&turn.ClientConfig{
		STUNServerAddr: address, TURNServerAddr: address, Conn: conn, Username: ice.Username, Password: ice.Credential,
		LoggerFactory: &logging.DefaultLoggerFactory{Writer: io.Discard},
	}))
	if err := client.Listen(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		client.Close()
		conn.Close()
	})
	return client
}

// pair returns two allocations that have let each other in.
func pair(t *testing.T, s *Server, transport string) (a, b net.PacketConn) {
	t.Helper()
	clientA, clientB := dial(t, s, transport, credentials(s, 1, time.Now())), dial(t, s, "udp", credentials(s, 2, time.Now()))
	a, b = must(clientA.Allocate()), must(clientB.Allocate())
	if errA, errB := clientA.CreatePermission(b.LocalAddr()), clientB.CreatePermission(a.LocalAddr()); errA != nil || errB != nil {
		t.Fatal(errA, errB)
	}
	return a, b
}

func read(conn net.PacketConn) (text string, from net.Addr) {
	buffer := make([]byte, 1500)
	_ = conn.SetReadDeadline(time.Now().Add(20 * time.Second))
	n, from, _ := conn.ReadFrom(buffer)
	return string(buffer[:n]), from
}

func pass(t *testing.T, from, to net.PacketConn, text string) {
	t.Helper()
	must(from.WriteTo([]byte(text), to.LocalAddr()))
	if got, source := read(to); got != text || source.String() != from.LocalAddr().String() {
		t.Errorf("got %q from %v, want %q from %v", got, source, text, from.LocalAddr())
	}
}

func TestSTUNTellsTheAddress(t *testing.T) {
	s := start(t, Config{})
	if seen := addrPort(must(dial(t, s, "udp", signaling.ICEServer{}).SendBindingRequest())); !seen.Addr().IsLoopback() || seen.Port() == 0 {
		t.Errorf("seen as %v", seen)
	}
}

func TestAllocationsReachEachOther(t *testing.T) {
	for name, address := range map[string]netip.Addr{"own address": {}, "behind a NAT": netip.MustParseAddr("203.0.113.7")} {
		for _, transport := range []string{"udp", "tcp"} {
			t.Run(name+"/"+transport, func(t *testing.T) {
				a, b := pair(t, start(t, Config{Address: address}), transport)
				pass(t, a, b, "there")
				pass(t, b, a, "and back")
			})
		}
	}
}

func TestTheHostsServicesAreClosedUnlessNamed(t *testing.T) {
	for _, allow := range []string{"", "10.0.0.0/8", "10.99.0.1/32"} {
		var cfg Config
		if allow != "" {
			cfg.Allow = []netip.Prefix{netip.MustParsePrefix(allow)}
		}
		s := start(t, cfg)
		a, b := pair(t, s, "udp")
		service := must(net.ListenPacket("udp", net.JoinHostPort(s.cfg.Address.String(), "0")))
		defer service.Close()

		must(a.WriteTo([]byte("relayed"), service.LocalAddr()))
		pass(t, a, b, "so the first has been handled")
		must(service.WriteTo([]byte("direct"), service.LocalAddr()))
		if first, _ := read(service); (first == "relayed") != strings.HasSuffix(allow, "/32") {
			t.Errorf("allowing %q, the service first got %q", allow, first)
		}
	}
}

func TestTheAddressBehindTheMachinesNameIsItsOwn(t *testing.T) {
	s := start(t, Config{Host: "203.0.113.7", PageHost: "203.0.113.8"})
	client := dial(t, s, "udp", credentials(s, 1, time.Now()))
	must(client.Allocate())
	for address, want := range map[string]bool{"203.0.113.7": false, "203.0.113.8": false, "203.0.113.9": true} {
		if err := client.CreatePermission(&net.UDPAddr{IP: net.ParseIP(address)}); (err == nil) != want {
			t.Errorf("permission for %s: %v", address, err)
		}
	}
}

func TestPrivateRangesAreRefusedUnlessAllowed(t *testing.T) {
	s := start(t, Config{Allow: []netip.Prefix{netip.MustParsePrefix("172.16.5.0/24")}})
	client := dial(t, s, "udp", credentials(s, 1, time.Now()))
	must(client.Allocate())
	for address, want := range map[string]bool{"172.16.5.5": true, "172.16.6.5": false, "127.0.0.2": false} {
		if err := client.CreatePermission(&net.UDPAddr{IP: net.ParseIP(address)}); (err == nil) != want {
			t.Errorf("permission for %s: %v", address, err)
		}
	}
}

func TestPolicy(t *testing.T) {
	p := policy{own: []netip.Addr{netip.MustParseAddr("203.0.113.7")}}
	for text := range strings.FieldsSeq(`203.0.113.7 0.0.0.0 0.1.2.3 127.9.9.9 10.1.1.1 192.168.0.1 169.254.7.7 100.64.0.1
		224.0.0.251 255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 64:ff9b::a00:1 2002:a00:1::`) {
		if p.allows(netip.MustParseAddr(text)) {
			t.Errorf("%s is allowed", text)
		}
	}
	for _, text := range []string{"203.0.113.8", "2001:db8::1"} {
		if !p.allows(netip.MustParseAddr(text)) {
			t.Errorf("%s is refused", text)
		}
	}
}

func TestCredentials(t *testing.T) {
	s := start(t, Config{})
	expired := credentials(s, 1, time.Now().Add(-signaling.CredentialLifetime-time.Minute))
	extended := credentials(s, 1, time.Now())
	extended.Credential = expired.Credential
	for name, ice := range map[string]signaling.ICEServer{
		"expired": expired, "extended": extended, "another server's": credentials(start(t, Config{}), 1, time.Now()),
	} {
		if _, err := dial(t, s, "udp", ice).Allocate(); err == nil {
			t.Errorf("%s credentials got an allocation", name)
		}
	}
	if _, _, ok := s.authenticate(&turn.RequestAttributes{Username: expired.Username, Method: stun.MethodRefresh, SrcAddr: &net.UDPAddr{}}); !ok {
		t.Error("a link would die with its credentials")
	}
	if _, err := dial(t, s, "tcp", credentials(s, 1, time.Now())).AllocateTCP(); err == nil {
		t.Error("TCP is relayed")
	}
}

func TestAllocationQuota(t *testing.T) {
	s := start(t, Config{})
	greedy := credentials(s, 1, time.Now())
	for range allocationsPerMember {
		must(dial(t, s, "udp", greedy).Allocate())
	}
	if _, err := dial(t, s, "tcp", greedy).Allocate(); err == nil {
		t.Error("a member went past its quota")
	}
	if _, err := dial(t, s, "udp", credentials(s, 2, time.Now())).Allocate(); err != nil {
		t.Errorf("another member is refused: %v", err)
	}
}

func TestPermissionQuota(t *testing.T) {
	s := start(t, Config{})
	client := dial(t, s, "udp", credentials(s, 1, time.Now()))
	allocation := must(client.Allocate())
	for i := range permissionsPerAllocation + 1 {
		if err := client.CreatePermission(&net.UDPAddr{IP: net.IPv4(203, 0, 113, byte(i))}); (err == nil) != (i < permissionsPerAllocation) {
			t.Fatalf("permission %d: %v", i+1, err)
		}
	}
	allocation.Close()
	must(client.SendBindingRequest()) // answered once the closing has been handled
	s.quotas.mu.Lock()
	defer s.quotas.mu.Unlock()
	if q := &s.quotas; q.total+len(q.permissions)+len(q.byMember)+len(q.byAddress)+len(q.rates) > 0 {
		t.Errorf("counts outlive their allocation: %+v", q)
	}
}

func TestNewKeysDoNotStretchAnAddressesQuota(t *testing.T) {
	var q quotas
	granted := 0
	for i := range allocationsPerAddress + 1 {
		if q.take(owner{member: strconv.Itoa(i), address: "one"}) != nil {
			granted++
		}
	}
	if granted != allocationsPerAddress {
		t.Errorf("granted %d", granted)
	}
}

func TestPacketsOverTheRateAreDropped(t *testing.T) {
	a, b := pair(t, start(t, Config{BytesPerSecond: 100}), "udp")
	must(a.WriteTo(make([]byte, 101), b.LocalAddr()))
	pass(t, a, b, "within the rate")
}
