package inspect

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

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

func selectNodes(t *testing.T, doc *xmldoc.Document, texts ...string) []xmldoc.Node {
	t.Helper()
	var queries []*xpath.Query
	for _, text := range texts {
		query, err := xpath.Compile(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		queries = append(queries, query)
	}
	return Selected(doc, queries)
}

// written pages through a printout. A marked line begins with *, and a marked token is in «».
func written(p *Printout) (lines []string) {
	for len(lines) < p.Len() {
		for _, l := range p.Lines(len(lines), false) {
			parts := []string{map[bool]string{true: "*", false: " "}[l.Marked], strings.Repeat("  ", l.Depth)}
			for _, token := range l.Tokens {
				if token.Marked {
					token.Text = "«" + token.Text + "»"
				}
				parts = append(parts, token.Text)
			}
			lines = append(lines, strings.Join(parts, ""))
		}
	}
	return lines
}

func TestPrint(t *testing.T) {
	doc := parse(t, `<?style sheet?><a xmlns="urn:a" xmlns:p="urn:p"><!-- note --><b id="1" p:k="2">x &lt; y</b>
		<c><d/>mixed<e>two
		   lines</e></c><f> </f></a>`)
	p := Print(doc, selectNodes(t, doc, "//c", "//b/@id", "//e", "count(//b) = 1"))
	want := []string{
		` <?style sheet?>`,
		` <a xmlns="urn:a" xmlns:p="urn:p">`,
		`   <!-- note -->`,
		`   <b «id=»«"1"» p:k="2">x < y</b>`,
		`*  <c>`,
		`*    <d/>`,
		`*    mixed`,
		`*    <e>`,
		`*      two`,
		`*      lines`,
		`*    </e>`,
		`*  </c>`,
		`   <f/>`,
		` </a>`,
	}
	if got := written(p); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if want := []int32{3, 4, 7}; !slices.Equal(p.Matches, want) {
		t.Errorf("the matches are at lines %v, want %v", p.Matches, want)
	}
	if got, want := p.Lines(3, true), p.Lines(0, false)[:3]; !reflect.DeepEqual(got, want) {
		t.Errorf("the lines before the fourth are %v, want %v", got, want)
	}
}

func TestPrintKeepsLinesShortAndLosesNothing(t *testing.T) {
	var attributes strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&attributes, ` a%d="€"`, i)
	}
	for name, text := range map[string]string{
		"one word":        "<a>" + strings.Repeat("€", 50_000) + "</a>",
		"prose":           "<a>" + strings.Repeat("€€ ", 50_000) + "</a>",
		"a comment":       "<a><!--" + strings.Repeat("€", 50_000) + "--></a>",
		"a long value":    `<a b="` + strings.Repeat("€", 50_000) + `"/>`,
		"many attributes": "<a" + attributes.String() + "/>",
	} {
		p := Print(parse(t, text), nil)
		lines := written(p)
		if got, want := strings.Count(strings.Join(lines, ""), "€"), strings.Count(text, "€"); got != want {
			t.Errorf("%s: %d of %d characters are shown", name, got, want)
		}
		if slices.ContainsFunc(lines, func(l string) bool { return len(l) > maxLine+20 || !utf8.ValidString(l) }) {
			t.Errorf("%s: a line is too long, or ends inside a character", name)
		}
		if len(p.Lines(0, false)) == p.Len() {
			t.Errorf("%s: all %d lines came at once", name, p.Len())
		}
	}
}

func TestStepsTellNamesakesApart(t *testing.T) {
	doc := parse(t, `<rss xmlns:m="http://search.yahoo.com/mrss/" xmlns:x="urn:x"><channel><item>
		<description/><m:description/><x:description/><price/><x:size/></item><item><x:price/></item></channel></rss>`)
	rows, _ := Rows(doc, selectNodes(t, doc, "//item")[0], 0)
	for _, row := range rows {
		if got := selectNodes(t, doc, "//item/"+row.Step); !slices.Equal(got, []xmldoc.Node{row.Node}) {
			t.Errorf("the step %s of %s leads to %d nodes", row.Step, row.Name, len(got))
		}
	}
	if rows[1].Step != "media:description" || rows[4].Step != "size" {
		t.Errorf("the steps say more than they must: %+v", rows)
	}
}

func TestConstants(t *testing.T) {
	for query, want := range map[string]bool{
		"006073": true, "'solar'": true, "true()": true, "1 + 1 = 2": true,
		"/": false, "solar": false, "count(//a) > 1": false, "meta('source') = 'x'": false, "string-length() > 1": false,
	} {
		if got := Try(query, nil, nil).Constant; got != want {
			t.Errorf("whether %s is constant: got %v", query, got)
		}
	}
}

func TestRows(t *testing.T) {
	doc := parse(t, `<p:a xmlns:p="urn:p" p:k="1" xml:lang="en"><b> x  y </b><c d=""/><f><title>T</title></f>`+strings.Repeat("<e/>", 150)+`</p:a>`)
	top, _ := Rows(doc, 0, 0)
	rows, total := Rows(doc, top[0].Node, 0)
	want := []Row{
		{Name: "p:a", Step: "a", Title: "T", Branch: true},
		{Name: "@p:k", Step: "@*[local-name() = 'k']", Value: "1"},
		{Name: "@xml:lang", Step: "@xml:lang", Value: "en"},
		{Name: "b", Step: "b", Value: "x y", Padded: true},
		{Name: "c", Step: "c", Branch: true},
	}
	for i, row := range append(top, rows[:4]...) {
		if i > 0 && !slices.Equal(selectNodes(t, doc, "/a/"+row.Step), []xmldoc.Node{row.Node}) {
			t.Errorf("the step %s does not lead to its row", row.Step)
		}
		if row.Node = 0; row != want[i] {
			t.Errorf("got %+v, want %+v", row, want[i])
		}
	}
	if rest, _ := Rows(doc, top[0].Node, len(rows)); total != 155 || len(rows) != rowsAtOnce || len(rest) != total-rowsAtOnce {
		t.Errorf("got pages of %d and %d rows, of %d", len(rows), len(rest), total)
	}
}

func TestTry(t *testing.T) {
	sample := parse(t, `<list>`+strings.Repeat(`<item><title>T</title><price>4</price></item>`, 7)+`</list>`)
	if p := Try("//item[price < 5]", nil, sample); !p.Matched || p.Count != 7 || len(p.Examples) != maxExamples || p.Examples[0] != "item: T" {
		t.Errorf("a match: %+v", p)
	}
	if p := Try("/list/entry/title", nil, sample); p.Matched || p.DeadEnd == nil || p.DeadEnd.Start != 6 || p.DeadEnd.End != 11 {
		t.Errorf("a dead end: %+v at %+v", p, p.DeadEnd)
	}
	if p := Try("//a[date > '2025-01-01']", nil, nil); p.Problem != nil || len(p.Warnings) != 1 {
		t.Errorf("a warning: %+v", p)
	}
	// The emoji is one column, and two of a browser's code units.
	if p := Try("//a[. = 'x']\n['😀' = q:b]", nil, nil); p.Problem == nil || p.Problem.Start != 21 {
		t.Errorf("a problem: %+v", p.Problem)
	}
}
