package page

import (
	"fmt"
	"html"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	bt "example.com/pathcast/internal/harness/browsertest"
)

// open opens a notification, and waits for its card.
func (u *user) open(texts ...string) *bt.Element {
	u.t.Helper()
	item := u.item("Notifications", texts...)
	u.activate(item.Find("DisclosureTriangle", ""))
	item.Find("button", "Source")
	return item
}

// read opens a notification, and its source.
func (u *user) read(texts ...string) {
	u.t.Helper()
	item := u.open(texts...)
	u.push("Source")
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
	v.friend.publishFeed("board.xml", readFile(v.t, fixture(v.t, "offers.xml")))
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

	count := len(slices.DeleteFunc(v.list("Notifications").Items(), func(item string) bool { return strings.Contains(item, "history") }))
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
	equal(v.t, "whether the next row has the focus", bt.Eval[bool](v.Tab, `document.activeElement.matches("summary")`), true)
	v.Do(chromedp.KeyEvent("z", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	v.waitTexts(".headline", "Paperbacks", "Crêpes")
	v.open("latin1.xml")
	v.push("Delete")
	v.Reload()
	v.waitTexts("#filter :checked", "Bargains")
	v.waitTexts(".headline", "Paperbacks")
	v.choose("Show", "Unread")
	v.waitPageText("Nothing here")
	v.choose("Show", "Everything")
	v.waitItems("Notifications", count-1)
}

// publishFeed sends a feed whole.
func (u *user) publishFeed(name, content string) {
	u.t.Helper()
	u.Drop(writeFile(u.t, u.t.TempDir(), name, content))
	u.push("Send it whole")
	u.list("Published").WaitItem(name, "delivered to 1")
}

func (v *visit) cards() {
	v.subscribe("//item[category = 'news'] | //testcase[failure] | /alert[sender = 'drills']")
	v.friend.publishFeed("harbour.xml", `<rss><channel><title>Harbour Times</title>
		<item><title>Ferry is back</title><link>https://news.example/ferry</link><category>news</category>
			<description>&lt;p>From Monday the caf&amp;eacute; opens too.&lt;img src="https://news.example/pixel">&lt;/p></description></item>
		<item><title>Buy now</title></item>
		<item><title>Bridge shut</title><link>javascript:alert(1)</link><category>news</category></item></channel></rss>`)
	card := v.open("Ferry is back", "1 of 2")
	card.WaitText("From Monday the café opens too.")
	card.WaitText("Bridge shut")
	equal(v.t, "the link", bt.EvalOn[string](v.Find("link", "Open link"), "e => e.href"), "https://news.example/ferry")
	equal(v.t, "the number of links and pictures", len(v.texts("#notifications :is(a, img)")), 1)
	equal(v.t, "whether XML shows unasked", strings.Contains(card.Text(), "<"), false)
	v.look("card-feed")

	v.friend.publish("report.xml", "<testsuite><testcase name='adds'><failure message='want 4'>at sum\n    line 7</failure></testcase></testsuite>", "delivered to 1")
	v.open("report.xml", "adds").WaitText("want 4\nat sum\n    line 7")
	v.look("card-report")

	v.friend.publish("drill.xml", `<alert><sender>drills</sender><status>Test</status><info><severity>Extreme</severity>
		<headline>Tsunami</headline><instruction>Go uphill.</instruction><expires>2099-01-02T12:00:00+00:00</expires>
		<area><areaDesc>The bay</areaDesc></area></info></alert>`, "delivered to 1")
	card = v.open("drill.xml", "Test Tsunami")
	for _, text := range []string{"Extreme", "The bay", "Go uphill.", "2099"} {
		card.WaitText(text)
	}
	v.look("card-alert")

	search := v.Find("searchbox", "Search")
	v.tabTo(search)
	search.Fill("CAFE mond")
	v.waitPageText("1 found. The network’s history has been searched too.")
	v.waitTexts(".headline", "Ferry is back (1 of 2 matches)")
	v.look("search")
	v.Press(kb.Escape)
	v.list("Notifications").WaitItem("drill.xml")
}

func (v *visit) hostileText() {
	const markup = `<img src=x onerror=window.ran=1>`
	v.fill("Name (optional)", markup)
	v.subscribe(`/svg[not(. = '` + markup + `')]`)
	v.friend.publish(markup+".svg", `<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1">
		<title><![CDATA[`+html.EscapeString(markup)+`]]></title><script>window.ran=1</script></svg>`, "delivered to 1")
	v.read(markup + ".svg")
	v.Find("group", "Document").WaitText("<script>window.ran=1</script>")
	equal(v.t, "the headline", v.texts(".headline")[0], markup)
	equal(v.t, "the number of elements made from text", len(v.texts("main :is(img, script, iframe, object, svg[onload])")), 0)
	equal(v.t, "whether a script ran", bt.Eval[bool](v.Tab, `"ran" in window`), false)
}

// shown is a script for the system notifications on display.
const shown = `navigator.serviceWorker.ready.then(worker => worker.getNotifications())`

func (u *user) allow(permission string) {
	u.t.Helper()
	_, err := chromedp.CallBrowser(u.Context(), browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: permission}, Setting: "granted",
	})
	must(u.t, err)
}

func (u *user) turnAlertsOn() {
	u.t.Helper()
	u.allow("notifications")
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

	// What a closed tab holds is pointed out, and a click moves it here with the mail that waited.
	sibling.fill("Name (optional)", "Siblings")
	sibling.subscribe("/sibling")
	v.friend.publish("unread.xml", "<sibling/>", "delivered to 1")
	sibling.list("Notifications").WaitItem("unread.xml")
	sibling.Close()
	v.waitPageText("A closed tab has 2 subscriptions, 3 unread. It follows “Siblings”, “/news”")
	v.friend.publish("third.xml", "<sibling/>", "kept for 1 who is away")
	v.look("closed-tab")
	peer := v.texts("#about")[0]
	v.push("Move it here")
	v.list("Subscriptions").WaitItem("Siblings", "Active")
	v.list("Notifications").WaitItem("unread.xml", "Siblings")
	v.list("Notifications").WaitItem("third.xml", "Siblings")
	v.waitTexts("#toast", "The closed tab’s subscriptions and inbox are here now.")
	v.friend.publish("fourth.xml", "<sibling/>", "delivered to 1")
	v.Reload()
	v.waitTexts("#about", peer)
	v.list("Notifications").WaitItem("fourth.xml")
	equal(v.t, "the copies of what both tabs had", strings.Count(strings.Join(v.list("Notifications").Items(), ""), "first.xml"), 1)
	equal(v.t, "whether the closed tab is still pointed out", strings.Contains(v.Find("main", "").Text(), "A closed tab has"), false)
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
	u.Run(`document.getElementById("inbox-list").scrollTop = 1e6`)
	u.list("Notifications").WaitItem("· 0.xml")

	t.Log("arrivals leave what is being read where it is")
	card := u.open("· 7.xml")
	const top = "e => Math.round(e.getBoundingClientRect().top - e.closest('section').getBoundingClientRect().top)"
	before := bt.EvalOn[int](card, top)
	u.Drop(filepath.Join(folder, "1.xml"), filepath.Join(folder, "2.xml"))
	u.Find("button", "2 new above")
	if after := bt.EvalOn[int](card, top); after < before-2 || after > before+2 {
		t.Errorf("the open card has moved from %d to %d", before, after)
	}
	u.push("2 new above")
	u.WaitFor(`document.querySelector(".origin").textContent.endsWith("· 2.xml")`)
}
