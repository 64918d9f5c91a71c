package xpath

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/pathcast/nfa/xmldoc"
)

func TestQueriesOnJSON(t *testing.T) {
	const order = `{"who": "O'Brien & <sons>", "paid": false, "note": null, "none": [], "id": 12345678901234567891, "mass": 1.5e3,
		"tags": ["a", "b"], "grid": [[1, 2], [3]], "first name": "Ann\u0000", "7": 1, "a:b": 2, "": 3, "lines": [{"n": 1}, {"n": 2}]}`
	for document, values := range map[string]map[string]string{
		order: {
			"/json/who": "O'Brien & <sons>", "/json/paid = 'false'": "true", "//note/@type": "null", "count(//none)": "0",
			"//id": "12345678901234567891", "//mass + 1": "1501", "count(//tags)": "2", "//grid[1]/item[2]": "2", "sum(//lines/n)": "3",
			"//first_name": "Ann\uFFFD", "/json/*[@key = '7']": "1", "//_7": "1", "//a_b/@key": "a:b", "/json/*[@key = '']": "3",
		},
		"\xef\xbb\xbf [1, [2]]":        {"/json/item[1]": "1", "/json/item[2]/item": "2"},
		"\xff\xfe[\x007\x00]\x00":      {"/json/item": "7"},
		`{"x": "<rss><a/></rss>\r\n"}`: {"/json/x": "<rss><a/></rss>\r\n"},
	} {
		tree, err := xmldoc.ParseJSON([]byte(document))
		if err != nil || !xmldoc.IsJSON([]byte(document)) {
			t.Fatalf("%s: %v", document, err)
		}
		for text, want := range values {
			query, err := Compile(text, nil)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := query.Text(tree, 0); got != want || err != nil {
				t.Errorf("%s is %q, %v; want %q", text, got, err, want)
			}
		}
	}
}

func TestJSONThatIsRefused(t *testing.T) {
	for document, want := range map[string]string{
		"{\n  \"a\": 1,\n}": "line 3, column 1: this is not valid JSON",
		`{"a": 1} {"a": 2}`: "line 1, column 10: this is not valid JSON",
		`{"a": `:            "and found the end",
		"{\"a\": \"\xe9\"}": "UTF-8",
		strings.Repeat("[", 600) + strings.Repeat("]", 600):                              "nested deeper",
		`{"` + strings.Repeat("k", 1<<20) + `": [` + strings.Repeat("0,", 1<<20) + "0]}": "larger than the limit",
	} {
		_, err := xmldoc.ParseJSON([]byte(document))
		if fault, ok := errors.AsType[*xmldoc.Error](err); !ok || !strings.Contains(fault.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", document, err, want)
		}
	}
}

func TestJSONIsValidJustWhereTheLibrarySaysSo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split(`{ } [ ] , : " \ \u \ud83d \ude00 \n \/ 0 1 - . e E + true nul "a" é x`+" \t \n", " ")
	valid := 0
	for range 50_000 {
		text := `["a\ud83d\ude00\n", {"k": [-1.5e3, true], "": null}, 0]`
		for range 1 + random.IntN(2) {
			at := 1 + random.IntN(len(text)-1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(len(text), at+random.IntN(3)):]
		}
		var values []any
		tree, err := xmldoc.ParseJSON([]byte(text))
		if want := json.Valid([]byte(text)) && utf8.ValidString(text); want != (err == nil) {
			t.Fatalf("%s gives %v", text, err)
		} else if want && json.Unmarshal([]byte(text), &values) == nil {
			valid++
			if first, ok := values[0].(string); ok && !strings.ContainsAny(first, "\b\f") && tree.Value(2) != first {
				t.Fatalf("%s begins with %q", text, tree.Value(2))
			}
		}
	}
	if valid < 1000 {
		t.Errorf("only %d were valid", valid)
	}
}
