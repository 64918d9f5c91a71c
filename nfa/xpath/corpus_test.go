package xpath

import (
	"slices"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

func compile(tb testing.TB, text string) *Query {
	tb.Helper()
	q, err := Compile(text, map[string]string{"p": "urn:p"})
	if err != nil {
		tb.Fatalf("%s: %v", text, err)
	}
	return q
}

func parse(tb testing.TB, text string) *xmldoc.Document {
	tb.Helper()
	d, err := xmldoc.Parse([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

func TestCorpus(t *testing.T) {
	var queries []*Query
	for _, text := range shareddata.Lines(t, "corpus", "queries.txt") {
		queries = append(queries, compile(t, text))
	}
	for _, answer := range shareddata.Answers(t, "expected.jsonl") {
		d := parse(t, string(shareddata.Read(t, "corpus", answer.Document)))
		for i, q := range queries {
			want := slices.Contains(answer.Matched, i+1)
			if got, err := q.Match(d); got != want || err != nil {
				t.Errorf("%s on %s: got %v, %v", q, answer.Document, got, err)
			}
		}
	}
}
