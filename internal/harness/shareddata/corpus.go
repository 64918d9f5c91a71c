package shareddata

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// Answer lists the queries that match one document of the corpus.
type Answer struct {
	Document string // relative to the corpus folder
	Matched  []int  // line numbers in queries.txt, from 1
}

// Lines returns the lines of a text file of the data.
func Lines(tb testing.TB, elem ...string) []string {
	tb.Helper()
	return strings.Split(strings.TrimSuffix(string(Read(tb, elem...)), "\n"), "\n")
}

// Read returns the content of a file of the data.
func Read(tb testing.TB, elem ...string) []byte {
	tb.Helper()
	data, err := os.ReadFile(Path(tb, elem...))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Answers reads one of the corpus's answer files, such as expected.jsonl.
func Answers(tb testing.TB, name string) []Answer {
	tb.Helper()
	lines := Lines(tb, "corpus", name)
	answers := make([]Answer, len(lines))
	for i, line := range lines {
		if err := json.Unmarshal([]byte(line), &answers[i]); err != nil {
			tb.Fatalf("%s:%d: %v", name, i+1, err)
		}
	}
	return answers
}
