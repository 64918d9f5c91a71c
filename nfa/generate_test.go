package nfa

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain makes runs repeatable. Explore further with -rapid.seed=0 -rapid.checks=100000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "600", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A grammar lists the ways to write each {Symbol}. The first must end the recursion.
// Its alphabets are tiny, so that random queries often match random documents.
type grammar map[string][]string

var placeholder = regexp.MustCompile(`\{\w+\}`)

func (g grammar) draw(t *rapid.T, symbol string, depth int) string {
	ways := g[symbol]
	way := ways[0]
	if depth > 0 || !placeholder.MatchString(strings.Join(ways, "")) {
		// rapid favours small numbers, and the remainder evens that out.
		way = ways[rapid.Uint64().Draw(t, symbol)%uint64(len(ways))]
	}
	return placeholder.ReplaceAllStringFunc(way, func(s string) string { return g.draw(t, s[1:len(s)-1], depth-1) })
}

func (g grammar) generator(symbol string, depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string { return g.draw(t, symbol, depth) })
}

var documents = grammar{
	"Document": {
		`<a xmlns:p="urn:p"{Attributes}>{Content}{Content}</a>`,
		`<!--x--><b xmlns="urn:d" xmlns:p="urn:p"{Attributes}>{Content}{Content}</b><?t 1?>`,
	},
	"Content": {"{Value}", "{Element}{Element}", "{Element}{Content}", "{Value}{Element}{Content}", "{Other}{Content}", "{Element}"},
	"Element": {
		"<a>{Value}</a>", "<b{Attributes}>{Value}</b>", "<c{Attributes}/>", "<a{Attributes}>{Content}</a>",
		"<b{Attributes}>{Content}</b>", "<c>{Content}</c>", "<p:a{Attributes}>{Content}</p:a>",
	},
	"Attributes": {"", ` x="{Value}"`, ` x="{Value}" y="{Value}"`, ` y="{Value}" p:x="{Value}"`, ` xml:lang="{Language}" xml:x="{Value}"`},
	"Other":      {"<!--1-->", "<?t x?>", "<?u 2?>", "{Value}<!--2-->"},
	"Value":      {"1", "2", "3", "", "x", " 2 ", "1.5", "x  é", "0"},
	"Language":   {"en", "EN-gb", "de"},
}.generator("Document", 6)

// In these grammars «a» is an element name with no prefix.
var language = grammar{
	"Everywhere": {"//node()[{Predicate}]", "//*[{Boolean}]", "//*[{Path}]", "//node()/{Step}"},
	"Printable":  {"{String}", "{Text}", "{Boolean}", "floor(({Number}) mod 1000 * 64)"},
	"Any":        {"{Nodes}", "{Boolean}", "{Number}", "{String}"},
	"Nodes":      {"{Path}", "//{Path}", "//{Path}", "/{Path}", "{Nodes} | {Nodes}", "({Ordered})[{Predicate}]", "({Nodes})/{Path}", "{Path}"},
	"Ordered":    {"{Test}", "({Nodes})/self::*", "({Nodes})/self::*", "({Nodes})/@*", "{Attribute}", "."},
	"Path": {
		"{Step}", "{Step}/{Path}", "{Step}//{Path}", "{Step}/{Path}", "{Attribute}", "{Step}/{Attribute}",
		"{Attribute}/../{Path}", "{Attribute}/ancestor-or-self::node()/self::*", "{Step}",
	},
	"Step": {
		"{Test}", "{Test}[{Predicate}]", "{Axis}::{Test}", "{Axis}::{Test}[{Predicate}]",
		"{Axis}::{Test}[{Predicate}][{Predicate}]", "self::node()", "..",
	},
	"Attribute": {"@x", "@y", "@*", "@p:x", "@*[{Position}]", "@x[. {Comparator} {Constant}]"},
	"Test":      {"*", "«a»", "«b»", "«c»", "node()", "text()", "p:a", "p:*", "comment()", "processing-instruction('t')", "*", "«a»"},
	"Axis": {
		"child", "descendant", "descendant-or-self", "self", "parent", "ancestor", "ancestor-or-self",
		"{NoAttribute}/following", "following-sibling", "{NoAttribute}/preceding", "preceding-sibling",
	},
	"NoAttribute": {"self::node()[count(. | ../@*) > count(../@*)]"},
	"Predicate":   {"{Position}", "{Boolean}", "{Path}", "{Boolean}", "{Any}", "position() {Comparator} {Number}"},
	"Position":    {"1", "2", "last()", "last() - 1", "position() < 3", "position() = last()", "position() mod 2 = 0"},
	"Boolean": {
		"{Path} {Comparator} {Constant}", "{Nodes} {Comparator} {Nodes}", "({Any}) {Comparator} ({Any})", "not({Any})",
		"({Any}) and ({Any})", "({Any}) or ({Any})", "boolean({Any})", "contains({Text}, {String})",
		"starts-with({Text}, {String})", "lang('en')", "true()", "false()", "{Constant} {Comparator} {Path}",
	},
	"Comparator": {"=", "=", "!=", "<", "<=", ">", ">="},
	"Constant":   {"1", "2", "'x'", "'2'", "''", "1.5", "0", "-1"},
	"Number": {
		"2", "count({Nodes})", "sum({Nodes})", "number({Scalar})", "string-length({Text})", "({Number}) {Operator} ({Scalar})",
		"-({Scalar})", "floor({Number})", "ceiling({Number})", "round({Number})", "number()", "0",
	},
	"Scalar":   {"{Number}", "{Text}", "{Number}"},
	"Operator": {"+", "-", "*", "div", "mod"},
	"Text":     {"{Ordered}", "{Ordered}", "{String}", "{Boolean}", "count({Nodes})"},
	"String": {
		"'x'", "''", "'1'", "string({Text})", "concat({Text}, {Text})", "name({Ordered})", "local-name({Ordered})",
		"namespace-uri({Ordered})", "normalize-space({Text})", "substring({Text}, {Number})", "substring({Text}, {Number}, {Number})",
		"substring-before({Text}, {String})", "substring-after({Text}, {String})", "translate({Text}, '1xé', 'é2')", "name()",
	},
}

