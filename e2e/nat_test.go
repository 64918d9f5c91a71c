package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/shareddata"
)

// A natRouter is a home's or a carrier's way to the internet, in nftables' words.
type natRouter struct {
	masquerade string // flags: fully-random gives each destination a port of its own
	forward    string // rules for all that passes
}

var (
	ordinaryNAT  = natRouter{}
	symmetricNAT = natRouter{masquerade: "fully-random"}
	udpBlocked   = natRouter{forward: "meta l4proto udp drop"}
	// A packet from peer to peer passes two routers, so each drops only what leaves.
	lossyNAT = natRouter{forward: "ip saddr 192.168.0.0/16 numgen random mod 100 < 5 drop"}
)

// A natWorld is an internet with a server on it, and homes behind routers:
//
//	192.168.N.2 --- 192.168.N.1 [router] 198.51.100.(4N+2) --- [internet] --- 203.0.113.2 server
type natWorld struct {
	t        *testing.T
	internet netns.Host
	homes    int
	link     string
}

const (
	natServer  = "203.0.113.2"
	natForward = "echo 1 > /proc/sys/net/ipv4/ip_forward\n"
)

func newNATWorld(t *testing.T) *natWorld {
	w := newNATWorldWith(t, "serve")
	w.link += "/#behind-nat"
	return w
}

// newNATWorldWith takes the server's command, which prints the link.
func newNATWorldWith(t *testing.T, command ...string) *natWorld {
	netns.Require(t)
	if _, err := exec.LookPath("nft"); err != nil {
		if _, err := os.Stat("/usr/sbin/nft"); err != nil {
			shareddata.Unavailable(t, "nftables is not installed")
		}
	}
	w := &natWorld{t: t, internet: netns.NewHost(t)}
	w.internet.Shell(t, natForward)
	server := netns.NewHost(t)
	netns.Connect(t, w.internet, "203.0.113.1/24", server, natServer+"/24")
	server.Shell(t, "ip route add default via 203.0.113.1")
	w.link = w.start(server, append(command, "--listen", natServer+":8080")...).WaitLines(1)[0]
	return w
}

func (w *natWorld) start(host netns.Host, args ...string) *browsertest.Process {
	return browsertest.StartCommand(w.t, host.Command(w.t.Context(), browsertest.Binary(w.t), args...))
}

func (w *natWorld) home(kind natRouter) netns.Host {
	home := netns.NewHost(w.t)
	w.putBehindRouter(home, kind, "default")
	return home
}

// putBehindRouter returns the name of the home's new interface.
func (w *natWorld) putBehindRouter(home netns.Host, kind natRouter, routes ...string) string {
	t := w.t
	w.homes++
	gateway, public := fmt.Sprint("198.51.100.", 4*w.homes+1), fmt.Sprint("198.51.100.", 4*w.homes+2)
	lan := fmt.Sprintf("192.168.%d.", w.homes)
	router := netns.NewHost(t)
	uplink := netns.Connect(t, w.internet, gateway+"/30", router, public+"/30")
	cable := netns.Connect(t, router, lan+"1/24", home, lan+"2/24")
	for _, route := range routes {
		home.Shell(t, "ip route replace "+route+" via "+lan+"1")
	}
	router.Shell(t, natForward+fmt.Sprintf(`ip route add default via %s
nft -f - <<RULES
table ip router {
	chain translate { type nat hook postrouting priority srcnat; oifname %[2]s masquerade %[3]s; }
	chain input { type filter hook input priority filter; iifname %[2]s drop; }
	chain forward {
		type filter hook forward priority filter
		%[4]s
		iifname %[2]s ct state new drop
	}
}
RULES`, gateway, uplink, kind.masquerade, kind.forward))
	return cable
}

// cut adds rules for all that crosses the internet.
func (w *natWorld) cut(rules ...string) {
	w.internet.Shell(w.t, "nft -f - <<RULES\ntable ip internet {\nchain forward {\ntype filter hook forward priority filter\n"+
		strings.Join(rules, "\n")+"\n}\n}\nRULES")
}

// exchange has one home publish to another: a small document, and one of many packets.
func (w *natWorld) exchange(from, to netns.Host) {
	t := w.t
	texts, folder := []string{"<a>small</a>", string(incompressibleXML(200 << 10))}, t.TempDir()
	for i, text := range texts {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".xml")), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	subscriber := w.start(to, "subscribe", "--network", w.link, "--json", "/a")
	subscriber.WaitText("subscribed")
	publisher := w.start(from, "publish", "--network", w.link, "--json", folder)
	if status := publisher.Wait(); status != 0 || strings.Count(publisher.Stdout(), `"matched":1`) != len(texts) {
		t.Fatalf("publish ended with %d:\n%s%s", status, publisher.Stdout(), publisher.Stderr())
	}
	for i, line := range subscriber.WaitLines(len(texts)) {
		var got struct{ Document string }
		if err := json.Unmarshal([]byte(line), &got); err != nil || got.Document != texts[i] {
			t.Errorf("notification %d is %.200s", i, line)
		}
	}
}

// natNoTURN lets only STUN's binding requests, whose type is 1, through to the relay's port.
const natNoTURN = "ip daddr " + natServer + " tcp dport 3478 drop\n" +
	"ip daddr " + natServer + " udp dport 3478 @th,64,16 != 1 drop"

func TestDocumentsCrossNATs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		from, to natRouter
		cut      []string
	}{
		"two ordinary NATs, with STUN alone": {ordinaryNAT, ordinaryNAT, []string{natNoTURN}},
		"two symmetric NATs":                 {symmetricNAT, symmetricNAT, nil},
		"UDP blocked at both ends":           {udpBlocked, udpBlocked, nil},
		"5% loss":                            {lossyNAT, lossyNAT, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newNATWorld(t)
			w.cut(c.cut...)
			w.exchange(w.home(c.from), w.home(c.to))
		})
	}
}

func TestAHostRelaysForMembersWithUDPBlocked(t *testing.T) {
	t.Parallel()
	w := newNATWorldWith(t, "host", "--data", t.TempDir())
	w.exchange(w.home(udpBlocked), w.home(udpBlocked))
}

func TestATabWithUDPBlockedReachesASymmetricNAT(t *testing.T) {
	w := newNATWorld(t)
	subscriber := w.start(w.home(symmetricNAT), "subscribe", "--network", w.link, "--json", "/a")
	subscriber.WaitText("subscribed")
	w.putBehindRouter(netns.Local(t), udpBlocked, "203.0.113.0/24", "198.51.100.0/24")
	tab := browsertest.Launch(t).Open(w.link)
	tab.Find("status", "Network").WaitText("Connected")
	file := filepath.Join(t.TempDir(), "from-the-tab.xml")
	if err := os.WriteFile(file, incompressibleXML(200<<10), 0o600); err != nil {
		t.Fatal(err)
	}
	tab.Drop(file)
	subscriber.WaitText("from-the-tab.xml")
}

func TestPeersThatCannotConnectTalkThroughAThird(t *testing.T) {
	t.Parallel()
	w := newNATWorld(t)
	from, to, third := w.home(ordinaryNAT), w.home(ordinaryNAT), w.home(ordinaryNAT)
	const pair = "{ 198.51.100.6, 198.51.100.10 }"
	w.cut(natNoTURN, "ip saddr "+pair+" ip daddr "+pair+" drop")
	w.start(third, "subscribe", "--network", w.link, "/other").WaitText("subscribed")
	w.exchange(from, to)
}
