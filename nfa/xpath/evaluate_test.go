package xpath

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/shapes"
	"example.com/pathcast/nfa/xmldoc"
)

const sample = `<?style x?><r xmlns="urn:default" xmlns:q="urn:p" xml:lang="en-GB">` +
	`<a id="1" q:id="9">one<b>2</b><!--note--><b>10</b></a>` +
	`<q:a id="2"> 3 </q:a>` +
	`<a id="3" xml:lang="de"><c><b>x y</b></c>two</a>` +
	`<div>6</div></r>`

// values maps expressions to their values as strings, on the sample.
var values = map[string]string{
	// Names.
	"count(/r/a)": "3", "count(/r/p:a)": "1", "count(//p:*)": "1", "count(//@id)": "3", "//@p:id": "9",
	"name(//p:a)": "q:a", "local-name(//p:a)": "a", "namespace-uri(/r)": "urn:default", "namespace-uri(//@id)": "",
	"count(/r/@*)": "1", "name(/node())": "style", "name(/)": "", "name(/none)": "", "count(//@id/self::id)": "0",
	"/processing-instruction('style')": "x", "count(//processing-instruction(''))": "0", "//comment()": "note",

	// Tokens that depend on their place.
	"//div div //div": "1", "r/* * r/*[4]": "NaN", "r/div*2": "12", "5 mod -2": "1", "-5 mod 2": "-1", "1 - -1": "2",
	"--'2'": "2", "2-1": "1", ".5 + 1.": "1.5", "1 <> 2": "true", "count(/r/a/[@id > 1]/[b])": "0", "/r/a/[@id=2]": " 3 ",
	"count( child :: r / a )": "3", "count(/ | /)": "1", "1 + 2 * 3 - 4 div 8": "6.5", "3 > 2 > 1": "false",

	// Axes and positions.
	"/r/a[1]": "one210", "(//b)[last()]": "x y", "count(//b[last()])": "2", "count(//b[1])": "2", "//a[b][2]": "",
	"name(//c/b/ancestor::*[1])": "c", "name(//c/b/ancestor::*)": "r", "name((//c/b/ancestor::*)[2])": "a",
	"//div/preceding-sibling::*[2]/@id": "2", "//div/preceding-sibling::*[last()]/@id": "1", "//c/preceding::b[1]": "10",
	"count(//c/preceding::*)": "4", "count(//c/following::node())": "3", "count(.//.)": "19", "/r/a[1.5]": "",
	"count(//a/@id/following-sibling::node())": "0", "//@p:id/following::b": "2", "count(//a[3]/@id/preceding::a)": "2",
	"//c/b | //c/following-sibling::text()": "x y", "count(//b/..)": "2", "count(/..)": "0", "/r/a[position() = 2]/@id": "2",

	// Comparisons.
	"//b = 10": "true", "//b != 10": "true", "//b = '10.0'": "false", "//b > '9'": "true", "'10' > '9'": "true",
	"//none != 1": "false", "//none = false()": "true", "//b = //@id": "true", "//div != //div": "false",
	"//@id >= //div": "false", "//none < true()": "true", "'a' = true()": "true", "'1.0' = 1": "true", "0 div 0 != 0 div 0": "true",

	// Numbers.
	"1 div 0": "Infinity", "-1 div 0": "-Infinity", "-0": "0", "1 div round(-0.2)": "-Infinity", "1 div 3": "0.3333333333333333",
	"1000000 * 1000000 * 1000000 * 1000": "1000000000000000000000", "1 div 10000000": "0.0000001", "round(2.5)": "3", "round(-2.5)": "-2",
	"round(0.49999999999999994)": "0", "floor(-1.5)": "-2", "ceiling(1.2)": "2", "sum(//@id)": "6", "sum(//b)": "NaN", "sum(//none)": "0",
	"number(' -1.5\n')": "-1.5", "number('1e3')": "NaN", "number('+1')": "NaN", "number('-')": "NaN", "number('.')": "NaN",
	"number('')": "NaN", "number('Infinity')": "NaN", "number('0x10')": "NaN", "number(true())": "1", "boolean(0 div 0)": "false",

	// Strings.
	"substring('12345', 1.5, 2.6)": "234", "substring('12345', 0, 3)": "12", "substring('12345', 0 div 0, 3)": "",
	"substring('12345', -42, 1 div 0)": "12345", "substring('12345', -1 div 0, 1 div 0)": "", "substring('é😀z', 2)": "😀z",
	"string-length('é😀')": "2", "substring-before('a/b/c', '/')": "a", "substring-after('a/b/c', '/')": "b/c",
	"substring-before('a', 'x')": "", "substring-after('a', '')": "a", "normalize-space(' a \n b\tc ')": "a b c",
	"normalize-space('a\u00a0 b')": "a\u00a0 b", "translate('--aéa--', 'aéa-', 'ÀBC')": "ÀBÀ", "translate('ab', //c/b, //b)": "ab",
	"concat(1, true(), //b)": "1true2", "contains(//none, '')": "true", "starts-with('ab', 'b')": "false", "string()": "one210 3 x ytwo6",
	"count(//*[lang('EN')])": "6", "count(//*[lang('de')])": "3", "count(//*[lang('e')])": "0",

	// Additions.
	"lower-case('ÉA РФ')": "éa рф", "upper-case('éa')": "ÉA", "ends-with('ab', 'b')": "true",
	"contains-token('1 22\n3', ' 3 ')": "true", "contains-token('1 22', '2')": "false", "contains-token(' ', '')": "false",
	"contains-token(//b, 'y')": "true", "seconds('1970-01-02') div 3600": "24",
}

