package page

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"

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
