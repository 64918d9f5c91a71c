package page

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	bt "example.com/pathcast/internal/harness/browsertest"
)

// warning is a CAP message. One with no headline cancels the one that it refers to.
func warning(id, refersTo, headline string, lasts time.Duration) string {
	kind, references := "Alert", ""
	if refersTo != "" {
		kind, references = "Update", "<references>river,"+refersTo+",2026-01-01T00:00:00+00:00</references>"
	}
	info := fmt.Sprintf(`<info><event>Flood</event><severity>Severe</severity><expires>%s</expires>
		<senderName>River Watch</senderName><headline>%s</headline><instruction>Leave low ground.</instruction></info>`,
		time.Now().Add(lasts).Format(time.RFC3339), headline)
	if headline == "" {
		kind, info = "Cancel", ""
	}
	return fmt.Sprintf(`<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2"><identifier>%s</identifier><sender>river</sender>
		<status>Actual</status><msgType>%s</msgType>%s%s</alert>`, id, kind, references, info)
}

func (u *user) waitAlerts(want string) {
	u.t.Helper()
	// To list the alerts while one is being shown may make the browser forget it, so the worker's own note comes first.
	bt.Eventually(u.t, func() error {
		if noted := bt.Eval[string](u.Tab, `caches.match("titles").then(note => note?.text() ?? "")`); !strings.Contains(noted, want) {
			return fmt.Errorf("the service worker has announced %s, without %q", noted, want)
		}
		return nil
	})
	bt.Eventually(u.t, func() error {
		if got := bt.Eval[string](u.Tab, shown+`.then(all => all.map(n => n.title).join())`); got != want {
			return fmt.Errorf("the system alerts are %q, want %q", got, want)
		}
		return nil
	})
}

// clickAlert raises the event in the service worker, since no test can reach the system's own display.
func (u *user) clickAlert() {
	u.t.Helper()
	targets, err := chromedp.CallBrowser(u.Context(), target.GetTargets, target.GetTargetsParams{})
	must(u.t, err)
	own := bt.Call(u.Tab, target.GetTargetInfo, target.GetTargetInfoParams{}).TargetInfo.BrowserContextID
	for _, info := range targets.TargetInfos {
		if info.Type != "service_worker" || info.BrowserContextID != own {
			continue
		}
		worker, cancel := chromedp.NewContext(u.Context(), chromedp.WithTargetID(info.TargetID))
		u.t.Cleanup(cancel)
		_, err = chromedp.Run(worker, chromedp.Evaluate[[]byte](`registration.getNotifications().then(([notification]) =>
			dispatchEvent(new NotificationEvent("notificationclick", { notification })))`, chromedp.EvalAwaitPromise))
		must(u.t, err)
		return
	}
	u.t.Fatal("no service worker is running")
}

func TestWhatIsStillTrue(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.Serve(t)
	u := newUser(t, browser, setting{name: "small", width: 360, height: 740, scheme: "light", keyboard: true}).join(server.URL)
	friend := newUser(t, browser.NewProfile(), setting{name: "dark", width: 1280, height: 900, scheme: "dark"}).join(server.URL)
	friend.publish("over.xml", warning("0", "", "Flood last night", -time.Hour), "nobody")
	friend.publish("first.xml", warning("1", "", "Flood in the meadows", time.Hour), "nobody")
	friend.publish("note.xml", "<note><title>Sandbags at the hall</title></note>", "nobody")

	t.Log("a new subscription shows what is in force")
	u.push("Hide the introduction")
	u.turnAlertsOn()
	u.fill("Keywords", "flood")
	u.push("Follow")
	u.list("Notifications").WaitItem("Severe Flood in the meadows", "River Watch")
	u.waitAlerts("Flood in the meadows")
	u.waitTexts(".heading", "Severe Flood in the meadows", "Expired Flood last night")

	t.Log("an alert and its updates are one row")
	friend.publish("second.xml", warning("2", "1", "Flood in the village", time.Hour), "delivered to 1")
	u.waitTexts(".heading", "Severe Updated Flood in the village", "Expired Flood last night")
	u.waitAlerts("Flood in the village")
	u.choose("Show", "Unread")
	u.clickAlert()
	u.list("Notifications").WaitText("Leave low ground.")
	u.waitTexts("head title", "(1) Pathcast")
	u.look("updated")
	friend.publish("third.xml", warning("3", "2", "", 0), "delivered to 1")
	u.waitTexts(".heading", "Cancelled Flood in the village", "Expired Flood last night")
	u.list("Notifications").WaitText("Its sender has cancelled this.")
	u.waitAlerts("Cancelled: Flood in the village")
	u.Run(shown + `.then(([alert]) => alert.close())`)
	u.look("cancelled")
	friend.publish("stale.xml", warning("4", "", "Flood of yesterday", -time.Hour), "delivered to 1")
	u.list("Notifications").WaitItem("Expired Flood of yesterday")

	t.Log("search and the catalogue")
	search := u.Find("searchbox", "Search")
	u.tabTo(search)
	search.Fill("sandbag")
	u.waitTexts(".headline", "Sandbags at the hall")
	u.read("note.xml")
	u.push("Catalogue")
	u.list("Catalogue").WaitItem("River Watch", "documents")
	u.push("Follow “note” documents")
	u.look("catalogue")
	u.closeDialog()
	u.list("Subscriptions").WaitItem("/note", "Active")
	u.list("Notifications").WaitItem("Sandbags at the hall", "from the network’s history")

	t.Log("withdrawing")
	friend.publish("wrong.xml", "<note><title>The hall is shut</title></note>", "delivered to 1")
	u.waitAlerts("The hall is shut") // and not what had expired
	equal(t, "whether another's document can be withdrawn", strings.Contains(u.open("wrong.xml").Text(), "Withdraw"), false)
	friend.answer(true, func() { friend.activate(friend.item("Published", "wrong.xml").Find("button", "Withdraw")) })
	friend.list("Published").WaitItem("wrong.xml", "Withdrawn")
	u.list("Notifications").WaitItem("Cancelled The hall is shut", "Its author has withdrawn this.")
	friend.Find("searchbox", "Search").Fill("flood")
	friend.open("Flood in the village")
	friend.look("history")
}
