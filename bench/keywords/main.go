// Command keywords measures 100,000 subscriptions to words beside lxml with pyahocorasick, natively
// and in Chromium, and as many to counties and places. docs/performance/matching.md explains the figures.
package main

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/bench/internal/cputime"
	"example.com/pathcast/bench/internal/wasmpage"
	"example.com/pathcast/internal/codec/recipe"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

var (
	//go:embed peer.py
	peerProgram string
	//go:embed passes.js
	passes string
)

func main() {
	browsertest.Program("Keywords", func(t *testing.T) {
		t.Run("words", words)
		t.Run("places", places)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func write(kind, text string) string { return must(recipe.Write(kind, text, recipe.Counties)).XPath }

func readAll(pattern string) (files []string, documents [][]byte) {
	files = must(filepath.Glob(pattern))
	for _, name := range files {
		documents = append(documents, must(os.ReadFile(name)))
	}
	return files, documents
}

func words(t *testing.T) {
	files, items := readAll(shareddata.Path(t, "feed-bench", "items") + "/*.xml")
	packed := bytes.NewReader(shareddata.Read(t, "feed-bench", "keywords.txt.gz"))
	containing := strings.Split(strings.TrimSpace(string(must(io.ReadAll(must(gzip.NewReader(packed)))))), "\n")
	var mentioning, bare []string
	for _, query := range containing {
		_, text, _ := recipe.Recognise(query)
		mentioning, bare = append(mentioning, write("words", text)), append(bare, strings.ReplaceAll(text, ", ", "\t"))
	}

	peer, peerCounts := timePeer(bare, files)
	report := func(what string, pass time.Duration) {
		fmt.Printf("  %-28s %6.1f µs an item %5.2f× the peer's speed\n", what, microseconds(pass)/float64(len(items)), float64(peer)/float64(pass))
	}
	fmt.Printf("%d keyword subscriptions, %d items (targets: 1× to 2×, 100 MB)\n", len(containing), len(items))
	report("lxml with pyahocorasick", peer)
	for i, queries := range [][]string{containing, mentioning} {
		fmt.Println([]string{"contains", "mentions"}[i])
		pass, counts := measure(queries, items)
		if i == 0 && !slices.Equal(counts, peerCounts) {
			t.Fatalf("the items match %v, and by the peer %v", counts, peerCounts)
		}
		report("natively", pass)
		t.Run("Chromium", func(t *testing.T) { report("in Chromium", inChromium(t, queries, items, counts)) })
	}
}

func timePeer(subscriptions, files []string) (pass time.Duration, counts []int) {
	cmd := exec.Command("/usr/bin/python3", append([]string{"-c", peerProgram}, files...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(subscriptions, "\n")), os.Stderr
	fields := strings.Fields(string(must(cmd.Output())))
	for _, field := range fields[1:] {
		counts = append(counts, must(strconv.Atoi(field)))
	}
	return must(time.ParseDuration(fields[0] + "s")), counts
}

// places has no peer, so it shows what 100 times the subscriptions cost.
func places(t *testing.T) {
	_, alerts := readAll(shareddata.Path(t, "corpus", "docs", "cap") + "/*.xml")
	random := rand.New(rand.NewPCG(1, 1))
	var counties, points []string
	for line := range strings.Lines(string(recipe.Counties)) {
		if line[0] != '#' {
			counties = append(counties, write("county", line[:5]))
		}
	}
	for range 100_000 {
		points = append(points, write("place", fmt.Sprintf("%.4f,%.4f", 25+24*random.Float64(), -125+58*random.Float64())))
	}
	random.Shuffle(len(counties), func(i, j int) { counties[i], counties[j] = counties[j], counties[i] })
	for i, queries := range [][]string{counties, points} {
		for _, some := range [][]string{queries[:len(queries)/100], queries} {
			fmt.Printf("%d %s, %d alerts\n", len(some), []string{"counties", "places"}[i], len(alerts))
			pass, _ := measure(some, alerts)
			fmt.Printf("  %.1f µs an alert\n", microseconds(pass)/float64(len(alerts)))
		}
	}
}

// measure returns the time of a pass over the documents on one thread, and how many queries each matches.
func measure(queries []string, documents [][]byte) (pass time.Duration, counts []int) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m, before, size := nfa.NewMatcher(), liveHeap(), 0
	building := cputime.Once(func() {
		for _, query := range queries {
			m.Add(must(xpath.Compile(strings.Clone(query), nil))) // so that the text counts towards the heap
			size += len(query)
		}
	})
	var matches int
	pass = cputime.Mean(func() {
		counts, matches = counts[:0], 0
		for i, document := range documents {
			counts = append(counts, len(m.Match(must(xmldoc.Parse(document))).Matched))
			matches += counts[i]
		}
	})
	fmt.Printf("  %.1f matches a document, %.0f µs to add a query, %.1f MB of heap, of which %.1f are the queries' text\n",
		float64(matches)/float64(len(documents)), microseconds(building)/float64(len(queries)), (liveHeap()-before)/1e6, float64(size)/1e6)
	checkSample(m, queries, documents)
	return pass, counts
}

// checkSample asks the evaluator about each match, and about some of the other queries.
func checkSample(m *nfa.Matcher, queries []string, documents [][]byte) {
	for i, document := range documents {
		d := must(xmldoc.Parse(document))
		matched := m.Match(d).Matched
		for id, query := range queries {
			if _, found := slices.BinarySearch(matched, nfa.ID(id)); (found || id%2000 == i) && found != must(must(xpath.Compile(query, nil)).Match(d)) {
				log.Fatalf("document %d: the automaton says %v, and the evaluator does not, for %s", i+1, found, query)
			}
		}
	}
}

func inChromium(t *testing.T, queries []string, documents [][]byte, counts []int) time.Duration {
	tab := wasmpage.Open(t, "example.com/pathcast/bench/keywords/wasm", passes)
	for some := range slices.Chunk(queries, 2000) {
		tab.Run("addQueries", strings.Join(some, "\n"))
	}
	result := browsertest.Eval[struct {
		Counts       []int
		Milliseconds float64
	}](tab, "passes", documents)
	if !slices.Equal(result.Counts, counts) {
		t.Fatalf("the items match %v, and natively %v", result.Counts, counts)
	}
	return time.Duration(result.Milliseconds * float64(time.Millisecond))
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
