package page

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bt "example.com/pathcast/internal/harness/browsertest"
)

func (v *visit) publishing() {
	v.friend.subscribe("/note")
	folder := v.t.TempDir()
	good := writeFile(v.t, folder, "good.xml", "<note>good</note>")
	broken := writeFile(v.t, folder, "broken.xml", "<note>\n  <a></b>\n</note>")
	huge := writeFile(v.t, folder, "huge.xml", "")
	must(v.t, os.Truncate(huge, 1<<30))
	v.pick("Publish XML files", broken, huge, good, writeFile(v.t, folder, "unwanted.xml", "<other/>"))
	published := v.list("Published")
	published.WaitItem("broken.xml", "line 2, column 6")
	published.WaitItem("huge.xml", "16 MiB")
	published.WaitItem("good.xml", "delivered to 1")
	published.WaitItem("unwanted.xml", "nobody is subscribed to this")
	v.waitTexts("#batch-words", "4 documents: 1 sent to subscribers, 1 with no subscriber, 2 failed.")
	v.waitTexts("#published > :nth-child(-n+2) .row-title", "huge.xml", "broken.xml")
	v.waitPageText("Anyone who opens this page can read what you publish. It is kept for 7 days.")
	v.look("published")

	nested := v.t.TempDir()
	for _, name := range []string{"10.xml", "2.xml", "sub/3.xml", ".hidden.xml", ".git/4.xml"} {
		writeFile(v.t, nested, name, "<note>"+filepath.Base(name)+"</note>")
	}
	v.friend.choose("Show", "/note")
	v.Run("scrollTo(0, 0)")
	v.Drop(nested)
	published.WaitItem("note: 3.xml", "/sub/3.xml", "delivered to 1")
	equal(v.t, "whether the result is in sight", bt.EvalOn[bool](published, "e => e.getBoundingClientRect().top < innerHeight - 100"), true)
	v.pick("Choose a folder", nested)
	v.friend.waitTexts(".headline", "note: 3.xml", "note: 10.xml", "note: 2.xml", "note: 3.xml", "note: 10.xml", "note: 2.xml", "note: good")

	v.push("Paste XML")
	v.fill("XML", "<note>unfinished")
	v.push("Publish")
	v.Find("dialog", "Paste a document").WaitText("column")
	v.look("paste")
	v.fill("XML", `<?xml version="1.0" encoding="ISO-8859-1"?><note>Grüße €</note>`)
	v.fill("File name", "greeting.xml")
	v.push("Publish")
	v.friend.list("Notifications").WaitItem("greeting.xml", "Grüße €")

	v.push("Paste XML")
	v.Run(`{
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", "<note><title>Long</title>" + "<p/>".repeat(50_000) + "</note>");
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
	}`)
	v.Press("\r")
	v.friend.list("Notifications").WaitItem("pasted.xml", "Long")
}

func (v *visit) feeds() {
	v.friend.subscribe("/rss/channel/item[price < 100]")
	v.push("Clear finished")
	v.Drop(fixture(v.t, "offers.xml"))
	v.push("Send its 3 items one by one")
	v.list("Published").WaitItem("Garden chairs", "item 1 of 3", "delivered to 1")
	v.list("Published").WaitItem("item 2 of 3", "nobody is subscribed to this")
	v.friend.list("Notifications").WaitItem("offers.xml", "Paperbacks")
	v.waitItems("Published", 3) // and not the whole feed too

	v.push("Clear finished")
	const split = "Send RSS and Atom feeds item by item"
	v.activate(v.Find("checkbox", split))
	v.Drop(fixture(v.t, "alerts.xml"), writeFile(v.t, v.t.TempDir(), "no-feed.xml", "<rss/>"))
	v.list("Published").WaitItem("no-feed.xml", "nobody")
	v.waitItems("Published", 6)
	if items := v.list("Published").Items(); slices.ContainsFunc(items[1:], func(item string) bool { return !strings.Contains(item, "of 5") }) {
		v.t.Errorf("the feed was not sent as five items: %q", items)
	}
	v.activate(v.Find("checkbox", split))
}

