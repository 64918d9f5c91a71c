// Command reading measures the XML reader on the corpus: natively beside encoding/xml, and in
// Chromium beside DOMParser. docs/performance/matching.md explains the figures.
package main

import (
	"bytes"
	_ "embed"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/net/html/charset"

	"example.com/pathcast/bench/internal/cputime"
	"example.com/pathcast/bench/internal/wasmpage"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

//go:embed race.js
var race string

type document struct {
	Bytes []byte
	Text  string
}

func main() {
	browsertest.Program("Reading", func(t *testing.T) {
		var corpus []document
		for _, answer := range shareddata.Answers(t, "expected.jsonl") {
			data := shareddata.Read(t, "corpus", answer.Document)
			text, err := xmldoc.Text(data)
			if err != nil {
				t.Fatal(err)
			}
			corpus = append(corpus, document{data, text})
		}
		natively(t, corpus)
		inChromium(t, corpus)
	})
}

func report(where string, corpus []document, ours float64, peer string, theirs float64, target int) {
	megabytes := 0.0
	for _, d := range corpus {
		megabytes += float64(len(d.Bytes)) / 1e6
	}
	fmt.Printf("%s, %d documents of %.2f MB: xmldoc %.1f MB/s, %s %.1f MB/s: %.1f× (target: %d×)\n",
		where, len(corpus), megabytes, megabytes/ours, peer, megabytes/theirs, theirs/ours, target)
}

func tokenLoop(data []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel
	for {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func natively(t *testing.T, corpus []document) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	// encoding/xml refuses UTF-16 and internal entities, so both go without those documents.
	corpus = slices.DeleteFunc(slices.Clone(corpus), func(d document) bool { return tokenLoop(d.Bytes) != nil })
	seconds := func(read func([]byte) error) float64 {
		return cputime.Mean(func() {
			for _, d := range corpus {
				if err := read(d.Bytes); err != nil {
					t.Fatal(err)
				}
			}
		}).Seconds()
	}
	ours := seconds(func(data []byte) error {
		_, err := xmldoc.Parse(data)
		return err
	})
	report("natively", corpus, ours, "encoding/xml", seconds(tokenLoop), 5)
}

func inChromium(t *testing.T, corpus []document) {
	tab := wasmpage.Open(t, "example.com/pathcast/bench/reading/wasm", race)
	times := browsertest.Eval[struct{ Reader, DOMParser []float64 }](tab, "race", corpus)
	medianSeconds := func(milliseconds []float64) float64 {
		return slices.Sorted(slices.Values(milliseconds))[len(milliseconds)/2] / 1000
	}
	report("in Chromium", corpus, medianSeconds(times.Reader), "DOMParser", medianSeconds(times.DOMParser), 2)
}
