package page

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	bt "example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

func (v *visit) mistakes() {
	v.fill("XPath", "//a[. = '😀'] § b")
	v.waitTexts("#subscribe-form mark.bad", "§")

	v.fill("XPath", "/alert[cap:event = 'Flood']")
	v.Find("region", "Subscribe").WaitText("column 8")
	v.push("Subscribe")
	v.look("mistake")
	v.waitItems("Subscriptions", 0)
	v.fill("Prefixes one a line, as prefix=URI", `xmlns:cap="urn:cap"`)
	v.push("Subscribe")
	v.list("Subscriptions").WaitItem("cap:event", "cap=urn:cap", "Active")
	v.friend.publish("other-prefix.xml", `<alert xmlns:c="urn:cap"><c:event>Flood</c:event></alert>`, "delivered to 1")
}

// condition clicks a row of the sample, and sets the condition that it adds.
func (v *visit) condition(row, comparison, value string) {
	v.t.Helper()
	name, _, _ := strings.Cut(row, " ")
	v.activate(v.Find("treeitem", row))
	v.choose("Comparison for "+name, comparison)
	if value != "" {
		v.fill("Value for "+name, value)
	}
}

func (v *visit) waitPreview(examples ...string) {
	v.t.Helper()
	v.waitTexts("#built-feedback .found p", examples...)
}

func (v *visit) building() {
	v.push("Build from a sample")
	v.fill("Paste a sample, or drop a file here", "<a><b></a>")
	v.push("Show as a tree")
	v.Find("dialog", "Build from a sample").WaitText("column 7")
	v.look("builder-empty")
	v.Drop(fixture(v.t, "offers.xml"))

	v.condition("description Four chairs, barely used.", "contains the word or code", "EFFICIENT")
	v.waitPreview("item: A heat Pump, nearly new") // with its semicolon, and not "inefficiently"
	v.choose("Comparison for description", "equals")
	v.fill("Value for description", `Quiet, efficient; O'Brien's "best buy".`)
	v.waitPreview("item: A heat Pump, nearly new")
	v.push("Remove the condition on description")

	v.condition("pubDate Mon, 02 Mar 2026 09:00:00 GMT", "is after the date", "")
	v.waitPreview("item: Garden chairs", "item: A heat Pump, nearly new", "item: Paperbacks")
	v.Run(`{ const date = document.querySelector("[type=date]"); date.value = "2026-03-10"; date.dispatchEvent(new Event("input")) }`)
	v.waitPreview("item: Paperbacks")
	v.push("Remove the condition on pubDate")

	// One item is cheap and another is for the garden, but none is both.
	v.condition("category garden", "equals", "")
	v.condition("price 25", "is less than", "10")
	v.waitTexts("#builder-form mark", "price < 10")
	v.Find("dialog", "Build from a sample").WaitText("No match in offers.xml")
	v.look("builder-miss")
	v.fill("Value for price", "1,000")
	v.Find("alert", "").WaitText("Write a number")
	v.fill("Value for price", "10")
	v.choose("Comparison for price", "is greater than")
	v.waitPreview("item: Garden chairs")
	v.look("builder")

	v.push("Use this query")
	v.push("Subscribe")
	v.list("Subscriptions").WaitItem("/rss/channel/item[category = 'garden'][price > 10]", "Active")
}

// useRecipe leaves a recipe's query in the Subscribe form.
func (u *user) useRecipe(place int, blank, value string) {
	u.t.Helper()
	u.push("Recipes")
	radios := u.FindAll("radio", "")
	for u.keyboard && !bt.EvalOn[bool](radios[place], "e => e.checked") {
		u.Press(kb.ArrowDown)
	}
	u.activate(radios[place])
	u.fill(blank, value)
	if place == 1 {
		u.look("recipe")
	}
	u.push("Use this query")
}

// useSample makes a file the sample on which the Subscribe form previews.
func (u *user) useSample(path string) {
	u.t.Helper()
	u.push("Build from a sample")
	if len(u.FindAll("button", "Use another sample")) > 0 {
		u.push("Use another sample")
	}
	u.pick("Choose a file", path)
	u.Find("tree", "Sample")
	u.closeDialog()
}

