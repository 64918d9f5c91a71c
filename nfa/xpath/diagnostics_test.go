package xpath

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// In these tables «» marks the place that a remark must point at.
var unmark = strings.NewReplacer("«", "", "»", "").Replace

func checkRemark(t *testing.T, marked, cause string, got Warning) {
	t.Helper()
	lines := strings.Split(unmark(marked), "\n")
	line, start := []rune(lines[got.Line-1]), got.Column-1
	lines[got.Line-1] = string(line[:start]) + "«" + string(line[start:start+got.Length]) + "»" + string(line[start+got.Length:])
	if place := strings.Join(lines, "\n"); place != marked || !strings.Contains(got.Cause, cause) {
		t.Errorf("got %s: %s\nwant %s: %s", place, got.Cause, marked, cause)
	}
}

var mistakes = map[string]string{
	"«»":                        "the query is empty",
	"//«cap»:alert":             "write alert, which matches in any namespace, or bind the prefix",
	"//é[@«cap»:id]":            "@*[local-name()='id']",
	"//a[b =\n «“»x”]":          "use the straight",
	"//a[b = 'x«’»]":            "use the straight",
	"//a[b = «'x]»":             "add ' at its end",
	"//a[«contians»(., 'x')]":   "did you mean contains()?",
	"//a[«fn:lower-case»(.)]":   "did you mean lower-case()?",
	"//a[«startsWith»(., 'x')]": "did you mean starts-with()?",
	"//a[«matches»(., 'x')]":    "use contains()",
	"«id»('x')":                 "id() is not supported",
	"//a[. = «$x»]":             "--var x=VALUE",
	"//a[. = «$» x]":            "name must follow",
	"//a/«$»x":                  "cannot be a step",
	"//«namespace»::*":          "the namespace axis is not supported",
	"//«decendant»::a":          "did you mean descendant?",
	"//a«[»b = 1":               `add "]"`,
	"//a[not«(»b]":              `add ")"`,
	"//a[b]«]»":                 "closes nothing",
	"//a[b «==» 1]":             `write "="`,
	"//a[b «=>» 1]":             `write ">="`,
	"//a[b «&&» c]":             `write "and"`,
	"//a[b «||» c]":             `write "or"`,
	"//a[b «AND» c]":            "in lower case",
	"//a[b «gt» 1]":             `write ">"`,
	"//a[b «&lt;» 1]":           `write "<"`,
	"//a[«!»b]":                 "write not(…)",
	"//a[b > 1«e3»]":            "no exponent",
	"//a[b«\u00a0»= 1]":         "U+00A0 is an invisible character",
	"//a[b = Flood «Warning»]":  "text must be in quotes",
	"/a/b«/»":                   "ends too early",
	"//«[»b]":                   "as in *[…]",
	"/a/«.»[b]":                 "write self::node()[…]",
	"//«*:»a":                   "matches in any namespace",
	"//a/«count»(b)":            "a function cannot be a step",
	"«contains(a)»":             "takes 2 arguments, not 1",
	"count(«'a'»)":              "takes a path, and this is a string",
	"a[b='x' or c|«'y'»]":       `write "or"`,
	"«'a'»/b":                   "only from a node-set",
	"«1»[2]":                    "only from a node-set",
}

