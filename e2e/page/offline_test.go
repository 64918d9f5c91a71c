package page

import (
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"

	bt "example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
)

func (u *user) setOffline(offline bool) {
	u.t.Helper()
	u.Unplug(offline)
	u.SayOffline(offline)
}

func (u *user) waitNotices(titles ...string) {
	u.t.Helper()
	u.waitTexts("#notices strong", titles...)
}

func TestGoingOffline(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.ServeOn(t, netns.Address)
	stranger := func(t *testing.T) *user { return newUser(t, browser.For(t).NewProfile(), laptop) }
	const offline, pending = "This device is offline.", "pending until this tab has joined"

	t.Run("alone", func(t *testing.T) {
		u := stranger(t).join(server.URL + "#alone")
		u.setOffline(true)
		u.waitNotices(offline)
		u.waitStatus("Offline")
		u.publish("before.xml", "<a/>", pending)
		u.look("offline")

		friend := stranger(t).join(server.URL + "#alone")
		friend.subscribe("/a")
		u.answer(true, func() { u.Run("setTimeout(() => location.reload())") })
		u.WaitFor(`performance.getEntriesByType("navigation")[0].type === "reload"`)
		u.waitNotices(offline)
		u.waitStatus("Offline")
		u.publish("after.xml", "<a/>", pending)

		u.setOffline(false)
		u.list("Published").WaitItem("before.xml", "delivered to 1")
		u.list("Published").WaitItem("after.xml", "delivered to 1")
		u.waitNotices()

		t.Log("with a link that still works")
		u.setOffline(true)
		u.waitNotices(offline)
		u.waitStatus("Offline")
		u.publish("linked.xml", "<a/>", "delivered to 1")
		u.setOffline(false)
		u.waitStatus("Connected · 1 other peer")
		u.waitNotices()
	})

	t.Run("with the server on this computer", func(t *testing.T) {
		u := stranger(t)
		u.SayOffline(true)
		u.OnLoad(`new MutationObserver(() => {
			window.saidOffline ||= document.getElementById("status")?.textContent === "Offline";
		}).observe(document, { subtree: true, childList: true })`)
		u.join(bt.Serve(t).URL)
		equal(t, "navigator.onLine", bt.Eval[bool](u.Tab, "navigator.onLine"), false)
		equal(t, "whether it ever said Offline", bt.Eval[bool](u.Tab, "saidOffline"), false)
		u.SayOffline(false)
		u.SayOffline(true)
		u.publish("a.xml", "<a/>", "nobody is subscribed")
		u.waitNotices("Nobody else is here yet.")
	})
}

func TestTheOnlyOtherMemberFallsSilent(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.Serve(t)
	u := newUser(t, browser, laptop).join(server.URL)
	friend := newUser(t, browser.NewProfile(), laptop).join(server.URL)
	friend.subscribe("/a")
	u.waitStatus("1 other peer")
	u.Run(`new MutationObserver(() => {
		window.alarm ||= document.querySelector(".notice.bad")?.textContent;
	}).observe(document.getElementById("notices"), { childList: true })`)

	// A page with the focus is never frozen.
	bt.Call(friend.Tab, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{})
	friend.Freeze()
	u.waitNotices("Nobody else is here yet.")
	u.publish("a.xml", "<a/>", "kept for 1 who is away")
	friend.Thaw()
	u.waitStatus("1 other peer")
	u.waitNotices()
	friend.WaitFor(`document.getElementById("notifications").textContent.includes("a.xml")`)
	equal(t, "the red notice", bt.Eval[string](u.Tab, `window.alarm ?? ""`), "")
}

func TestOpeningWithNoServer(t *testing.T) {
	t.Parallel()
	server := bt.Serve(t)
	browser := bt.Launch(t)
	u := newUser(t, browser, laptop).join(server.URL + "#home")
	u.subscribe("/note")
	u.publish("note.xml", "<note><title>Boil the water</title><text>Until Friday.</text></note>", "delivered to 1")
	u.WaitFor(`navigator.serviceWorker.ready`)
	for _, obstacle := range bt.Call(u.Tab, page.GetInstallabilityErrors, cdp.Empty{}).InstallabilityErrors {
		t.Errorf("the page cannot be installed: %s", obstacle.ErrorID)
	}
	u.WaitFor(`Object.values(localStorage).join().includes("Boil the water")`)
	server.Kill()

	u.OnLoad(`{
		const released = new Promise((resolve) => { window.release = resolve }), { compileStreaming } = WebAssembly;
		WebAssembly.compileStreaming = (response) => released.then(() => compileStreaming(response));
	}`)
	u.Reload()
	u.list("Notifications").WaitItem("Boil the water", "Until Friday.")
	u.waitStatus("Loading")
	u.look("before-the-program")
	u.Run("release()")
	u.waitNotices("The server is unreachable.")
	u.read("Boil the water")
	u.list("Subscriptions").WaitItem("/note")

	t.Log("the installed page starts in the network that it was last in")
	u.Close()
	app := newUser(t, browser, laptop)
	app.OnLoad(`window.matchMedia = (query) => ({ matches: query.includes("standalone") })`)
	app.Navigate(server.URL)
	app.waitAddress(server.URL + "#home")
	app.list("Subscriptions").WaitItem("/note")
}
