package nfa

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/pathcast/internal/codec/recipe"
)

const longText = "ab ab ab ab ab ab ab ab ab ab ab" // as long as a needle can be

var texts = grammar{
	"Document": {`<r xmlns:p="urn:p">{Item}{Item}</r>`, `<item xmlns:p="urn:p">{Parts}{Parts}</item>`},
	"Item":     {"<item>{Parts}</item>", `<item x="{Text}">{Parts}{Parts}</item>`, "<entry>{Parts}{Item}</entry>"},
	"Parts":    {"<a>{Text}</a>", "{Part}{Parts}", "{Part}{Part}", "{Part}"},
	"Part": {
		"<a>{Text}</a>", "<b>{Text}</b>", "<p:a>{Text}</p:a>", `<b x="{Text}">{Text}<a>{Text}</a>{Text}</b>`, "<n>1</n>", "<n>3</n>",
		"<polygon>{Point} {Point} {Point}</polygon>", "<box>{Point} {Point}</box>", "<circle>{Point} {Radius}</circle>",
	},
	"Text": {"{Word}", "{Word} {Text}", "{Word}{Text}", "{Word} {Word}"},
	"Word": {
		"ab", "AB", "a", "b", "É", "e", "abc", "\n ", ",", "&lt;p&gt;", "&lt;i&gt;", "&amp;amp;", "東京", "京", "İ", "\u00a0", longText,
	},
	"Point":     {"{Latitude},{Longitude}"},
	"Latitude":  {"0", "0.125", "-0.2", "0.3", "45", "90", "-90"},
	"Longitude": {"0", "0.125", "-0.2", "0.3", "179.9", "180", "-179.9", "181"},
	"Radius":    {"0", "20", "50", "9000"},
}

var searchingQueries = grammar{
	"Query":      {"//item[{Condition}]", "{Query} | //entry[{Condition}]", "//*[{Condition}][{Condition}]", "//item[{Condition}]{Onward}", "//item[{Search}]"},
	"Mentioning": {"//*[mentions({Nodes}, {Phrase})]", "//*[{Nodes}[{Same}]]", "{Mentioning} | {Mentioning}", "//*[mentions(., {Phrase})][{Condition}]", "{Query}"},
	"Onward":     {"/a", "//a[{Sought}]", "/b/@x", "/n[. > 2]"},
	"Condition": {
		"{Search}", "{Search}", "({Search} or {Condition})", "{Search} and {Condition}", "not({Search})", "n > 2", "n = 1", "{Nodes}",
	},
	"Search": {
		"{Nodes}[{Sought}]", "{Nodes}[{Sought} or {Sought}]", "{Nodes}[{Same}]", "mentions({Nodes}, {Phrase})", "{Sought}",
		"contains-token({Nodes}, {Phrase})", "{Substring}({Form}({Form}({Nodes})), {Phrase})", "covers({Areas}, {Point})",
	},
	"Sought": {"mentions(., {Phrase})", "contains-token(., {Phrase})", "contains({Form}({Form}(.)), {Phrase})", "contains(., {Phrase})"},
	"Same": {
		"mentions(., {Phrase}) or mentions(., {Phrase}) or mentions(., {Phrase})", "contains(., {Phrase}) or contains(., {Phrase})",
		"mentions(., {Phrase}) and mentions(., {Phrase})",
	},
	"Nodes":     {"a", "b", "(a | b)", "(a | */a | @x)", "(b | p:a)", "p:*", "@x", "b/@x", "b/text()", ".//a", "*"},
	"Areas":     {"*", "polygon | circle", ".//box"},
	"Substring": {"contains", "contains", "starts-with", "ends-with"},
	"Form":      {"string", "lower-case", "normalize-space", "lower-case", "normalize-space", "upper-case"},
	"Phrase": {
		"'ab'", "'a'", "'AB'", "'a*'", "'ab a*'", "'ab ab'", "'b a'", "' b'", "'b '", "'é'", "'e'", "''", "'京'", "'i'", "'&'", "'<p>'",
		"'" + longText + "'", "'" + longText + " a'", "'" + longText + "c'",
	},
	"Point": texts["Point"], "Latitude": texts["Latitude"], "Longitude": texts["Longitude"],
}

func TestSearchesEqualEvaluator(t *testing.T) {
	rapid.Check(t, equalsEvaluator(searchingQueries.generator("Query", 7), texts.generator("Document", 7)))
}

func written(t *testing.T, kind, text string) string {
	t.Helper()
	r, err := recipe.Write(kind, text, recipe.Counties)
	if err != nil {
		t.Fatal(err)
	}
	return r.XPath
}

