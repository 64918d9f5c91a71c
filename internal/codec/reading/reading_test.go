package reading

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

func parse(t *testing.T, text string) *xmldoc.Document {
	t.Helper()
	doc, err := xmldoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// readFor reads a document as a subscriber to the query would.
func readFor(t *testing.T, text, query string) Reading {
	t.Helper()
	doc := parse(t, text)
	q, err := xpath.Compile(query, nil)
	if err != nil {
		t.Fatal(err)
	}
	matched, err := q.Select(doc)
	if err != nil || len(matched) == 0 {
		t.Fatalf("%s selects %d nodes: %v", query, len(matched), err)
	}
	return Of(doc, matched)
}

func rss(items string) string {
	return `<rss xmlns:media="` + mediaNamespace + `"><channel><title>Town</title><link>https://town.example/news/</link>` + items + `</channel></rss>`
}

func atom(entries string) string {
	return `<feed xmlns="` + atomNamespace + `" xmlns:cap="` + capNamespace + `"><title>Town</title>` + entries + `</feed>`
}

const report = `<testsuites><testsuite name="shop"><error message="no database"/>
	<testcase classname="cart" name="adds" time="12.5"/>
	<testcase classname="cart" name="sums"><failure message="want 3,  got 4">
  at sum()
	at main()
</failure></testcase>
	<testcase name="later"><skipped/></testcase></testsuite></testsuites>`

func TestTitleSummaryAndLink(t *testing.T) {
	twoItems := rss(`<item><title>Bridge shut</title></item><item><title>Pool opens</title><link>pool</link></item>`)
	bilingual := capAlert("w1", "Alert", `<info><headline>Flood</headline></info><info><language>fr</language><headline>Crue</headline></info>`)
	for _, c := range []struct{ name, document, query, title, summary, link string }{
		{"the item that matched", twoItems, "//item[link]", "Pool opens", "", "https://town.example/news/pool"},
		{"several items", twoItems, "//title[../self::item]", "Bridge shut (1 of 2 matches)", "", ""},
		{"a whole feed", twoItems, "/rss", "Town (2 items)", "Bridge shut", "https://town.example/news/"},
		{
			"escaped HTML", rss(`<item><title>AT&amp;amp;T&amp;#8217;s mast</title><description>&lt;p>Up &lt;b>now&lt;/b>.&lt;/p>&lt;script>go()&lt;/script>&lt;p>Tall.&lt;/p></description></item>`),
			"/rss", "AT&T’s mast", "Up now.\n\nTall.", "",
		},
		{"no title", rss(`<item><media:title/><description>Just a note.</description></item>`), "/rss", "Just a note.", "Just a note.", ""},
		{"a script for a link", rss(`<item><title>Win</title><link>javascript:go()</link></item>`), "/rss", "Win", "", ""},
		{"a guid for a link", rss(`<item><title>A</title><guid>https://town.example/a</guid></item>`), "/rss", "A", "", "https://town.example/a"},
		{"text that turns round", rss("<item><title>A&#x9b;&#x202e;\n B</title></item>"), "/rss", "A B", "", ""},
		{
			"Atom", atom(`<entry xml:base="https://town.example/a/"><title type="text">Use &lt;b></title><link rel="edit" href="e"/><link href="b"/><summary>Hi</summary></entry>`),
			"//entry", "Use <b>", "Hi", "https://town.example/a/b",
		},
		{"the language that matched", bilingual, "//info[language='fr']", "Crue", "", ""},
		{
			"an alert with no headline", capAlert("w1", "Alert", "<info><event>Flood</event><description>Water is\nrising.\n* Stay in</description><web>https://w.example/1</web><area><areaDesc>Birch</areaDesc></area></info>"),
			"/alert", "Flood: Birch", "Water is rising.\n* Stay in", "https://w.example/1",
		},
		{"a bare Cancel", capAlert("w2", "Cancel", "<note>Sent in error.</note>"), "/alert", "Cancelled: Alert from w@example.org", "Sent in error.", ""},
		{"a test", strings.Replace(bilingual, "Actual", "Test", 1), "/alert", "Test: Flood", "", ""},
		{"a failure", report, "//testcase[failure]", "cart.sums failed", "want 3,  got 4", ""},
		{"all failures", report, "/*", "shop failed (1 of 2 failures)", "no database", ""},
		{"a slow test", report, "//testcase[@time > 10]", "cart.adds passed in 12.5 s", "2 tests failed, 1 test passed, 1 test skipped", ""},
		{
			"the row that matched", `<shop><title>Offers</title><offer><name>Tea</name><price>9</price></offer><offer><name>Jam</name><price>2</price></offer></shop>`,
			"//price[. < 5]", "Jam", "price: 2", "",
		},
		{"a record named like a link", `<urlset><url><loc>https://town.example/</loc><lastmod>2026</lastmod></url></urlset>`, "/*", "https://town.example/", "lastmod: 2026", "https://town.example/"},
		{"a record named like a text", `<order><body><id>7</id><total>120</total></body></order>`, "/*", "id: 7", "total: 120", ""},
		{"nothing to read", `<ping/>`, "/*", "ping", "", ""},
	} {
		if r := readFor(t, c.document, c.query); r.Title != c.title || r.Summary != c.summary || r.Link != c.link {
			t.Errorf("%s: got %q, %q, %q; want %q, %q, %q", c.name, r.Title, r.Summary, r.Link, c.title, c.summary, c.link)
		}
	}
}

func TestFailuresKeepTheirWhiteSpace(t *testing.T) {
	want := []Failure{{"shop", "no database", ""}, {"cart.sums", "want 3,  got 4", "  at sum()\n\tat main()"}}
	if got := readFor(t, report, "/*").Failures; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongTextIsCut(t *testing.T) {
	long := strings.Repeat("é", 5000)
	r := readFor(t, rss(strings.Repeat("<item><title>"+long+"</title><description>"+long+"</description><link>"+long+"</link></item>", 30)), "//item")
	if len(r.Title) > maxTitle+30 || len(r.Summary) > maxSummary+len("…") || r.Link != "" || len(r.Others) != maxListed || r.Matches != 30 {
		t.Errorf("title of %d bytes, summary of %d, link of %d, %d others of %d", len(r.Title), len(r.Summary), len(r.Link), len(r.Others), r.Matches)
	}
	if !utf8.ValidString(r.Title + r.Summary) {
		t.Error("a character was cut in two")
	}
}

// Whichever node of a real document matched, the result is fit to print.
func TestCorpus(t *testing.T) {
	titles := map[string]string{
		"guardian.xml":             "The Guardian (55 items)",
		"nws-thunderstorm.xml":     "SEVERE THUNDERSTORM WARNING",
		"pulsar-report.xml":        "org.apache.pulsar.AddMissingPatchVersionTest.testVersionStrings failed",
		"nitf-airport-plan.xml":    "Master plan to focus on attracting new tenants",
		"pubmed-29768149.xml":      "Inhaled Combined Budesonide-Formoterol as Needed in Mild Asthma.",
		"jats-bmc-oral-health.xml": "The Dutch version of the Oral Health Impact Profile (OHIP-NL): Translation, reliability and construct validity",
	}
	paths, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "corpus", "docs"), "*", "*.xml"))
	for _, path := range paths {
		name := filepath.Base(path)
		doc := parse(t, string(shareddata.Read(t, "corpus", "docs", filepath.Base(filepath.Dir(path)), name)))
		if want, ok := titles[name]; ok && Of(doc, nil).Title != want {
			t.Errorf("%s is titled %q, want %q", name, Of(doc, nil).Title, want)
		}
		delete(titles, name)
		for n := xmldoc.Node(0); n < doc.End(0); n += doc.End(0)/40 + 1 {
			r := Of(doc, []xmldoc.Node{n})
			text := r.Title + r.Link + strings.NewReplacer("\n", "", "\t", "").Replace(r.Summary)
			if r.Title == "" || r.Matches < 1 || strings.ContainsFunc(text, unprintable) || !utf8.ValidString(text) || r.Link != wholeLink(r.Link) {
				t.Errorf("%s, node %d: %+v", name, n, r)
			}
		}
	}
	if len(titles) > 0 {
		t.Errorf("not found: %v", titles)
	}
}
