package page

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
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

func (v *visit) keywords() {
	v.fill("Keywords", "-sponsored")
	v.push("Follow")
	v.waitPageText("Write at least one word")
	v.fill("Keywords", `AI, "heat pump", -sponsored`)
	v.push("Follow")
	v.list("Subscriptions").WaitItem("AI, heat pump, but not sponsored", "Active")
	const item = "<rss><channel><item><title>%s</title></item></channel></rss>"
	v.friend.publish("said.xml", fmt.Sprintf(item, "He said so"), "nobody is subscribed")
	v.friend.publish("paid.xml", fmt.Sprintf(item, "Sponsored: AI"), "nobody is subscribed")
	v.friend.publish("ai.xml", fmt.Sprintf(item, "An AI-made map"), "delivered to 1")

	for typed, want := range map[string]string{"1 + 1": "does not look at the document", "90210": "if it is a ZIP code"} {
		v.fill("XPath", typed)
		v.push("Subscribe")
		v.waitPageText(want)
	}
	v.fill("XPath", "solar")
	v.push("Subscribe")
	v.Find("button", "Subscribe to /solar")
	v.look("bare-word")
	v.waitItems("Subscriptions", 1)
	v.push("Follow “solar” as a keyword")
	v.list("Subscriptions").WaitItem("mentions(., 'solar')", "Active")
	v.fill("XPath", "006073")
	v.push("Follow severe alerts for San Diego, CA")
	v.list("Subscriptions").WaitItem("San Diego", "CAC073", "Active")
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
	builder := v.Find("dialog", "Build from a sample")
	builder.WaitText("in no one item is it so that category equals “garden” and price is less than “10”")
	v.look("builder-miss")
	v.fill("Value for price", "1")
	builder.WaitText("No match in offers.xml: no price is less than “1”")
	for _, comparison := range []string{"equals", "is at least", "is at most"} {
		v.choose("Comparison for price", comparison)
		v.fill("Value for price", "25.00")
		v.waitPreview("item: Garden chairs")
	}
	v.fill("Value for price", "1,000")
	v.Find("alert", "").WaitText("Write a number")
	v.fill("Value for price", "10")
	v.choose("Comparison for price", "is greater than")
	v.waitPreview("item: Garden chairs")
	v.look("builder")

	v.fill("Query", "//item[price = 4]")
	v.fill("Value for price", "11")
	builder.WaitText("You have edited the query")
	v.waitPreview("item: Paperbacks")
	v.push("Use the conditions instead")
	v.fill("Value for price", "10")

	// A condition in a second item is not taken for one on the first.
	v.Run(`document.querySelector("#tree [aria-expanded=false]:last-child .twisty").click()`)
	v.condition("title Paperbacks", "equals", "")
	builder.WaitText("another item › title")
	v.waitPreview("channel: Village notice board")
	v.look("builder-two-items")
	v.activate(v.Find("checkbox", "One item must meet them all"))
	builder.WaitText("in no one item")
	v.push("Remove the condition on title")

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
	if place == 0 {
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
	v.useRecipe(2, "Words and phrases", "Heat  pump, o'brien")
	v.waitTexts("#xpath-feedback .found p", "item: A heat Pump, nearly new")
	v.fill("XPath", "/another")
	equal(v.t, "the name that a recipe has left", v.value("Name (optional)"), "")

	v.useSample(fixture(v.t, "alerts.xml"))
	v.useRecipe(0, "County", "San Diego, CA")
	v.fill("Name (optional)", "Home")
	v.useRecipe(0, "County", "06073")
	v.waitTexts("#xpath-feedback .found p", "entry: Storm over one county", "entry: Flood in two counties")
	v.push("Subscribe")
	v.list("Subscriptions").WaitItem("Home", "Active")
	const alert = `<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2"><status>%s</status><info><severity>Severe</severity>
		<area><geocode><valueName>SAME</valueName><value>006000</value></geocode></area></info></alert>`
	v.friend.publish("real.xml", fmt.Sprintf(alert, "Actual"), "delivered to 1")
	v.friend.publish("test.xml", fmt.Sprintf(alert, "Test"), "nobody is subscribed to this")

	v.useRecipe(3, "Part of a test’s or a class’s name (optional)", "Checkout")
	v.push("Subscribe")
	v.list("Subscriptions").WaitItem("Failed tests: Checkout", "Active")
	const report = `<testsuite><testcase classname="shop.checkout" name="pays">%s</testcase><testcase name="other"><error/></testcase></testsuite>`
	v.friend.publish("green.xml", fmt.Sprintf(report, ""), "nobody is subscribed to this")
	v.friend.publish("red.xml", fmt.Sprintf(report, "<failure/>"), "delivered to 1")
	v.list("Notifications").WaitItem("red.xml", "pays")

	v.useRecipe(1, "Latitude and longitude", "0, 0")
	v.push("Recipes")
	v.Find("dialog", "Recipes").WaitText("Members of this network can read your queries")
	if !bt.Eval[bool](v.Tab, "isSecureContext") {
		v.push("Use my location")
		v.Find("dialog", "Recipes").WaitText("only over HTTPS")
		v.closeDialog()
		return
	}
	v.allow("geolocation")
	bt.Call(v.Tab, emulation.SetGeolocationOverride, emulation.SetGeolocationOverrideParams{Latitude: new(-17.81234), Longitude: new(179.98765), Accuracy: new(10.0)})
	v.push("Use my location")
	v.WaitFor(`document.getElementById("recipe-value").value === "-17.81, 179.99"`)
	v.push("Use this query")
	v.push("Subscribe")
	v.list("Subscriptions").WaitItem("179.99", "Active")
	v.friend.publish("fiji.xml", `<alert><status>Actual</status><info><area>
		<polygon>-17,179 -17,-179 -19,-179 -19,179 -17,179</polygon></area></info></alert>`, "delivered to 1")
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
	v.waitTexts("#toast", "Imported 0 subscriptions. Skipped 1 that you already follow.")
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
	v.subscribe("/slow")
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
	v.friend.publish("on-its-way.xml", fmt.Sprintf("<slow>%x</slow>", noise), "")
	v.WaitFor("window.release")
	v.push("Edit")
	v.fill("XPath", "/new")
	v.push("Save")
	v.waitTexts("#subscriptions code", "/new")
	v.Run("release()")
	v.list("Notifications").WaitItem("on-its-way.xml", "/slow")
}

// repeats does things twice.
func (v *visit) repeats() {
	v.fill("Name (optional)", "First")
	v.subscribe("/first")
	v.fill("Name (optional)", "Again")
	v.subscribe("/first")
	v.waitTexts("#toast span", "You already follow this, as “First”.")
	v.pick("Import", writeFile(v.t, v.t.TempDir(), "again.json", `{"subscriptions": [{"xpath": "/first", "name": "Again"}]}`))
	v.waitTexts("#toast", "Imported 0 subscriptions. Skipped 1 that you already follow.")
	v.subscribe("/second")
	v.push("Edit")
	v.fill("XPath", "/first")
	v.push("Save")
	v.waitPageText("You already follow this, as “First”")
	v.push("Discard")
	v.waitTexts("#subscriptions :is(.row-title, code)", "/second", "First", "/first")

	v.subscribe("/third")
	at := bt.EvalOn[[2]float64](v.Find("button", "Cancel"), `e => {
		e.scrollIntoView({ block: "center" });
		const { x, y } = e.getBoundingClientRect();
		return [x + 10, y + 10];
	}`)
	for clicks := range int64(2) {
		for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
			bt.Call(v.Tab, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at[0], Y: at[1], Button: "left", ClickCount: clicks + 1})
		}
		v.waitItems("Subscriptions", 2)
	}
	v.friend.publish("second.xml", "<second><title>Kept</title></second>", "delivered to 1")

	// Its notifications stay with a subscription that is edited, cancelled and brought back.
	v.choose("Show", "/second")
	v.push("Edit")
	v.fill("XPath", "/edited")
	v.fill("Name (optional)", "Heir")
	v.push("Save")
	v.waitTexts("#subscriptions code", "/edited", "/first")
	v.push("Cancel")
	v.push("Undo")
	v.list("Subscriptions").WaitItem("Heir", "Active")
	v.Reload()
	v.waitTexts("#filter :checked", "Heir")
	v.waitTexts("#notifications :is(.headline, .reason)", "Kept", "Heir")
	v.choose("Show", "Everything")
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
	const fetched = `performance.getEntriesByType("resource").some(({ name }) => name.includes("counties"))`
	equal(t, "whether the table of counties came unasked", bt.Eval[bool](u.Tab, fetched), false)
	u.useRecipe(0, "County", "006073")
	u.waitPageText("5 matches in nws-alerts-index.xml")
	equal(t, "whether the table of counties came", bt.Eval[bool](u.Tab, fetched), true)

	t.Log("the first release's recipes are written anew, once")
	const keywords = "[contains(lower-case(normalize-space(.)), 'ai')]]"
	const earlier = "//item[(title | description | content:encoded)" + keywords + " | //entry[(title | summary | content)" + keywords
	u.fill("Name (optional)", "Robots")
	u.subscribe(earlier)
	u.Run(`for (const key of Object.keys(localStorage)) localStorage.removeItem(key)`) // as that release left it
	u.Reload()
	u.list("Subscriptions").WaitItem("Robots", "mentions(., 'ai')", "Active")
	u.waitItems("Subscriptions", 1)
	u.subscribe(earlier)
	u.Reload()
	u.subscribe("/last")
	u.list("Subscriptions").WaitItem(earlier, "Active")
}
