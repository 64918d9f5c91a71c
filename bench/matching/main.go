// Command matching measures the matcher on one thread, parsing included.
// docs/performance/matching.md explains each figure.
package main

import (
	"flag"
	"fmt"
	"log"
	"runtime"
	"strings"
	"time"

	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

var (
	shared        = flag.String("shared", "../../shared", "the folder of public test data")
	only          = flag.String("only", "nitf,subscriptions,growth", "the parts to run")
	lxmlDocuments = flag.Int("lxml-documents", 100, "how many of the 100 documents lxml is timed on")
)

func main() {
	flag.Parse()
	runtime.GOMAXPROCS(1)
	parts := map[string]func(){"nitf": nitf, "subscriptions": subscriptions, "growth": growth}
	for name := range strings.SplitSeq(*only, ",") {
		if parts[name] == nil {
			log.Fatalf("there is no part %q", name)
		}
		parts[name]()
		fmt.Println()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func add(m *nfa.Matcher, query string) { m.Add(must(xpath.Compile(query, nil))) }

// match returns how many queries a document matches.
func match(m *nfa.Matcher, document []byte) int {
	result := m.Match(must(xmldoc.Parse(document)))
	if len(result.OverBudget) > 0 {
		log.Fatalf("the queries %v are past their budget", result.OverBudget)
	}
	return len(result.Matched)
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func milliseconds(d time.Duration) float64 { return ratio(d, time.Millisecond) }
func microseconds(d time.Duration) float64 { return ratio(d, time.Microsecond) }