func TestRecipesNeedNoEvaluator(t *testing.T) {
	const (
		severe = "<status>Actual</status><severity>Severe</severity>"
		coded  = "<geocode><valueName>UGC</valueName><value>CAZ043 CAC073</value></geocode>"
		drawn  = "<polygon>32,-118 33,-118 33,-117 32,-117</polygon>"
		first  = "//item[(title | description | content:encoded)[contains(lower-case(normalize-space(.)), '%s')]]"
	)
	alert := func(area string) string {
		return "<alert>" + severe + "<info>" + severe + "<area>" + area + "</area></info></alert>"
	}
	encoded := "<item><c:encoded xmlns:c='http://purl.org/rss/1.0/modules/content/'>Heat\n pumps</c:encoded></item>"
	for _, c := range []struct{ document, wanted, other string }{
		{encoded, written(t, "words", "AI, heat pump*"), written(t, "words", "AI, heat pump, -coal")},
		{encoded, fmt.Sprintf(first, "t pump"), fmt.Sprintf(first, "pumped")},
		{"<entry><g><description>AI</description></g></entry>", written(t, "words", "ai"), written(t, "words", "aid")},
		{alert(coded), written(t, "county", "San Diego, CA"), written(t, "county", "006037")},
		{alert(drawn), written(t, "county", "32.7,-117.1"), written(t, "county", "33.1,-117.1")},
		{"<entry>" + severe + coded + "</entry>", written(t, "county", "32.7,-117.1"), written(t, "county", "006037")},
		{alert(drawn), written(t, "place", "32.7,-117.1"), written(t, "place", "33.1,-117.1")},
		{"<testcase name='TestA'><error/></testcase>", written(t, "failures", "testa"), written(t, "failures", "testb")},
	} {
		if matched, open := matcherOf(t, c.wanted, c.other).Sift(parse(t, c.document)); !slices.Equal(matched, []ID{0}) || open != nil {
			t.Errorf("%s\n%s\nmatched %v, and left %v to the evaluator", c.document, c.wanted, matched, open)
		}
	}
}

func TestAWordCostsOneStateHoweverManyPlacesItIsSoughtIn(t *testing.T) {
	m := matcherOf(t, written(t, "words", "first"))
	before := m.automaton.states.len()
	m.Add(compile(t, written(t, "words", "second, third")))
	if added := m.automaton.states.len() - before; added != 2 {
		t.Errorf("two words added %d states", added)
	}
}

func TestNeedlesTimesWhatFollowsThemIsBounded(t *testing.T) {
	var words []string
	for i := range 150 {
		words = append(words, fmt.Sprintf("mentions(., 'w%d')", i))
	}
	anyWord := "[" + strings.Join(words, " or ") + "]"
	m := matcherOf(t, "//a"+anyWord+anyWord+"/b")
	if states := m.automaton.states.len(); states > 200 {
		t.Errorf("%d states", states)
	}
	checkMatches(t, m, "<a>w77<b/></a>", 0)
	checkMatches(t, m, "<a>w77</a>")
}

// So many that the filters grow and are rebuilt, and that the grid is searched cell by cell.
func TestManyNeedlesComeAndGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return fmt.Sprintf("%o", random.IntN(2000)) }
	point := func() string { return fmt.Sprintf("%.2f, %.2f", 3*random.Float64(), 178+4*random.Float64()) }
	m, held, hits := NewMatcher(), map[ID]string{}, 0
	for round := range 40 {
		for range 150 {
			if id := ID(random.IntN(1000)); held[id] != "" {
				m.Remove(id)
				delete(held, id)
			}
			query := []string{"//a[mentions(., '" + word() + "')]", "//a[contains(., '" + word() + "')]", "covers(//polygon, " + point() + ")"}[random.IntN(3)]
			if round%20 < 8 {
				held[m.Add(compile(t, query))] = query
			}
		}
		document := fmt.Sprintf("<r><a>%s %s %s</a><polygon>%s %s %s</polygon></r>", word(), word(), word(), point(), point(), point())
		var want []ID
		d := parse(t, document)
		for id, query := range held {
			if evaluate(t, compile(t, query), d) {
				want = append(want, id)
			}
		}
		slices.Sort(want)
		checkMatches(t, m, document, want...)
		hits += len(want)
	}
	if hits < 100 {
		t.Errorf("only %d matches were tried", hits)
	}
}

func TestSearchingPastItsBudgetLeavesTheRestToTheEvaluator(t *testing.T) {
	m := matcherOf(t, "//a[contains(., 'absent')]", "//b[mentions(., 'last')]", "//b[mentions(., 'other')]", "//c")
	document := "<r>" + strings.Repeat("<a>", 200) + strings.Repeat("text ", 4000) + strings.Repeat("</a>", 200) + "<b>last</b></r>"
	if _, open := m.Sift(parse(t, document)); len(open) != 3 {
		t.Errorf("the candidates are %v", open)
	}
	checkMatches(t, m, document, 1)
	if _, open := m.Sift(parse(t, "<b>last</b>")); open != nil {
		t.Errorf("the next document has the candidates %v", open)
	}
}
