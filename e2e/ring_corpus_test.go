package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// A sighting is one document's match of one query.
type sighting struct{ name, query string }

// With 26 peers no leaf set covers the ring, so messages must be routed.
func TestRingOfTabsAndCommands(t *testing.T) {
	const tabCount, commandCount = 24, 2
	matches := corpusMatches(t)
	answerTheRest(t, matches)
	dealt := dealRound(shareddata.Lines(t, "corpus", "written.txt"), tabCount+commandCount)

	// Left to themselves, all the tabs would optimise the same WebAssembly at once.
	browser := browsertest.Launch(t, "js-flags=--liftoff-only")
	server, ledger := browsertest.Serve(t), newLedger(t)
	began := time.Now()
	var commands []*browsertest.Process
	for _, queries := range dealt[tabCount:] {
		file := scratchFile(t, "queries.txt", strings.Join(queries, "\n"))
		commands = append(commands, browsertest.Start(t, "subscribe", "--network", server.URL, "--json", "--queries", file))
	}
	var tabs []*scriptTab
	for i, queries := range dealt[:tabCount] {
		tab := &scriptTab{browser: browser, ledger: ledger, link: server.URL, name: fmt.Sprint("tab ", i), queries: queries}
		tab.open()
		tabs = append(tabs, tab)
	}
	for _, command := range commands {
		command.WaitText("subscribed")
	}
	t.Logf("all have subscribed after %v", time.Since(began).Round(time.Second))

	want := make([][]sighting, len(dealt))
	sources, audiences := map[string]string{}, map[string]int{}
	for i, file := range slices.Sorted(maps.Keys(matches)) {
		name, subscribers := filepath.Base(file), 0
		for peer, queries := range dealt {
			before := len(want[peer])
			for _, query := range queries {
				if slices.Contains(matches[file], query) {
					want[peer] = append(want[peer], sighting{name, query})
				}
			}
			subscribers += min(1, len(want[peer])-before)
		}
		source := corpusFile(t, file)
		sources[name], audiences[name] = string(source), subscribers
		tabs[i%tabCount].Run(`(base64, name) => {
			const bytes = Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));
			(globalThis.receipts ??= []).push(network.publish(bytes, { name }));
		}`, source, name)
	}
	for _, tab := range tabs {
		type receipt struct {
			Name    string
			Matched int
		}
		for _, got := range browsertest.Eval[[]receipt](tab.Tab, "Promise.all(receipts)") {
			if got.Matched != audiences[got.Name] {
				t.Errorf("the receipt for %s counts %d subscribers, want %d", got.Name, got.Matched, audiences[got.Name])
			}
		}
	}

	multiHop := 0
	for i, tab := range tabs {
		wantSightings(t, tab.name, want[i], func() (got []sighting) {
			for _, call := range ledger.of(tab.name) {
				if call.document != sources[call.name] {
					t.Fatalf("%s got other bytes than those of %s", tab.name, call.name)
				}
				got = append(got, sighting{call.name, call.query})
			}
			return got
		})
		multiHop += tab.status().MultiHop
	}
	for i, command := range commands {
		wantSightings(t, fmt.Sprint("command ", i), want[tabCount+i], func() []sighting { return printedSightings(t, command) })
	}
	t.Logf("%d messages that ended in tabs took more than one hop", multiHop)
	if multiHop == 0 {
		t.Error("no message took more than one hop")
	}
}

func dealRound(queries []string, peers int) [][]string {
	dealt := make([][]string, peers)
	for i, query := range queries {
		if hand := &dealt[i%peers]; !slices.Contains(*hand, query) {
			*hand = append(*hand, query)
		}
	}
	return dealt
}

// answerTheRest asks the plain evaluator about the written queries that
// queries.txt lacks, and for which the corpus therefore has no answers.
func answerTheRest(t *testing.T, matches map[string][]string) {
	t.Helper()
	answered := shareddata.Lines(t, "corpus", "queries.txt")
	for _, text := range shareddata.Lines(t, "corpus", "written.txt") {
		if slices.Contains(answered, text) {
			continue
		}
		query, err := xpath.Compile(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		for file := range matches {
			document, err := xmldoc.Parse(corpusFile(t, file))
			if err != nil {
				t.Fatal(err)
			}
			if matched, err := query.Match(document); err != nil {
				t.Fatal(err)
			} else if matched {
				matches[file] = append(matches[file], text)
			}
		}
	}
}

func corpusFile(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func printedSightings(t *testing.T, command *browsertest.Process) (got []sighting) {
	t.Helper()
	for _, line := range command.Lines() {
		var notification struct {
			Name    string
			Matched []string
		}
		if err := json.Unmarshal([]byte(line), &notification); err != nil || len(notification.Matched) == 0 {
			t.Fatalf("not a notification: %.200s (%v)", line, err)
		}
		for _, query := range notification.Matched {
			got = append(got, sighting{notification.Name, query})
		}
	}
	return got
}

func wantSightings(t *testing.T, subscriber string, want []sighting, sightings func() []sighting) {
	t.Helper()
	sorted := func(all []sighting) []sighting {
		return slices.SortedFunc(slices.Values(all), func(a, b sighting) int {
			return strings.Compare(a.name+a.query, b.name+b.query)
		})
	}
	browsertest.Eventually(t, func() error {
		if got := sightings(); !slices.Equal(sorted(got), sorted(want)) {
			return fmt.Errorf("%s got\n%v\nwant\n%v", subscriber, sorted(got), sorted(want))
		}
		return nil
	})
}
