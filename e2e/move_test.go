package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
)

// A laptop is a host that can move to another network, as from home to a train.
// Nobody is told: its connections just go dead.
type laptop struct {
	netns.Host
	world  *natWorld
	routes []string
	cable  string
}

func (w *natWorld) laptop(host netns.Host, routes ...string) *laptop {
	return &laptop{host, w, routes, w.putBehindRouter(host, ordinaryNAT, routes...)}
}

func (l *laptop) move() {
	l.Shell(l.world.t, "ip link delete "+l.cable)
	l.cable = l.world.putBehindRouter(l.Host, ordinaryNAT, l.routes...)
}

func (l *laptop) proveDeliveryAcrossAMove(publish, await func(name string)) {
	// The aim is 10 s. This leaves room for a busy machine, and none for waiting out a dead socket.
	const bound = 30 * time.Second
	publish("before.xml")
	await("before.xml")
	l.move()
	moved := time.Now()
	publish("after.xml")
	await("after.xml")
	took := time.Since(moved).Round(100 * time.Millisecond)
	if l.world.t.Logf("the document took %v", took); took > bound {
		l.world.t.Fail()
	}
}

func (w *natWorld) subscriber(host netns.Host) (await func(name string)) {
	subscriber := w.start(host, "subscribe", "--network", w.link, "--json", "/a")
	subscriber.WaitText("subscribed")
	return subscriber.WaitText
}

func (w *natWorld) publisher(host netns.Host) (publish func(name string)) {
	folder := w.t.TempDir()
	w.start(host, "watch", "--network", w.link, "--data", w.t.TempDir(), "--backlog", "--every", "100ms", "--settle", "1ms", folder)
	return func(name string) {
		if err := os.Rename(hostFile(w.t, name, "<a>"+name+"</a>"), filepath.Join(folder, name)); err != nil {
			w.t.Fatal(err)
		}
	}
}

func TestACommandMovesToAnotherAddress(t *testing.T) {
	t.Parallel()
	t.Run("subscriber", func(t *testing.T) {
		t.Parallel()
		w := newNATWorld(t)
		mover := w.laptop(netns.NewHost(t), "default")
		await := w.subscriber(mover.Host)
		mover.proveDeliveryAcrossAMove(w.publisher(w.home(ordinaryNAT)), await)
	})
	t.Run("publisher", func(t *testing.T) {
		t.Parallel()
		w := newNATWorld(t)
		mover := w.laptop(netns.NewHost(t), "default")
		await := w.subscriber(w.home(ordinaryNAT))
		mover.proveDeliveryAcrossAMove(w.publisher(mover.Host), await)
	})
}

func TestATabMovesToAnotherAddress(t *testing.T) {
	open := func(w *natWorld) (*laptop, *browsertest.Tab) {
		mover := w.laptop(netns.Local(w.t), "203.0.113.0/24", "198.51.100.0/24")
		tab := browsertest.Launch(w.t).Open(w.link)
		tab.Find("status", "Network").WaitText("Connected")
		return mover, tab
	}
	t.Run("subscriber", func(t *testing.T) {
		w := newNATWorld(t)
		mover, tab := open(w)
		tab.Find("textbox", "XPath").Fill("/a")
		tab.Find("button", "Subscribe").Click()
		tab.Find("list", "Subscriptions").WaitItem("/a", "Active")
		mover.proveDeliveryAcrossAMove(w.publisher(w.home(ordinaryNAT)), func(name string) { tab.Find("list", "Notifications").WaitItem(name) })
	})
	t.Run("publisher", func(t *testing.T) {
		w := newNATWorld(t)
		await := w.subscriber(w.home(ordinaryNAT))
		mover, tab := open(w)
		mover.proveDeliveryAcrossAMove(func(name string) { tab.Drop(hostFile(t, name, "<a/>")) }, await)
	})
}