func TestValues(t *testing.T) {
	d := parse(t, sample)
	for expression, want := range values {
		var got string
		err := compile(t, expression).inspect(d, func(in inspector) {
			text := in.compiler.text(in.tree())
			in.fit(in.program)
			got = text(in.run, atRoot)
		})
		if got != want || err != nil {
			t.Errorf("%s = %q, %v; want %q", expression, got, err, want)
		}
	}
}

func TestSelect(t *testing.T) {
	d := parse(t, "<a x=''><b/>text<b/></a>")
	for query, want := range map[string][]xmldoc.Node{"//b[2] | //@x | /": {0, 2, 5}, "//c": nil, "count(//b)": nil} {
		if got, err := compile(t, query).Select(d); !slices.Equal(got, want) || err != nil {
			t.Errorf("%s selects %v, %v; want %v", query, got, err, want)
		}
	}
}

func TestSeconds(t *testing.T) {
	const noon = 1741953600 // 14 March 2025, UTC
	for text, want := range map[string]float64{
		"2025-03-14T12:00:00Z": noon, " 2025-03-14t12:00:00z\n": noon, "2025-03-14T12:00": noon, "2025-03-14 12:00:00 UTC": noon,
		"2025-03-14T05:00:00-07:00": noon, "2025-03-14T17:30:00+0530": noon, "2025-03-14T13:00:00+01": noon,
		"20250314T120000Z": noon, "2025-W11-5T12:00Z": noon, "2025-073T12Z": noon, "2025-03-14T12:00:00.25Z": noon + 0.25,
		"2025-03-14": noon - 12*3600, "2025-03-13T24:00:00": noon - 12*3600, "2025-03-14-12:00": noon,
		"1970": 0, "1970-02": 31 * 86400, "1969-12-31T23:59:59Z": -1,
		"Fri, 14 Mar 2025 12:00:00 GMT": noon, "14 Mar 25 12:00 +0000": noon, "Fri, 14 Mar 2025 07:00:00 EST": noon,
		"Friday,14 March 2025  5:00:00 PDT": noon, "Fri, 14 Mar 2025 13:00:00 +0100 (CET)": noon, "Fri, 14 Mar 2025 14:00:00 GMT+02:00": noon,
		"1 Jan 70": 0, "14 Mar 2025 -1200": noon, "Fri, 14 Mar 2025 23:00:00 AEDT": noon, "14 Mar 2025 14:00 CEST": noon, "14 Mar 2025 09:00 BRT": noon,
		"14 Mar 2025 13:00 BST": noon, "14 Mar 2025 13:00 (CET)": noon, "14 Mar 2025 19:00:00 GMT+7": noon, "14 Mar 2025 17:30 UTC +5:30": noon,
		"14 Mar 2025 12:00 PM": noon, "14 Mar 2025 12:00 am": noon - 12*3600, "14 Mar 2025 1:00\u202fPM": noon + 3600,
		"Fri, Mar 14 2025 08:00:00 AM EDT": noon, "Mar 14, 2025": noon - 12*3600, "March 14th, 2025 at 8 a.m. EDT": noon,
		"Friday, March 14, 2025 - 12:00": noon, "Fri Mar 14 13:00:00 CET 2025": noon, "Fri Mar 14 12:00:00 2025": noon,
		"Fri Mar 14 2025 13:00:00 GMT+0100 (Central European Standard Time)": noon, "Friday, 14-Mar-25 12:00:00 GMT": noon,
		"Fr, 14 Mär 2025 13:00:00 +0100": noon, "Fr., 14. Mrz. 2025 13:00 MEZ": noon, "ven. 14 mars 2025 à 12:00": noon,
		"mar, 11 mar 2025 12:00": noon - 3*86400, "sexta-feira, 14 de março de 2025 09:00 -0300": noon, "Пт, 14 марта 2025 15:00 MSK": noon,
		"2025/03/14 12:00": noon, "2025-03-14 12:00:00 +0000 UTC": noon, "2025-03-14 1:00 PM": noon + 3600, "Fri, 2025-03-14 12:00": noon,
	} {
		if got := Seconds(text); got != want {
			t.Errorf("seconds(%q) = %f, want %f", text, got, want)
		}
	}
	for _, text := range []string{
		"", "soon", "2025-02-30", "2025-13-01", "2025-03-14T25:00", "2025-03-14T12:60", "03/04/2025", "2025-3-4", "2025-W54",
		"2025-366", "31 Apr 2025", "2025-03-14T12:00:00Z and more", "1741953600", "2025-03-14T",
		"14 Mar 2025 12:00 XYZ", "14 Mar 2025 12:00 IST", "2025-03-14T12:00 Europe/Berlin", "14 Mar 2025 12:00 CET+1", "14 Mar 2025 15:00 AM",
		"14 lis 2025", "March 2025", "Before 14 Mar 2025", "14 Mar 2025 12:00 (local time)", "14 Mar 2025 3", "14 Mar 202",
	} {
		if got := Seconds(text); !math.IsNaN(got) {
			t.Errorf("seconds(%q) = %f, want NaN", text, got)
		}
	}
}