func TestMistakes(t *testing.T) {
	for marked, cause := range mistakes {
		_, err := Compile(unmark(marked), nil)
		if e, ok := errors.AsType[*Error](err); !ok || e.Limit {
			t.Errorf("%s: got %v", marked, err)
		} else {
			checkRemark(t, marked, cause, Warning{e.Line, e.Column, e.Length, e.Cause})
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("a[", depth) + "a" + strings.Repeat("]", depth) }
	compile(t, nested(64))
	compile(t, strings.Repeat("a", MaxLength))
	for query, limit := range map[string]string{
		strings.Repeat("a", MaxLength+1): "8 KiB",
		nested(65):                       "64 levels",
		strings.Repeat("(", 4000):        "64 levels",
		strings.Repeat("not(", 2000):     "64 levels",
		strings.Repeat("1=", 4000) + "1": "64 levels",
	} {
		_, err := Compile(query, nil)
		if e, ok := errors.AsType[*Error](err); !ok || !e.Limit || !strings.Contains(e.Cause, limit) {
			t.Errorf("%.30s: got %v, want the limit of %s", query, err, limit)
		}
	}
}

const feed = `<feed xmlns="urn:feed" version="1">
	<entry><title>One</title><size>1</size><published>2025-02-01</published><category term="a"/><category term="x"/></entry>
	<entry><title>Two</title><size>2</size><published>2025-03-01</published></entry>
</feed>`

func TestWarnings(t *testing.T) {
	d := parse(t, feed)
	for _, c := range []struct {
		marked, cause string
		needsSample   bool
	}{
		{"//a[published > «'2025-01-01'»]", "put both sides in seconds(…)", false},
		{"//a[seconds(published) > «'2025-01-01'»]", "is NaN as a number", false},
		{"//a[published > «2025-01-01»]", "is a subtraction", false},
		{"//a[seconds(b) > seconds(«'1/2/2025'»)]", "is not a date", false},
		{"//a[b = 'x' or «'y'»]", "repeat the comparison", false},
		{"//a[«1 < b < 5»]", "do not chain", false},
		{"//a[«0»]", "positions count from 1", false},
		{"(//a)[«'x'»]", "contains(., 'x')", false},
		{"//a[@b = «true»]", "write 'true'", false},
		{"//a[contains(lower-case(b), «'Flood'»)]", "write 'flood'", false},
		{`«"//a"»`, "remove the quotes", false},
		{"//entry[contains(«category/@term», 'x')]", "write category/@term[contains(., 'x')]", true},
		{"contains(«//title», 'Two')", "selects 2 nodes", true},
		{"//entry[«published» > 2025]", "write seconds(published)", true},
	} {
		q := compile(t, unmark(c.marked))
		if warnings := q.Warnings(d); len(warnings) != 1 || (len(q.Warnings(nil)) == 0) != c.needsSample {
			t.Errorf("%s: got %v, and %v with no sample", c.marked, warnings, q.Warnings(nil))
		} else {
			checkRemark(t, c.marked, c.cause, warnings[0])
		}
	}
	for _, sound := range []string{
		"//entry[contains(title, 'x')][size > '1']", "//entry[category/@term[contains(., 'x')]]", "//entry[count(category) > 1]",
		"//entry[contains-token(category/@term, 'x')]", "//entry[seconds(published) > seconds('2025-01-01')]", "//entry[size = 2024 - 1]",
		"//entry[size = 2024-1]", "//entry[category/@term = 'x']",
	} {
		if warnings := compile(t, sound).Warnings(d); warnings != nil {
			t.Errorf("%s: got %v", sound, warnings)
		}
	}
}

func TestDeadEnds(t *testing.T) {
	d := parse(t, feed)
	for marked, cause := range map[string]string{
		"/«rss»/channel":                             "the document has no rss here",
		"/feed/«Entry»/title":                        "did you mean entry?",
		"/feed/«title»":                              "further down",
		"/feed[«version» = 1]":                       "did you mean @version?",
		"/«atom:feed»":                               "in another namespace",
		"//entry[«titel» = 'One']":                   "did you mean title?",
		"//entry[«title = 'Three'»]/size":            "none of the 2 nodes",
		"//entry[title = 'One' and «size = 2»]":      "does not hold",
		"//entry[title = 'Two']/«category»":          "has no category",
		"//entry[«3»]":                               "none of the 2 nodes",
		"(//entry)[2][«category»]":                   "has no category",
		"//entry[«none or size > 2»]":                "none of the 2 nodes",
		"//entry and //entry[«not(title)»]":          "none of the 2 nodes",
		"//entry[contains(lower-case(«body»), 'x')]": "has no body",
	} {
		if w, found := compile(t, unmark(marked)).DeadEnd(d); !found {
			t.Errorf("%s has no dead end", marked)
		} else {
			checkRemark(t, marked, cause, w)
		}
	}
}

func TestTriggers(t *testing.T) {
	for query, want := range map[string]string{
		"/a//b/*":                       "[/a//b/*] true",
		"a | b | a":                     "[/a /b] true",
		"/a[b/c]":                       "[/a/b/c] true",
		"descendant::a/./b":             "[//a/b] true",
		"/":                             "[/] true",
		"/p:a/b":                        "[/a/b] false",
		"/alert/info[event='Flood']":    "[/alert/info/event] false",
		"/a[b = 1 or b = 2]":            "[/a/b] false",
		"/a[@x > 1]/b/c":                "[/a/b/c] false",
		"/a[b][c]":                      "[/a/c] false",
		"/a[contains(b, 'x')]":          "[/a/b] false",
		"/a[seconds(b) > seconds('x')]": "[/a/b] false",
		"/a/b[2]/c":                     "[/a/b/c] false",
		"/a/b/../c":                     "[/a/b] false",
		"/a//@x":                        "[/a] false",
		"//comment()":                   "[/] false",
		"not(/rss)":                     "[/] false",
		"/a or not(/b)":                 "[/] false",
		"/alert[x = false()]":           "[/alert] false",
		"/a[contains(b, '')]":           "[/a] false",
		"/a[count(b) = 0]":              "[/a] false",
		"/a[/c]":                        "[/a] false",
		"/a[contains(number(b), 'N')]":  "[/a] false",
		strings.Repeat("/a", 100):       "[" + strings.Repeat("/a", 64) + "] false",
	} {
		if got := fmt.Sprint(compile(t, query).Triggers()); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for query := range values {
		f.Add(query)
	}
	for marked := range mistakes {
		f.Add(unmark(marked))
	}
	d := parse(f, sample)
	f.Fuzz(func(t *testing.T, text string) {
		q, err := Compile(text, map[string]string{"p": "urn:p"})
		if err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || e.Line < 1 || e.Column < 1 || e.Cause == "" {
				t.Fatalf("a poor refusal: %#v", err)
			}
			return
		}
		q.Warnings(d)
		q.DeadEnd(d)
		matched, err := q.Match(d)
		nodes, _ := q.Select(d)
		paths, structural := q.Triggers()
		triggered := false
		for _, path := range paths {
			found, _ := compile(t, path.String()).Match(d)
			triggered = triggered || found
		}
		if err == nil && (len(nodes) > 0 && !matched || matched && !triggered || structural && matched != triggered) {
			t.Fatalf("matched: %v, nodes: %v, triggers: %v, structural: %v", matched, nodes, paths, structural)
		}
	})
}
