package page

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	bt "example.com/pathcast/internal/harness/browsertest"
)

// read opens a notification, and waits for its document.
func (u *user) read(texts ...string) {
	u.t.Helper()
	item := u.item("Notifications", texts...)
	u.activate(item.Find("DisclosureTriangle", ""))
	item.Find("group", "Document").WaitText("<")
}

func (v *visit) reading() {
	v.push("Mark all read")
	v.waitTexts("head title", "Pathcast")
	v.fill("Name (optional)", "Bargains")
	v.subscribe("//item[price < 10]/title")
	v.subscribe("/log/line[@level = 'error']")

	latin1 := "<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<item><title>Cr\xeapes</title><price>3</price></item>"
	v.friend.publish("latin1.xml", latin1, "delivered to 1")
	var log strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&log, `<line level="%s">event %d</line>`, map[bool]string{true: "error", false: "info"}[i%1500 == 1000], i)
	}
	v.friend.publish("log.xml", "<log>"+log.String()+"</log>", "delivered to 1")
	v.friend.publish("board.xml", readFile(v.t, fixture(v.t, "offers.xml")), "delivered to 1")
	v.waitTexts("head title", "(3) Pathcast")

	v.read("board.xml", "Paperbacks")
	v.waitTexts("mark.line", "<title>Paperbacks</title>")
	v.waitTexts("head title", "(2) Pathcast")
	v.look("inbox")

	v.read("log.xml")
	v.waitTexts("mark.line", `<line level="error">event 1000</line>`)
	v.push("Next match")
	v.waitTexts("mark.line", `<line level="error">event 2500</line>`)
	document := v.Find("group", "Document")
	equal(v.t, "whether a far line is drawn unasked", strings.Contains(document.Text(), "event 2750<"), false)
	v.activate(document.FindAll("button", "")[1]) // Show more
	document.WaitText("event 2750<")

	count := len(v.list("Notifications").Items())
	v.Reload()
	v.waitItems("Notifications", count)
	v.list("Subscriptions").WaitItem("Bargains", "Active")
	v.waitTexts("head title", "(1) Pathcast")
	v.choose("Show", "Bargains")
	v.waitTexts(".headline", "Paperbacks", "Crêpes")
	v.read("latin1.xml")
	equal(v.t, "the download", readFile(v.t, v.download("Download", "latin1.xml")), latin1)
	v.push("Delete")
	v.waitTexts(".headline", "Paperbacks")
	v.choose("Show", "Unread")
	v.waitPageText("Nothing here")
	v.choose("Show", "Everything")
	v.waitItems("Notifications", count-1)
}

func (v *visit) hostileText() {
	const markup = `<img src=x onerror=window.ran=1>`
	v.fill("Name (optional)", markup)
	v.subscribe(`/svg[not(. = '` + markup + `')]`)
	v.friend.publish(markup+".svg", `<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1">
		<title><![CDATA[`+markup+`]]></title><script>window.ran=1</script></svg>`, "delivered to 1")
	v.read(markup + ".svg")
	v.Find("group", "Document").WaitText("<script>window.ran=1</script>")
	equal(v.t, "the headline", v.texts(".headline")[0], markup)
	equal(v.t, "the number of elements made from text", len(v.texts("main :is(img, script, iframe, object, svg[onload])")), 0)
	equal(v.t, "whether a script ran", bt.Eval[bool](v.Tab, `"ran" in window`), false)
}

// shown is a script for the system notifications on display.
const shown = `navigator.serviceWorker.ready.then(worker => worker.getNotifications())`

func (u *user) turnAlertsOn() {
	u.t.Helper()
	_, err := chromedp.CallBrowser(u.Context(), browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: "granted",
	})
	must(u.t, err)
	u.push("Alert me")
	u.Find("button", "Stop alerts")
}