// work returns the units that a query which does not match takes.
func work(t *testing.T, query string, d *xmldoc.Document) (units int) {
	t.Helper()
	err := compile(t, query).inspect(d, func(in inspector) {
		matches, budget := in.once().boolean(in.tree()), in.budget
		if in.fit(in.program); matches(in.run, atRoot) {
			t.Errorf("%s matches", query)
		}
		units = budget - in.budget
	})
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return units
}

func TestWorkGrowsInStepWithTheDocument(t *testing.T) {
	for _, shape := range shapes.All {
		small, large := parse(t, string(shape.Make(40_000))), parse(t, string(shape.Make(400_000)))
		for _, query := range shapes.Queries {
			// Within its share for each node, a query fits the budget at any size.
			if a, b := work(t, query, small), work(t, query, large); b > 12*a || b > budgetPerNode*large.Len() {
				t.Errorf("%s, %s: %d units for %d nodes, and %d for %d", shape.Name, query, a, small.Len(), b, large.Len())
			}
		}
	}
}

func TestRunawayQueriesEnd(t *testing.T) {
	d := parse(t, "<r>"+strings.Repeat("<a>some text of no account</a>", 10_000)+"</r>")
	for _, query := range []string{
		"//a[sum(following::a) = 1]",
		"//a[contains(lower-case(..), 'absent')]",
		"concat(" + strings.Repeat("/, ", 2000) + "/) = 'x'",
	} {
		if _, err := compile(t, query).Match(d); !errors.Is(err, ErrBudget) {
			t.Errorf("%.50s: got %v, want ErrBudget", query, err)
		}
	}
}

func TestLongestQueriesEvaluate(t *testing.T) {
	d := parse(t, strings.Repeat("<a>", xmldoc.MaxDepth)+strings.Repeat("</a>", xmldoc.MaxDepth))
	for _, query := range []string{
		strings.Repeat("/a", xmldoc.MaxDepth),
		strings.Repeat("a/../", 1600) + "a",
		strings.Repeat("1+", 4000) + "1 = 4001",
		strings.Repeat("-", 8000) + "1 = 1",
		strings.Repeat("b|", 4000) + "a",
		strings.Repeat("b or ", 1600) + "a",
		strings.Repeat("a/a/a/a/a/a/a[", 64) + "a" + strings.Repeat("]", 64),
	} {
		if matched, err := compile(t, query).Match(d); !matched || err != nil {
			t.Errorf("%.50s: got %v, %v", query, matched, err)
		}
	}
}
