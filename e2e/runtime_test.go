package e2e

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/peer"
)

// A hostSite is an empty page, of another origin than the server's, whose tabs use pathcast.js.
type hostSite struct {
	*browsertest.Browser
	url, link string
}

func newHostSite(t *testing.T, host string) *hostSite {
	t.Helper()
	link := browsertest.ServeOn(t, host, "--no-turn").URL
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		t.Fatal(err)
	}
	site := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!doctype html><title>Host</title>")
	})}}
	site.Start()
	t.Cleanup(site.Close)
	return &hostSite{browsertest.Launch(t), site.URL, link}
}

// join returns the tab's id, or the code of the failure.
func (s *hostSite) join(tab *browsertest.Tab, options map[string]any) string {
	return browsertest.Eval[string](tab, `async (link, options) => {
		const { join } = await import(link + "pathcast.js");
		return join(options ?? {}).then((joined) => (globalThis.network = joined).status().id, (error) => error.code);
	}`, s.link, options)
}

func (s *hostSite) nativePeer(t *testing.T) (context.Context, *peer.Peer) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), browsertest.Patience)
	t.Cleanup(cancel)
	p, err := peer.Join(ctx, peer.Config{Link: s.link, Data: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Leave(ctx) })
	return ctx, p
}

const collectNotifications = `globalThis.got = []; network.subscribe("/a", (n) => { got.push(n) }).then(() => {})`

func incompressibleXML(size int) []byte {
	noise := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return []byte("<a>" + hex.EncodeToString(noise) + "</a>")
}

func TestTabsNeverShareAnIdentity(t *testing.T) {
	t.Parallel()
	for name, host := range map[string]string{"with Web Locks": "127.0.0.1", "without": netns.Address} {
		t.Run(name, func(t *testing.T) {
			site := newHostSite(t, host)
			names := map[string]string{"in-use": "in-use", "not-found": "not-found"}
			expect := func(what string, tab *browsertest.Tab, options map[string]any, want string) string {
				t.Helper()
				id := site.join(tab, options)
				if names[id] == "" && len(id) == 32 {
					names[id] = string(rune('A' + len(names) - 2))
				}
				if names[id] != want {
					t.Fatalf("%s is %q (%s), want %s", what, names[id], id, want)
				}
				return id
			}
			first, second := site.Open(site.url), site.Open(site.url)
			if locks := browsertest.Eval[bool](first, `"locks" in navigator`); locks != (host != netns.Address) {
				t.Fatalf("navigator.locks: %v", locks)
			}
			a := expect("the first tab", first, nil, "A")
			first.Run(collectNotifications)
			expect("the second tab", second, nil, "B")

			// Duplicating a tab copies its session storage.
			session := browsertest.Eval[map[string]string](first, `({...sessionStorage})`)
			first.Freeze()
			duplicate := site.Open(site.url)
			duplicate.Run(`(session) => { Object.assign(sessionStorage, session) }`, session)
			expect("a tab that asks for a frozen one's", duplicate, map[string]any{"identity": a}, "in-use")
			expect("a tab that asks for nobody's", duplicate, map[string]any{"identity": strings.Repeat("0", 32)}, "not-found")
			expect("the frozen tab's duplicate", duplicate, nil, "C")
			first.Thaw()

			first.Close()
			second.WaitFor(fmt.Sprintf(`network.identities().then((idle) => idle.length == 1 && idle[0].id == %q && idle[0].subscriptions == 1)`, a))
			second.Reload()
			expect("the second tab, reloaded", second, nil, "B")

			duplicate.Run(`network.leave()`) // C is now the last used, but has no subscriptions
			expect("another profile", duplicate, map[string]any{"profile": "other"}, "D")
			expect("a new tab", site.Open(site.url), nil, "A")
			expect("another new tab", site.Open(site.url), nil, "C")
		})
	}
}

func TestALargeDocumentGoesThroughAWorkerAndTheStore(t *testing.T) {
	t.Parallel()
	site := newHostSite(t, "127.0.0.1")
	tab := site.NewTab()
	tab.OnLoad(`const post = MessagePort.prototype.postMessage;
		MessagePort.prototype.postMessage = function (message, ...rest) {
			if (message?.[1]?.length > 1e6) globalThis.sentToWorker = true;
			return post.call(this, message, ...rest);
		}`)
	tab.Navigate(site.url)
	site.join(tab, nil)
	tab.Run(collectNotifications)
	ctx, native := site.nativePeer(t)
	document := incompressibleXML(3 << 20)
	if _, err := native.Publish(ctx, peer.Document{Bytes: document}); err != nil {
		t.Fatal(err)
	}
	tab.WaitFor(`got.length == 1 && globalThis.sentToWorker`)

	tab.Reload()
	site.join(tab, nil)
	returned := make(chan []byte, 1)
	if _, err := native.Subscribe(ctx, peer.Query{XPath: "/a"}, func(n peer.Notification) error {
		returned <- n.Document
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	tab.Run(`globalThis.stored = network.inbox().then(([n]) => n.bytes); undefined`)
	tab.WaitFor(`globalThis.sentToWorker`)
	tab.Run(`stored.then((bytes) => network.publish(bytes))`)
	select {
	case got := <-returned:
		if string(got) != string(document) {
			t.Errorf("%d bytes came back changed, of %d", len(got), len(document))
		}
	case <-ctx.Done():
		t.Error("the document never came back")
	}
}

func TestClosingATabThatKeepsNothingCancelsItsSubscriptions(t *testing.T) {
	t.Parallel()
	site := newHostSite(t, "127.0.0.1")
	ctx, native := site.nativePeer(t)
	tab := site.Open(site.url)
	site.join(tab, map[string]any{"persist": false})
	tab.Run(collectNotifications)
	if stores := browsertest.Eval[int](tab, `indexedDB.databases().then((all) => all.length + sessionStorage.length)`); stores > 0 {
		t.Errorf("it has %d stores", stores)
	}
	tab.Close()
	for range native.Changes(ctx) {
		if native.Status().Alone {
			break
		}
	}
	if receipt, err := native.Publish(ctx, peer.Document{Bytes: []byte("<a/>")}); err != nil || receipt.Matched != 0 {
		t.Errorf("got %+v, %v", receipt, err)
	}
}

func TestATabRecoversFromTheBackForwardCacheAndFromFullStorage(t *testing.T) {
	t.Parallel()
	site := newHostSite(t, "127.0.0.1")
	tab := site.Open(site.url)
	browsertest.Call(tab, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: site.url, QuotaSize: new(150e3)})
	site.join(tab, nil)
	ctx, native := site.nativePeer(t)
	tab.Run(collectNotifications)
	publishAsMail := func(document []byte) {
		t.Helper()
		if receipt, err := native.Publish(ctx, peer.Document{Bytes: document}); err != nil || receipt.Stored != 1 {
			t.Fatalf("got %+v, %v", receipt, err)
		}
	}

	// Chromium keeps pages with open connections out of its cache, and other browsers need not.
	const transition = `(type) => { dispatchEvent(new PageTransitionEvent(type, { persisted: true })) }`
	tab.Run(transition, "pagehide")
	publishAsMail([]byte("<a/>"))
	tab.Run(transition, "pageshow")
	tab.WaitFor(`got.length == 1`)

	publishAsMail(incompressibleXML(400_000))
	tab.WaitFor(`got.length == 1 && network.status().trouble == "storage" && network.status().detail.includes("is full")`)
	browsertest.Call(tab, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: site.url})
	tab.WaitFor(`got.length == 2 && network.status().trouble == ""`)
}
