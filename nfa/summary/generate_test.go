package summary

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// A grammar lists the ways to write each {Symbol}. The first must end the recursion.
type grammar map[string][]string

var placeholder = regexp.MustCompile(`\{\w+\}`)

func (g grammar) draw(random *rand.Rand, symbol string, depth int) string {
	ways := g[symbol]
	way := ways[0]
	if depth > 0 || !strings.Contains(strings.Join(ways, ""), "{") {
		way = ways[random.IntN(len(ways))]
	}
	return placeholder.ReplaceAllStringFunc(way, func(s string) string { return g.draw(random, s[1:len(s)-1], depth-1) })
}

// The pieces are few, so that queries often match, and make words and numbers when they are joined.
var language = grammar{
	"Piece": {
		"heat", "Pump", "he", "at", " ", " ", "1", "2", "-", ".", "0", "東", "京", "、", "É", "ſ", "İ", "ा", "\u0301", "+",
		"2024", "-03-01", "1 Mar 2024", "\n", "",
	},
	"Text":   {"{Piece}", "{Piece}", "{Piece}{Piece}", "{Piece}{Text}"},
	"Markup": {"&lt;b>", "&lt;p>", "&lt;script>x=1", "&amp;eacute;", "&amp;#", "&lt;i title='"},

	"Document": {
		`<a xmlns:p="urn:p"{Attributes}>{Content}{Content}</a>`,
		`<!--{Word}--><b xmlns="http://www.w3.org/1999/xhtml" xmlns:p="urn:p">{Content}{Content}</b>`,
	},
	"Content": {"{Text}", "{Element}", "{Element}{Content}", "{Text}{Element}{Content}", "{Text}{Other}{Content}"},
	"Element": {
		"<c>{Text}</c>", "<a{Attributes}>{Content}</a>", "<b>{Content}</b>", "<c{Attributes}>{Content}</c>", "<p:c>{Content}</p:c>",
		"<style>{Content};</style>", "<b/>",
	},
	"Other":      {"<!--{Word}-->", "<?c {Word}?>", "{Markup}"},
	"Word":       {"heat", "2", "2024", "pump"},
	"Attributes": {"", ` x="{Text}"`, ` c="{Text}" p:x="{Text}"`},

	"Query": {"//{Step}", "//{Name}[{Condition}]", "//node()[{Test}]", "//{Name}[{Test}]", "{Condition}", "/{Path}", "//{Path} | //{Path}"},
	"Path":  {"{Name}", "{Step}", "{Step}/{Path}", "{Step}//{Path}"},
	"Step":  {"{Name}", "{Name}[{Condition}]", "{Axis}::{Kind}", "{Axis}::{Kind}[{Condition}]", "..", "{Name}[{Number}]"},
	"Name":  {"a", "b", "c", "*", "p:c", "style", "@x", "@c", "@p:x", "@*", "text()", "node()", "comment()", "processing-instruction('c')"},
	"Kind":  {"a", "b", "c", "*", "text()", "node()"},
	"Axis":  {"self", "parent", "ancestor-or-self", "descendant", "descendant-or-self", "following-sibling", "preceding", "attribute"},
	"Nodes": {".", ".", "{Name}", "{Path}", "({Nodes} | {Nodes})", "({Nodes})[{Condition}]", "//{Name}", "(/)"},
	"Condition": {
		"{Test}", "{Test}", "{Nodes}", "({Condition} or {Condition})", "{Condition} and {Condition}", "not({Condition})",
		"boolean({Value})", "{Value}", "({Condition}) {Comparator} {Value}",
	},
	"Test": {
		"mentions({Nodes}, '{Text}')", "mentions(., '{Text}')", "mentions({String}, '{Text}*')", "mentions({String}, {Literal})",
		"{Search}({String}, {Literal})", "{Search}(., '{Piece}{Piece}')", "{String} = {Literal}", "{Value} {Comparator} {Constant}",
		"{Constant} {Comparator} {Value}", "{Value} {Comparator} {Value}", "local-name({Nodes}) = 'c'", "{Search}({String}, {String})",
	},
	"Search": {"contains", "starts-with", "ends-with", "contains-token"},
	"String": {
		"{Nodes}", "{Nodes}", "meta('m')", "meta('n')", "{Change}({String})", "{Change}({Value})", "substring({String}, 2)",
		"substring-after({String}, {Literal})", "translate({String}, 'PÉ', 'pé')", "translate({String}, ' -', '')",
		"concat({String}, {String})",
	},
	"Change":     {"string", "lower-case", "upper-case", "normalize-space"},
	"Value":      {"{Nodes}", "{String}", "number({Value})", "seconds({String})", "seconds({Value})", "count({Nodes})", "sum({Nodes})", "-{Nodes}"},
	"Literal":    {"'{Text}'", "'{Piece}'", "concat('{Piece}', '{Piece}')", "'{Result}'"},
	"Result":     {"pump", "HEAT", "heat pump", "true", "NaN", "heatS", "heati"},
	"Constant":   {"{Number}", "{Number}", "{Literal}", "seconds('2024-03-01')", "({Number} {Operator} {Number})", "true()", "false()"},
	"Number":     {"0", "1", "2", "-1", "12", "2024", ".2", "-0"},
	"Operator":   {"+", "-", "*", "div", "mod"},
	"Comparator": {"=", "=", "!=", "<", "<=", ">", ">="},
}

func compile(tb testing.TB, text string) *xpath.Query {
	tb.Helper()
	q, err := xpath.Compile(text, map[string]string{"p": "urn:p"})
	if err != nil {
		tb.Fatalf("%s: %v", text, err)
	}
	return q
}

func parse(tb testing.TB, text string) *xmldoc.Document {
	tb.Helper()
	d, err := xmldoc.Parse([]byte(text))
	if err != nil {
		tb.Fatalf("%.200s: %v", text, err)
	}
	return d
}

func summarise(tb testing.TB, docs ...*xmldoc.Document) *Summary {
	tb.Helper()
	s := new(Summary)
	for i, d := range docs {
		if !s.Add(d) {
			tb.Fatalf("no room after %d documents", i)
		}
	}
	return s
}