func (v *visit) recipes() {
	v.useRecipe(0, "Keywords", "Heat  pump, o'brien")
	v.waitTexts("#xpath-feedback .found p", "item: A heat Pump, nearly new")

	v.useSample(fixture(v.t, "alerts.xml"))
	v.useRecipe(1, "County code", "99003")
	v.waitTexts("#xpath-feedback .found p", "entry: Storm over one county", "entry: Flood in two counties")
	v.push("Subscribe")
	v.list("Subscriptions").WaitItem("Severe alerts for 099003", "Active")
	const alert = `<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2"><status>%s</status><info><severity>Severe</severity>
		<area><geocode><value>099001</value></geocode><geocode><value>099003</value></geocode></area></info></alert>`
	v.friend.publish("real.xml", fmt.Sprintf(alert, "Actual"), "delivered to 1")
	v.friend.publish("test.xml", fmt.Sprintf(alert, "Test"), "nobody is subscribed to this")

	v.useRecipe(2, "Part of a test’s or a class’s name (optional)", "Checkout")
	v.push("Subscribe")
	v.list("Subscriptions").WaitItem("Failed tests: Checkout", "Active")
	const report = `<testsuite><testcase classname="shop.checkout" name="pays">%s</testcase><testcase name="other"><error/></testcase></testsuite>`
	v.friend.publish("green.xml", fmt.Sprintf(report, ""), "nobody is subscribed to this")
	v.friend.publish("red.xml", fmt.Sprintf(report, "<failure/>"), "delivered to 1")
	v.list("Notifications").WaitItem("red.xml", "pays")
}

func (v *visit) managing() {
	v.fill("Name (optional)", "Old name")
	v.subscribe("/old")
	v.push("Edit")
	v.fill("XPath", "/new[. = 'a&b #1+']")
	v.fill("Name (optional)", "New & better")
	v.look("editing")
	v.push("Save")
	v.list("Subscriptions").WaitItem("New & better", "/new", "Active")
	v.waitItems("Subscriptions", 1)
	v.friend.publish("old.xml", "<old/>", "nobody is subscribed to this")

	v.push("Share")
	shared := v.value("Link")
	v.closeDialog()
	if address, _, _ := strings.Cut(shared, "#"); address != v.server.URL {
		v.t.Errorf("%s would show its query to the server", shared)
	}
	v.friend.Run("link => { location.href = link }", shared)
	v.friend.waitPageText("Someone has shared this subscription")
	v.friend.waitItems("Subscriptions", 0)
	v.friend.push("Subscribe")
	v.friend.list("Subscriptions").WaitItem("New & better", "/new[. = 'a&b #1+']", "Active")

	exported := v.download("Export", "subscriptions.json")
	v.cancelAll()
	v.push("Undo")
	v.list("Subscriptions").WaitItem("New & better", "Active")
	v.cancelAll()
	v.pick("Import", exported)
	v.list("Subscriptions").WaitItem("New & better", "/new[. = 'a&b #1+']", "Active")

	v.pick("Import", writeFile(v.t, v.t.TempDir(), "queries.txt", "\ufeff# from Windows\r\n/first\r\n\r\n/broken[\r\n/last\r\n"))
	v.waitPageText("1 query in queries.txt could not be imported. Line 4")
	v.list("Subscriptions").WaitItem("/last", "Active")
	v.waitItems("Subscriptions", 3)
	v.push("Dismiss")

	// The file is read as --queries reads it.
	v.pick("Import", writeFile(v.t, v.t.TempDir(), "latin.txt", "# caf\xe9\n/a[. = 'caf\xe9']"))
	v.waitPageText("Line 2: Column 12: the byte 0xE9 is not valid UTF-8")
	v.push("Dismiss")
	for file, want := range map[string]string{
		`{"subscriptions": [`: "not valid JSON",
		`{"subscriptions": [{"xpath": "/a", "namespaces": {"p": [[true]]}}]}`: `entry 1: the URI of its prefix "p" must be a string`,
	} {
		v.pick("Import", writeFile(v.t, v.t.TempDir(), "broken.json", file))
		v.WaitFor(fmt.Sprintf(`document.getElementById("toast").textContent.includes(%q)`, want))
	}

	// A valid query that the peer refuses is not counted as imported, and a refused edit is still an edit.
	longName := strings.Repeat("n", 2000)
	v.pick("Import", writeFile(v.t, v.t.TempDir(), "named.json", `{"subscriptions": [{"xpath": "/a", "name": "`+longName+`"}, {"xpath": "/last"}]}`))
	v.waitPageText("1 query in named.json could not be imported. Entry 1: The label is over the limit")
	v.waitTexts("#toast", "Imported 1 subscription.")
	v.push("Dismiss")
	v.push("Edit")
	v.fill("XPath", "/edited")
	v.Run(`name => { document.getElementById("label").value = name }`, longName)
	v.push("Save")
	v.waitTexts("#toast", "The label is over the limit of 1024 bytes.")
	v.fill("Name (optional)", "Shorter")
	v.push("Save")
	v.list("Subscriptions").WaitItem("Shorter", "/edited", "Active")
	v.waitItems("Subscriptions", 3)
}