func TestReloadingInTheMiddle(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.Serve(t)
	u := newUser(t, browser, laptop)
	u.OnLoad(`Object.defineProperty(window, "onbeforeunload", { set() {} })`)
	// One file is never read, so that the batch cannot end before a reload.
	u.OnLoad(`File.prototype.arrayBuffer = function () {
		return this.name === sessionStorage.stuck ? new Promise(() => {}) : Blob.prototype.arrayBuffer.call(this);
	}`)
	u.join(server.URL)
	u.subscribe("//title")

	const files, items = 20, 25
	folder := t.TempDir()
	writeFile(t, folder, "0-broken.xml", "<a>")
	var want []string
	var feed strings.Builder
	for i := range items {
		want = append(want, fmt.Sprint("Item ", i))
		fmt.Fprintf(&feed, "<item><title>Item %d</title></item>", i)
	}
	writeFile(t, folder, "1-feed.xml", "<rss><channel>"+feed.String()+"</channel></rss>")
	for i := range files {
		want = append(want, fmt.Sprint("File ", i))
		writeFile(t, folder, fmt.Sprintf("%d.xml", i+2), fmt.Sprintf("<a><title>File %d</title></a>", i))
	}
	reloadAt := func(text, stuckNext string) {
		u.Run(`(text, stuck) => new Promise((resolve) => {
			const look = () => document.getElementById("published").textContent.includes(text) && resolve();
			new MutationObserver(look).observe(document.body, { subtree: true, childList: true });
			look();
		}).then(() => void (sessionStorage.stuck = stuck))`, text, stuckNext)
		u.Reload()
	}
	u.Run(`sessionStorage.stuck = "4.xml"`)
	u.Drop(folder)
	u.Find("button", "Send its 25 items one by one")
	u.Run(`setTimeout(() => document.querySelector(".question button").click())`)
	reloadAt("Item 9", "14.xml")
	reloadAt("File 5", "")
	slices.Reverse(want)
	u.waitTexts(".headline", want...)
	u.list("Published").WaitItem("0-broken.xml", "not published")
	u.waitPageText("1 failed")

	t.Log("during an edit")
	u.Run(`import("./page/subscriptions.js").then(({ Subscriptions: { prototype } }) => {
		const { subscribe } = prototype;
		prototype.subscribe = function (draft) { return subscribe.call(this, draft).then(() => new Promise(() => {})) };
	})`)
	u.push("Edit")
	u.fill("XPath", "/edited")
	u.push("Save")
	u.list("Subscriptions").WaitItem("/edited", "Active")
	u.waitItems("Subscriptions", 2)
	u.Reload()
	u.waitTexts("#subscriptions code", "/edited")
}

func TestSlipsAreMended(t *testing.T) {
	t.Parallel()
	u := newUser(t, bt.Launch(t), laptop)
	u.join(bt.Serve(t).URL)
	u.subscribe("//item[meta('source') = 'Fairs'][link = 'https://town.example/1'] | //failure[. = 'red']")
	folder := t.TempDir()
	u.Drop(writeFile(t, folder, "report.xml", "<testsuite><testcase name='adds'><failure>\x1b[31mred</failure></testcase></testsuite>"))
	u.list("Published").WaitItem("report.xml", "delivered to 1", "mended: line 1: a colour code")
	u.activate(u.Find("checkbox", "Send RSS and Atom feeds item by item"))
	u.Drop(writeFile(t, folder, "feed.xml", "<rss><channel><title>Fairs</title><link>https://town.example/</link>"+
		"<item><title>R&D caf\xe9</title><link>/1</link></item></channel></rss>"))
	u.list("Published").WaitItem("item 1 of 1", "delivered to 1", `a bare "&"`, "not valid UTF-8")
	u.list("Notifications").WaitItem("R&D caf\uFFFD")
}
