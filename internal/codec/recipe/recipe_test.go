package recipe

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

func write(t *testing.T, kind, text string) Recipe {
	t.Helper()
	r, err := Write(kind, text, Counties)
	if err != nil {
		t.Fatalf("%s %q: %v", kind, text, err)
	}
	return r
}

// hits counts what a recipe selects in a document.
func hits(t *testing.T, kind, text, document string) int {
	t.Helper()
	doc, err := xmldoc.Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	q, err := xpath.Compile(write(t, kind, text).XPath, nil)
	if err != nil {
		t.Fatal(err)
	}
	if warnings := q.Warnings(doc); len(warnings) > 0 {
		t.Errorf("%s %q: %v", kind, text, warnings)
	}
	nodes, err := q.Select(doc)
	if err != nil {
		t.Fatal(err)
	}
	return len(nodes)
}

func TestPhrases(t *testing.T) {
	for text, want := range map[string]string{
		`AI, "heat pump", -sponsored`:     `["AI" "heat pump"] ["sponsored"]`,
		`AI “heat pump” -"paid post" -ad`: `["AI" "heat pump"] ["paid post" "ad"]`,
		`heat pump,,solar; solar，地震`:      `["heat pump" "solar" "地震"] []`,
		`solar OR "wind" OR tide or wave`: `["solar" "wind" "tide or wave"] []`,
		`"Portland, OR", 1,000 miles,7,8`: `["Portland, OR" "1,000 miles" "7" "8"] []`,
		`e-bike, -5 degrees, a - b`:       `["e-bike" "-5 degrees" "a - b"] []`,
		`Ann's 12" record, "unclosed, x`:  `["Ann's 12” record" "unclosed" "x"] []`,
	} {
		if wanted, unwanted := phrases(text); fmt.Sprintf("%q %q", wanted, unwanted) != want {
			t.Errorf("%s: got %q %q, want %s", text, wanted, unwanted, want)
		}
	}
}

func alert(status, severity, area string) string {
	return `<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2"><status>` + status + `</status><info><event>Flood</event><severity>` +
		severity + `</severity><area><areaDesc>Birch</areaDesc>` + area + `</area></info></alert>`
}

func geocode(name, value string) string {
	return "<geocode><valueName>" + name + "</valueName><value>" + value + "</value></geocode>"
}

func TestWhatRecipesMatch(t *testing.T) {
	const (
		feed = `<rss><channel><title>AI weekly</title>
			<item><title>He said so</title><link>https://example.org/world/ai</link></item>
			<item><title>AI’s year</title><description>&lt;a href="/world">Sponsored&lt;/a></description></item>
			<item><title>A heat-pump</title><group><description>with AI</description></group></item></channel></rss>`
		town     = "<polygon>32,-118 33,-118 33,-116 32,-116 32,-118</polygon>"
		dateLine = "<polygon>-16,179 -16,-179 -18,-179 -18,179 -16,179</polygon>"
		report   = `<testsuites><testsuite name="Shop"><error message="no database"/>
			<testcase classname="Cart" name="it's &quot;full&quot;"><failure/></testcase><testcase name="cart"/></testsuite></testsuites>`
	)
	severe := func(area string) string { return alert("Actual", "Severe", area) }
	entry := func(status, fields string) string {
		return "<feed><entry><status>" + status + "</status><severity>Extreme</severity>" + fields + "</entry></feed>"
	}
	for _, c := range []struct {
		kind, text, document string
		want                 int
	}{
		{"words", "AI", feed, 2},
		{"words", "world", feed, 0},
		{"words", `AI, "heat pump", -sponsored`, feed, 1},
		{"words", "nothing\r\nsaid", feed, 1},
		{"words", "birch", severe(""), 1},
		{"words", "actual", severe(""), 0},
		{"county", "CAC073", severe(geocode("SAME", "006073")), 1},
		{"county", "006073", severe(geocode("UGC", "CAC065 CAC073")), 1},
		{"county", "006073", severe(geocode("SAME", "006000")), 1},
		{"county", "006073", severe(geocode("SAME", "000000")), 1},
		{"county", "006073", severe(geocode("SAME", "106073")), 1},
		{"county", "006073", severe(geocode("SAME", "006065 004000")), 0},
		{"county", "006073", severe(geocode("layer:EC-MSC-SMC:1.0:CLC", "006073")), 0},
		{"county", "006073", alert("Test", "Severe", geocode("SAME", "006073")), 0},
		{"county", "006073", alert("Actual", "Minor", geocode("SAME", "006073")), 0},
		{"county", "006073", entry("Actual", geocode("FIPS6", "006073")), 1},
		{"county", "006073", severe(town), 0},
		{"county", "006073 32.7,-117.1", severe(town), 1},
		{"county", "32.7,-117.1", entry("Actual", town), 1},
		{"county", "32.7,-117.1", severe(geocode("SAME", "006073")), 1},
		{"county", "AKZ185", severe(geocode("UGC", "AKZ185")), 1},
		{"county", "057750", severe(geocode("SAME", "057750")), 1},
		{"place", "32.7,-117.1", alert("Actual", "Minor", town), 1},
		{"place", "32.7,-117.1", alert("Exercise", "Severe", town), 0},
		{"place", "32.7,-117.1", entry("Test", town), 0},
		{"place", "32.7,-119", severe(town), 0},
		{"place", "-17,-179.5", severe(dateLine), 1},
		{"place", "-17,0", severe(dateLine), 0},
		{"place", "48.2,16.4", "<rss><item><box>48 16 49 17</box></item></rss>", 1},
		{"failures", "", report, 2},
		{"failures", "CART", report, 1},
		{"failures", "shop", report, 1},
		{"failures", `it's "full"`, report, 1},
		{"failures", "till", report, 0},
	} {
		if got := hits(t, c.kind, c.text, c.document); got != c.want {
			t.Errorf("%s %q selects %d, want %d, in %s", c.kind, c.text, got, c.want, c.document)
		}
	}
}