func (v *visit) systemAlerts() {
	if !bt.Eval[bool](v.Tab, "isSecureContext") {
		v.push("Alert me")
		v.waitPageText("System notifications need HTTPS")
		v.look("needs-https")
		return
	}
	v.turnAlertsOn()
	v.subscribe("/news")
	sibling := newUser(v.t, v.browser, v.setting).join(v.server.URL)
	sibling.subscribe("/news")

	// The user dismisses the first alert before the second tab announces the same document.
	sibling.Run(`{
		const post = ServiceWorker.prototype.postMessage;
		const released = new Promise(resolve => { window.release = resolve });
		ServiceWorker.prototype.postMessage = function (message) {
			window.announced = released.then(() => post.call(this, message));
		};
	}`)
	v.friend.publish("first.xml", "<news><title>First</title></news>", "delivered to 2")
	v.WaitFor(shown + `.then(all => all.length === 1 && all[0].title === "First" && (all[0].close(), true))`)
	sibling.WaitFor("'announced' in window")
	sibling.Run("release(), announced")
	sibling.publish("second.xml", "<news><title>Second</title></news>", "delivered to 2")
	v.WaitFor(shown + `.then(all => all.some(({ title }) => title === "Second"))`)
	equal(v.t, "the number of alerts", bt.Eval[int](v.Tab, shown+".then(all => all.length)"), 1)

	// The closed tab's subscription is pointed out, its mail is kept, and a click opens it.
	sibling.Close()
	v.waitPageText("A closed tab has 1 subscription")
	v.friend.publish("third.xml", "<news/>", "delivered to 1, kept for 1 who is away")
	v.look("idle-identity")
	reopened := newUser(v.t, v.browser, v.setting).join(bt.Eval[string](v.Tab, `document.querySelector("#notices a").href`))
	reopened.list("Notifications").WaitItem("third.xml")
	reopened.push("Cancel")
	reopened.waitItems("Subscriptions", 0)
	reopened.Close()
}

func TestComingBack(t *testing.T) {
	t.Parallel()
	chromium, server := bt.Launch(t), bt.Serve(t)
	u := newUser(t, chromium, laptop).join(server.URL)
	friend := newUser(t, chromium.NewProfile(), laptop).join(server.URL)
	u.turnAlertsOn()
	u.subscribe("/news")
	u.Navigate(server.URL + "healthz")
	friend.waitStatus("alone")
	folder := t.TempDir()
	for i := range 20 {
		writeFile(t, folder, fmt.Sprintf("%d.xml", i), fmt.Sprintf("<news><title>Story %d</title></news>", i))
	}
	friend.Drop(folder)
	friend.list("Published").WaitItem("19.xml", "kept for 1")

	u.join(server.URL)
	u.waitItems("Notifications", 20)
	bt.Eventually(t, func() error {
		const want = "20 new documents: The latest: Story 19"
		if got := bt.Eval[string](u.Tab, shown+`.then(all => all.map(n => n.title + ": " + n.body).join())`); got != want {
			return fmt.Errorf("the alerts are %q, want %q", got, want)
		}
		return nil
	})

	// A document whose headline cannot be read is announced by its name.
	u.Run(`import("./page/alerts.js").then(({ announce }) => announce({ id: "unreadable", name: "unreadable.xml", bytes: new Uint8Array([60]) }, []))`)
	u.WaitFor(shown + `.then(all => all.some(n => (n.title + n.body).includes("unreadable.xml")))`)

	// The tab stays open overnight. The peer's clock is left alone.
	dated := bt.Eval[string](u.Tab, `new Date(document.querySelector("time").dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })`)
	equal(t, "yesterday's time", bt.Eval[string](u.Tab, `{
		const Real = Date;
		window.Date = class extends Real {
			constructor(...given) { super(...(given.length ? given : [Real.now() + 25 * 3600 * 1000])) }
		};
		dispatchEvent(new Event("focus"));
		window.Date = Real;
		document.querySelector("time").textContent;
	}`), dated)
}

func TestLongLists(t *testing.T) {
	t.Parallel()
	u := newUser(t, bt.Launch(t), laptop).join(bt.Serve(t).URL)

	var queries strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&queries, "/catalogue/shelf%d/book%d/title\n", i%40, i)
	}
	u.pick("Import", writeFile(t, t.TempDir(), "queries.txt", queries.String()))
	u.list("Subscriptions").WaitItem("book1199/", "Active")
	u.waitItems("Subscriptions", 200)
	u.Find("button", "Show older (1,000)")

	u.subscribe("/n")
	folder := t.TempDir()
	for i := range 230 {
		writeFile(t, folder, fmt.Sprintf("%d.xml", i), "<n/>")
	}
	u.Drop(folder)
	u.waitTexts("head title", "(230) Pathcast")
	u.waitItems("Notifications", 200)
	u.push("Show older (30)")
	u.waitItems("Notifications", 230)
}