// subscriptions keeps close to what the automaton decides alone, and to the edges of that.
var subscriptions = grammar{
	"Query": {
		"{Absolute}", "{Absolute}", "{Absolute}", "{Absolute} | {Absolute}", "{Absolute} and {Absolute}",
		"{Absolute} {Comparator} {Constant}", "{Condition}", "({Absolute})[{Condition}]/{Path}",
	},
	"Absolute": {"/{Path}", "//{Path}", "//{Path}"},
	"Path":     {"{Name}", "{Step}", "{Step}/{Path}", "{Step}//{Path}", "{Step}/{Leaf}", "{Step}"},
	"Step": {
		"{Name}", "{Name}[{Condition}]", "{Name}[{Condition}]", "{Name}[{Condition}][{Condition}]", "{Name}",
		"descendant::{Name}", "self::node()[{Condition}]", "{Odd}",
	},
	"Odd":     {"..", ".", "*[2]", "node()", "descendant-or-self::node()", "self::«a»"},
	"Name":    {"«a»", "«b»", "«c»", "*", "«a»", "«b»", "*", "p:a"},
	"Leaf":    {"@x", "@y", "text()", "@p:x", "@x[{Condition}]", "text()[{Condition}]"},
	"Operand": {".", "@x", "«a»", "«b»", "{Leaf}", "{Path}", "(«a» | @x)", "«a»[{Condition}]"},
	"Condition": {
		"{Operand} {Comparator} {Constant}", "{Operand} {Comparator} {Constant}", "{Constant} {Comparator} {Operand}", "{Operand}",
		"{Condition} and {Condition}", "({Condition} or {Condition})", "{Between}", "{Between}", "{Opaque}",
	},
	"Between": {". > 1 and . < 3", "«a» >= 2 and «a» < 2", "@x > 0 and @x <= 2", "text() > 2 and text() < 2", "«b» > 1 and «b» > 2"},
	"Opaque": {
		"not({Condition})", "contains({Operand}, {Constant})", "{Function}({Operand}) {Comparator} {Constant}", "{Absolute}",
		"{Operand} = false()", "contains-token({Operand}, {Constant})", "{Operand} = {Operand}", "true()",
		"ends-with({Conversion}({Function}({Operand})), 'N')", "{Conversion}({Function}({Operand})) {Comparator} {Constant}",
	},
	"Function":   {"count", "number", "string", "string-length", "normalize-space", "upper-case", "boolean", "sum"},
	"Conversion": {"string", "number", "lower-case"},
	"Comparator": language["Comparator"],
	"Constant":   language["Constant"],
}

var elementName = regexp.MustCompile(`«(\w)»`)

func asPathcast(query string) string { return elementName.ReplaceAllString(query, "$1") }

// asStandard spells out the rule that a name with no prefix matches in any namespace.
func asStandard(query string) string {
	return elementName.ReplaceAllString(query, "*[local-name()='$1']")
}

var queries = rapid.Map(rapid.OneOf(
	subscriptions.generator("Query", 5), subscriptions.generator("Query", 7), language.generator("Any", 5),
), asPathcast)