func TestRealDocuments(t *testing.T) {
	for _, c := range []struct {
		kind, text, path string
		want             int
	}{
		{"words", "AI", "corpus/docs/rss2/guardian.xml", 0},
		{"words", "Trump's", "corpus/docs/rss2/guardian.xml", 10},
		{"words", "Brexit", "corpus/docs/atom/youtube-channel.xml", 1},
		{"words", "mayor's", "cases/keyword-in-escaped-html.xml", 1},
		{"words", "at&t", "cases/keyword-in-escaped-html.xml", 1},
		{"words", "σεισμός", "cases/keyword-accents.xml", 1},
		{"words", "αθήνα", "cases/keyword-accents.xml", 1},
		{"county", "MNC031", "corpus/docs/cap/nws-blizzard-warning.xml", 1},
		{"county", "Cook, MN", "corpus/docs/cap/nws-blizzard-warning.xml", 1},
		{"county", "San Diego, CA", "corpus/docs/atom/nws-alerts-index.xml", 5},
		{"county", "ORC037", "corpus/docs/atom/nws-alerts-index.xml", 2},
		{"county", "099003", "cases/cap-cancel-1.xml", 1},
		{"place", "38.5,-119.9", "corpus/docs/cap/nws-thunderstorm.xml", 1},
	} {
		if got := hits(t, c.kind, c.text, string(shareddata.Read(t, c.path))); got != c.want {
			t.Errorf("%s %q selects %d in %s, want %d", c.kind, c.text, got, c.path, c.want)
		}
	}
}

func TestSpellingsGiveOneQuery(t *testing.T) {
	for _, same := range [][]string{
		{"county", "006073", "06073", "106073", "cac073", "San Diego, CA", " san diego county,california\u200e", "San Diego"},
		{"county", "035013", "Doña Ana, NM", "Dona Ana County, New Mexico"},
		{"county", "024037", "St. Mary’s, MD", "Saint Marys Co., MD"},
		{"county", "029510", "St. Louis city, MO", "City of St Louis, Missouri"},
		{"county", "029189", "St. Louis County, MO"},
		{"county", "008065", "Lake, CO"},
		{"county", "011001", "Washington, D.C."},
		{"county", "022071", "Orleans Parish, LA"},
		{"county", "32.72,-117.16", "San Diego, CA 32.72, -117.16", "006073 at 32.72°N 117.16°W"},
		{"place", "-33.9,151.2", "33.9° S, 151.2° E", "−33.9 151.20", "-33,9; 151,2", "-33,9, 151,2", "geo:-33.9,151.2"},
	} {
		want := write(t, same[0], same[1])
		for _, text := range same[2:] {
			if got := write(t, same[0], text); got != want {
				t.Errorf("%q gives %q, and %q gives %q", text, got.Label, same[1], want.Label)
			}
		}
	}
}

