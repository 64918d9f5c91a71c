package nfa

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func compile(t failer, text string) *xpath.Query {
	t.Helper()
	q, err := xpath.Compile(text, map[string]string{"p": "urn:p"})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return q
}

func parse(t failer, text string) *xmldoc.Document {
	t.Helper()
	d, err := xmldoc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return d
}

func matcherOf(t failer, queries ...string) *Matcher {
	t.Helper()
	m := NewMatcher()
	for _, text := range queries {
		m.Add(compile(t, text))
	}
	return m
}

func TestCorpus(t *testing.T) {
	for queries, answers := range map[string]string{"queries.txt": "expected.jsonl", "written.txt": "expected-large.jsonl"} {
		m := matcherOf(t, shareddata.Lines(t, "corpus", queries)...)
		for _, answer := range shareddata.Answers(t, answers) {
			result := m.Match(parse(t, string(shareddata.Read(t, "corpus", answer.Document))))
			if !slices.EqualFunc(result.Matched, answer.Matched, func(id ID, line int) bool { return int(id)+1 == line }) || result.OverBudget != nil {
				t.Errorf("%s: got the IDs %v, want the lines %v", answer.Document, result, answer.Matched)
			}
		}
	}
}

func TestNITFCounts(t *testing.T) {
	counts := shareddata.Lines(t, "nitf-bench", "counts.tsv")
	for column, set := range strings.Split(counts[0], "\t")[1:] {
		unpacked, err := gzip.NewReader(bytes.NewReader(shareddata.Read(t, "nitf-bench", set+".txt.gz")))
		if err != nil {
			t.Fatal(err)
		}
		queries, err := io.ReadAll(unpacked)
		if err != nil {
			t.Fatal(err)
		}
		m := matcherOf(t, strings.Fields(string(queries))...)
		for _, line := range counts[1:] {
			field := strings.Split(line, "\t")
			result := m.Match(parse(t, string(shareddata.Read(t, "nitf-bench", field[0]))))
			if got := strconv.Itoa(len(result.Matched)); got != field[1+column] {
				t.Errorf("%s matches %s of the %s, want %s", field[0], got, set, field[1+column])
			}
		}
	}
}
