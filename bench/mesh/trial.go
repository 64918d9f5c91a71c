package main

import (
	"fmt"
	"math"
	"net"
	"os/exec"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"example.com/pathcast/internal/harness/browsertest"
)

// A system is one way to get documents to the tabs that want them.
type system struct {
	name     string
	module   string // in page/
	compress bool
}

var (
	pathcast       = system{name: "Pathcast", module: "pathcast"}
	plainMesh      = system{name: "mesh", module: "mesh"}
	compressedMesh = system{name: "mesh that compresses", module: "mesh", compress: true}
)

// A trial is one system at one work, in a browser of its own.
type trial struct {
	t       *testing.T
	work    *work
	server  string
	browser *browsertest.Browser
	tabs    []*browsertest.Tab

	published int   // documents so far
	owed      []int // notifications so far, one for each matching query, by tab
}

func newTrial(t *testing.T, s system, w *work) *trial {
	tr := &trial{t: t, work: w, browser: browsertest.Launch(t), owed: make([]int, len(w.dealt))}
	if s == pathcast {
		tr.server = browsertest.Serve(t).URL
	} else {
		tr.server = startPeerServer(t)
	}
	for i, queries := range w.dealt {
		tab := tr.browser.Open(w.url)
		setup := map[string]any{"system": s.module, "server": tr.server, "index": i, "compress": s.compress, "queries": queries}
		tab.Run(`async (...args) => (globalThis.bench = await import("./bench.js")).start(...args)`, setup, len(w.documents))
		tr.tabs = append(tr.tabs, tab)
	}
	return tr
}

func startPeerServer(t *testing.T) string {
	address := browsertest.FreeAddress(t, "127.0.0.1")
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	browsertest.StartCommand(t, exec.Command("node_modules/.bin/peerjs", "--host", host, "--port", port)).WaitText("Started PeerServer")
	return "http://" + address + "/"
}

type publication struct {
	Name     string `json:"name"`
	Document int    `json:"document"`
	from     int
}

// A sighting is a tab's notifications of one publication. Times are in milliseconds.
type sighting struct {
	At, Last float64
	Queries  []int
}

// publish has the tabs take turns to publish documents, without waiting for each
// other, and checks the notifications. It returns the time from the first call
// to the last notification, and to the first notification in each other tab.
func (tr *trial) publish(documents ...int) (elapsed float64, latencies []float64) {
	var all []publication
	batches := make([][]publication, len(tr.tabs))
	for _, document := range documents {
		p := publication{fmt.Sprint(tr.published), document, tr.published % len(tr.tabs)}
		tr.published++
		all, batches[p.from] = append(all, p), append(batches[p.from], p)
		for tab := range tr.tabs {
			tr.owed[tab] += len(tr.work.matches[tab][document])
		}
	}
	began := math.Inf(1)
	for tab, batch := range batches {
		if batch != nil {
			began = min(began, browsertest.Eval[float64](tr.tabs[tab], "bench.publish", batch))
		}
	}
	// The publisher first, so that no other tab is disturbed while it is timed.
	for i := range tr.tabs {
		tab := (all[0].from + i) % len(tr.tabs)
		seen := browsertest.Eval[map[string]sighting](tr.tabs[tab], "bench.settle", tr.owed[tab], tr.published)
		for _, p := range all {
			got, want := seen[p.Name], tr.work.matches[tab][p.Document]
			if slices.Sort(got.Queries); !slices.Equal(got.Queries, want) {
				tr.t.Fatalf("tab %d matched document %d with its queries %v, want %v", tab, p.Document, got.Queries, want)
			}
			delete(seen, p.Name)
			elapsed = max(elapsed, got.Last-began)
			if want != nil && tab != p.from {
				latencies = append(latencies, got.At-began)
			}
		}
		if len(seen) > 0 {
			tr.t.Fatalf("tab %d was also notified of %v", tab, seen)
		}
	}
	return elapsed, latencies
}

func (tr *trial) bytesSent() (total float64) {
	for _, tab := range tr.tabs {
		total += browsertest.Eval[float64](tab, "bench.sent()")
	}
	return total
}

// cpuSeconds returns the processor time of all the browser's processes so far.
func (tr *trial) cpuSeconds() (total float64) {
	info, err := chromedp.CallBrowser(tr.browser.Context(), systeminfo.GetProcessInfo, cdp.Empty{})
	must(tr.t, err)
	for _, process := range info.ProcessInfo {
		total += process.CPUTime
	}
	return total
}

// A score is what a trial measured.
type score struct {
	bytesPerDocument   float64
	documentsPerSecond float64
	cpuPerDocument     float64 // milliseconds
	p50, p99           float64 // milliseconds
}

// measure publishes documents one at a time, which also warms the tabs up, and
// then all of them at once, some times over.
func (tr *trial) measure() score {
	var latencies []float64
	var flood []int
	for document := range tr.work.documents {
		if document < tr.work.singles {
			_, times := tr.publish(document)
			latencies = append(latencies, times...)
		}
		flood = append(flood, document)
	}
	flood = slices.Repeat(flood, tr.work.rounds)
	bytesBefore, cpuBefore := tr.bytesSent(), tr.cpuSeconds()
	elapsed, _ := tr.publish(flood...)
	return score{
		cpuPerDocument:     1000 * (tr.cpuSeconds() - cpuBefore) / float64(len(flood)),
		bytesPerDocument:   (tr.bytesSent() - bytesBefore) / float64(len(flood)),
		documentsPerSecond: 1000 * float64(len(flood)) / elapsed,
		p50:                quantile(latencies, 0.5),
		p99:                quantile(latencies, 0.99),
	}
}

func quantile(samples []float64, q float64) float64 {
	return slices.Sorted(slices.Values(samples))[int(q*float64(len(samples)))]
}
