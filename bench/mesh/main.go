// Command mesh measures Pathcast in real Chromium tabs, beside what a web
// developer would write instead: a PeerJS full mesh. It writes its tables into
// docs/performance/network.md.
package main

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/bench/internal/figures"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

var (
	page     = flag.String("page", "../docs/performance/network.md", "the page to update; empty only prints")
	tabCount = flag.Int("tabs", 20, "the number of tabs")
	only     = flag.String("only", "", "run only the trials whose work and system contain this, and update no page")
)

func main() {
	browsertest.Patience = 10 * time.Minute
	browsertest.Program("mesh", compare)
}

func compare(t *testing.T) {
	if *only != "" {
		*page = ""
	}
	table := figures.Table{{"work", "system", "KB sent a document", "documents a second", "CPU ms a document", "latency p50 (ms)", "p99 (ms)"}}
	works := figures.Table{{"work", "documents", "queries", "left out", "tabs that want a document"}}
	starts := figures.Table{{"figure", "median of 7 (ms)"}}
	for i, w := range []*work{
		corpusWork(t, "corpus, every 20th query", 20, 3),
		corpusWork(t, "corpus, all queries", 1, 1),
		nitfWork(t, "nitf-bench, predicates", 20_000),
	} {
		w.serve(t)
		var ours score
		systems := []system{pathcast, plainMesh}
		if i == 0 {
			systems = append(systems, compressedMesh)
		}
		for _, s := range systems {
			if !strings.Contains(w.name+" "+s.name, *only) {
				continue
			}
			if w.dealt == nil {
				subtest(t, "dealing", func(t *testing.T) {
					leftOut := w.deal(t, *tabCount)
					works.Add(w.name, fmt.Sprint(len(w.documents)), fmt.Sprint(len(w.queries)), fmt.Sprint(leftOut), fmt.Sprintf("%.1f", w.audience()))
				})
			}
			subtest(t, w.name+" "+s.name, func(t *testing.T) {
				tr := newTrial(t, s, w)
				got := tr.measure()
				table.Add(append([]string{w.name, s.name}, got.cells(ours)...)...)
				fmt.Println(strings.Join(table[len(table)-1], " | "))
				if s == pathcast {
					ours = got
				}
				if s == pathcast && i == 0 {
					starts.Add("opening the page until Connected, wasm cached", median(tr.openPage))
					starts.Add("`pathcast publish` of one file, start to exit", median(tr.publishByCommand))
				}
			})
		}
		// After each work, so that an interrupted run keeps what it has.
		must(t, works.Put(*page, "mesh-work"))
		must(t, table.Put(*page, "mesh"))
		must(t, starts.Put(*page, "starts"))
	}
}

// subtest closes the browsers that f launches, before the next starts.
func subtest(t *testing.T, name string, f func(*testing.T)) {
	if !t.Run(name, f) {
		t.FailNow()
	}
}

// cells gives each figure and, in brackets, Pathcast's divided by it.
func (s score) cells(ours score) []string {
	cell := func(value, ours float64) string {
		if ours == 0 {
			return fmt.Sprintf("%.1f", value)
		}
		return fmt.Sprintf("%.1f (%.2f×)", value, ours/value)
	}
	return []string{
		cell(s.bytesPerDocument/1000, ours.bytesPerDocument/1000),
		cell(s.documentsPerSecond, ours.documentsPerSecond),
		cell(s.cpuPerDocument, ours.cpuPerDocument),
		cell(s.p50, ours.p50),
		cell(s.p99, ours.p99),
	}
}

func median(milliseconds func() float64) string {
	samples := make([]float64, 7)
	for i := range samples {
		samples[i] = milliseconds()
	}
	return fmt.Sprintf("%.0f", quantile(samples, 0.5))
}

// openPage times a newcomer to the trial's ring, from the start of its navigation.
func (tr *trial) openPage() float64 {
	tab := tr.browser.NewTab()
	defer tab.Close()
	tab.OnLoad(`globalThis.connected = new Promise((resolve) => new MutationObserver(() => {
		if (document.querySelector("[role=status][aria-label=Network]")?.textContent.includes("Connected")) resolve(performance.now());
	}).observe(document, { subtree: true, childList: true, characterData: true }))`)
	tab.Navigate(tr.server)
	return browsertest.Eval[float64](tab, "connected")
}

func (tr *trial) publishByCommand() float64 {
	file := shareddata.Path(tr.t, "corpus", "docs", "cap", "tsunami-warning.xml")
	began := time.Now()
	browsertest.Run(tr.t, "publish", "--network", tr.server, file)
	return float64(time.Since(began).Milliseconds())
}