// editing holds a document on its way until the query that it matched has been replaced.
func (v *visit) editing() {
	v.subscribe("/old")
	v.Run(`{
		const post = MessagePort.prototype.postMessage;
		MessagePort.prototype.postMessage = function (...args) {
			if (!(args[0]?.[1]?.length > 1e5)) return post.apply(this, args);
			MessagePort.prototype.postMessage = post;
			window.release = () => post.apply(this, args);
		};
		null;
	}`)
	noise := make([]byte, 300_000) // too much for the page's thread, also when compressed
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	v.friend.publish("on-its-way.xml", fmt.Sprintf("<old>%x</old>", noise), "")
	v.WaitFor("window.release")
	v.push("Edit")
	v.fill("XPath", "/new")
	v.push("Save")
	v.waitTexts("#subscriptions code", "/new")
	v.Run("release()")
	v.list("Notifications").WaitItem("on-its-way.xml", "/old")
}

// Words as feeds write them: in HTML, in typographers' quotes, and in alphabets whose case is not English's.
func (v *visit) words() {
	for _, c := range []struct {
		text, comparison, value string // no comparison: the one that a click suggests
		want                    bool
	}{
		{"<p>Solar panels are on sale</p>", "word", "solar", true},
		{"<p>Solar panels are on sale</p>", "word", "sale", true},
		{"The county’s “flood” plan—delayed", "word", "county", true},
		{"The county’s “flood” plan—delayed", "word", "flood", true},
		{"The county’s “flood” plan—delayed", "word", "plan", true},
		{"The county’s “flood” plan—delayed", "word", "lay", false},
		{"A 'solar-powered' e-bike", "word", "solar", true},
		{"A 'solar-powered' e-bike", "word", "e-bike", true},
		{"İstanbul için uyarı", "text", "İstanbul", true},
		{"ΣΕΙΣΜΟΣ ΣΤΗΝ ΚΡΗΤΗ", "word", "ΣΕΙΣΜΟΣ", true},
		{"«Orages» sur le nord du pays", "", "", true},
		{`<a href="x">On</a> to the #storm of May`, "", "", true},
	} {
		matched := bt.Eval[bool](v.Tab, `async (text, comparison, value) => {
			const { compose, suggest } = await import("./page/compose.js");
			const { Inspected } = await import("./page/inspector.js");
			return Inspected.with(new Blob(["<a><![CDATA[" + text + "]]></a>"]), async (sample) => {
				const [place] = (await sample.rows(0, 0)).rows;
				const xpath = compose([comparison ? { place, comparison, value } : suggest(place)]);
				const { problem, warnings, matched } = await sample.preview({ xpath, namespaces: {} });
				if (problem ?? warnings[0]) throw new Error((problem ?? warnings[0]).message);
				return matched;
			});
		}`, c.text, c.comparison, c.value)
		equal(v.t, fmt.Sprintf("whether %q has the %s %q", c.text, c.comparison, c.value), matched, c.want)
	}
}

// In this feed plain equality finds only three of the county's five severe alerts.
func TestCountyRecipeOnARealFeed(t *testing.T) {
	t.Parallel()
	feed := shareddata.Path(t, "corpus", "docs", "atom", "nws-alerts-index.xml")
	u := newUser(t, bt.Launch(t), laptop).join(bt.Serve(t).URL)
	u.useSample(feed)
	u.useRecipe(1, "County code", "006073")
	u.waitPageText("5 matches in nws-alerts-index.xml")
}
