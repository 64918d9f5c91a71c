package page

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (v *visit) publishing() {
	v.friend.subscribe("/note")
	v.push("Clear finished")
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
	v.look("published")

	nested := v.t.TempDir()
	for _, name := range []string{"10.xml", "2.xml", "sub/3.xml", ".hidden.xml", ".git/4.xml"} {
		writeFile(v.t, nested, name, "<note>"+filepath.Base(name)+"</note>")
	}
	v.Drop(nested)
	v.friend.waitItems("Notifications", 4)
	v.pick("Choose a folder", nested)
	v.friend.waitTexts(".headline", "note: 3.xml", "note: 10.xml", "note: 2.xml", "note: 3.xml", "note: 10.xml", "note: 2.xml", "note: good")

	v.push("Paste XML")
	v.fill("XML", "<note>unfinished")
	v.push("Publish")
	v.Find("dialog", "Paste a document").WaitText("column")
	v.look("paste")
	v.fill("XML", `<?xml version="1.0" encoding="ISO-8859-1"?><note>Grüße €</note>`)
	v.push("Publish")
	v.friend.list("Notifications").WaitItem("pasted.xml", "Grüße €")

	v.push("Paste XML")
	v.Run(`{
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", "<note><title>Long</title>" + "<p/>".repeat(50_000) + "</note>");
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
	}`)
	v.push("Publish")
	v.friend.list("Notifications").WaitItem("pasted.xml", "Long", "200\u00a0kB")
}

func (v *visit) feeds() {
	v.friend.subscribe("/rss/channel/item[price < 100]")
	v.push("Clear finished")
	v.Drop(fixture(v.t, "offers.xml"))
	v.push("Send its 3 items one by one")
	v.list("Published").WaitItem("item 1 of 3", "delivered to 1")
	v.list("Published").WaitItem("item 2 of 3", "nobody is subscribed to this")
	v.friend.list("Notifications").WaitItem("offers.xml", "Paperbacks")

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