func TestCountyOfAPoint(t *testing.T) {
	for at, want := range map[string]string{
		"41.88,-87.63": "Cook, IL", "24.555,-81.78": "Monroe, FL", "21.31,-157.86": "Honolulu, HI",
		"39.29,-76.61": "Baltimore city, MD", "38.03,-78.48": "Charlottesville city, VA", "52.9,173.1": "Aleutians West, AK",
	} {
		if got := write(t, "county", at).Label; !strings.Contains(got, want) {
			t.Errorf("%s is in %q, want %s", at, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	var many []string
	for i := range 500 {
		many = append(many, fmt.Sprint("word", i))
	}
	for _, c := range [][3]string{
		{"words", " , ", "at least one word"},
		{"words", "-sponsored", "at least one word"},
		{"words", "AI, !!!", "no word in “!!!”"},
		{"words", "AI, -ai", "both"},
		{"words", "caf\xe9", "UTF-8"},
		{"words", strings.Join(many, ","), "too much"},
		{"county", "", "write a county"},
		{"county", "92101", "ZIP"},
		{"county", "006999", "California has no county"},
		{"county", "CAC999", "California has no county"},
		{"county", "ZZC001", "no state"},
		{"county", "999999", "no county"},
		{"county", "006000", "more than a county"},
		{"county", "1234567", "five digits"},
		{"county", "Narnia, CA", "no county is called"},
		{"county", "Washington", "more; write the state"},
		{"county", "Baltimore, MD", "Baltimore city, MD (024510)"},
		{"county", "48.2,16.4", "follow a place"},
		{"place", "Paris", "write a latitude"},
		{"place", "NaN,1e2", "write a latitude"},
		{"place", "-117.1,32.7", "comes before"},
		{"place", "1,181", "-180"},
		{"soup", "", "no recipe"},
	} {
		if _, err := Write(c[0], c[1], Counties); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %.20q: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

// Whatever is typed stays inside its quotes: no text makes a recipe match a document without words.
func TestAnyTextIsQuoted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"'", `"`, "“", ")", "]", " or ", "true()", " | ", "//*", "-", ",", " ", "\n", "a", "1", "*", "OR "}
	for range 2000 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		for _, kind := range []string{"words", "failures", "place"} {
			r, err := Write(kind, text.String(), "")
			if err != nil && !strings.Contains(err.Error(), "too much") {
				continue
			}
			if strings.Contains(r.XPath, "\n") || hits(t, kind, text.String(), "<rss><item><title/></item><testcase/></rss>") > 0 {
				t.Fatalf("%s %q gives %s", kind, &text, r.XPath)
			}
		}
	}
}

func TestRecognise(t *testing.T) {
	const (
		has    = "contains(lower-case(normalize-space(.)), "
		three  = has + `'ai') or ` + has + `"trump's") or ` + has + `concat('"it', "'", 's"'))`
		feeds  = "//item[(title | description | content:encoded)[" + three + "]] | //entry[(title | summary | content)[" + three + "]]"
		severe = "[severity = 'Severe' or severity = 'Extreme']"
		coded  = "geocode/value[contains-token(., 'MNC031')]]"
	)
	for query, want := range map[string][]string{
		feeds: {"words", `ai, trump's, "it's"`},
		"//alert[status = 'Actual']/info" + severe + "[area/" + coded + " | /feed/entry[status = 'Actual']" + severe + "[" + coded: {"county", "MNC031"},
		"//testcase[failure or error][(@name | @classname)[" + has + "'cart')]]":                                                   {"failures", "cart"},
		"//testcase[failure or error]":            {"failures", ""},
		feeds + "[link]":                          nil,
		strings.Replace(feeds, "'ai'", "'ml'", 1): nil,
		"//item[" + has:                           nil,
		write(t, "failures", "cart").XPath:        nil,
		write(t, "county", "San Diego, CA").XPath: nil,
	} {
		if kind, text, ok := Recognise(query); ok != (want != nil) || ok && !slices.Equal([]string{kind, text}, want) {
			t.Errorf("%s: got %q %q, want %q", query, kind, text, want)
		}
	}
}
