// Command broker measures delivery beside NATS JetStream's, and writes the table of
// docs/performance/broker.md. Each system runs whole in this process, so its processor time is all counted.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/pathcast/bench/internal/cputime"
	"example.com/pathcast/bench/internal/figures"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

var (
	page    = flag.String("page", "../docs/performance/broker.md", "the page to update; empty only prints")
	profile = flag.String("profile", "", "run only Pathcast's bursts, and write their CPU profiles to `PREFIX`1 and PREFIX5")
	burst   = flag.Int("documents", 10_000, "how many a burst has")
)

const (
	bursts  = 3
	paced   = 500
	pace    = 10 * time.Millisecond
	pending = 1024 // publishes that may wait for their acknowledgement
)

// A system has subscribers, which each call got for every document, in order.
type system func(t *testing.T, subscribers int, got func(subscriber int)) (publish func(document []byte))

func main() {
	browsertest.Program("Broker", func(t *testing.T) {
		var items [][]byte
		paths, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "feed-bench", "items"), "*.xml"))
		for _, path := range paths {
			items = append(items, shareddata.Read(t, "feed-bench", "items", filepath.Base(path)))
		}
		table := figures.Table{{"subscribers", "system", "documents a second", "÷ JetStream's", "CPU µs a document", "latency p50 (ms)", "p99 (ms)"}}
		for _, subscribers := range []int{1, 5} {
			ours := measure(t, pathcast, subscribers, items)
			theirs := ours
			if *profile == "" {
				theirs = measure(t, jetStream, subscribers, items)
			}
			table.Add(ours.row(subscribers, "Pathcast", theirs)...)
			table.Add(theirs.row(subscribers, "JetStream", theirs)...)
		}
		if *profile != "" {
			*page = ""
		}
		must(t, table.Put(*page, "broker"))
	})
}

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

type result struct {
	rate      float64
	cpu       time.Duration
	latencies []time.Duration // sorted
}

func (r result) row(subscribers int, name string, peer result) []string {
	at := func(percent int) string {
		return fmt.Sprintf("%.1f", r.latencies[len(r.latencies)*percent/100].Seconds()*1000)
	}
	return []string{fmt.Sprint(subscribers), name, fmt.Sprintf("%.0f", r.rate), fmt.Sprintf("%.2f", r.rate/peer.rate), fmt.Sprint(r.cpu.Microseconds()), at(50), at(99)}
}

// arrivals notes when the last subscriber has had each document.
type arrivals struct {
	sync.Cond
	counts []int
	times  []time.Time
}

func (a *arrivals) note(subscriber int) {
	a.L.Lock()
	defer a.L.Unlock()
	if a.counts[subscriber]++; slices.Min(a.counts) > len(a.times) {
		a.times = append(a.times, time.Now())
		a.Signal()
	}
}

func (a *arrivals) await(count int) []time.Time {
	a.L.Lock()
	defer a.L.Unlock()
	for len(a.times) < count {
		a.Wait()
	}
	return a.times
}

func measure(t *testing.T, start system, subscribers int, items [][]byte) (r result) {
	t.Run("", func(t *testing.T) {
		a, sent := &arrivals{Cond: sync.Cond{L: new(sync.Mutex)}, counts: make([]int, subscribers)}, 0
		publish := start(t, subscribers, a.note)
		next := func() {
			publish(items[sent%len(items)])
			sent++
		}
		next()
		a.await(sent)

		var starts []time.Time
		for ticks := time.Tick(pace); len(starts) < paced; next() {
			<-ticks
			starts = append(starts, time.Now())
		}
		for i, end := range a.await(sent)[1:] {
			r.latencies = append(r.latencies, end.Sub(starts[i]))
		}
		slices.Sort(r.latencies)

		if *profile != "" {
			file, err := os.Create(fmt.Sprint(*profile, subscribers))
			must(t, err)
			must(t, pprof.StartCPUProfile(file))
			defer pprof.StopCPUProfile()
		}
		began := time.Now()
		r.cpu = cputime.Once(func() {
			for range bursts {
				for range *burst {
					next()
				}
				a.await(sent)
			}
		}) / time.Duration(bursts**burst)
		r.rate = float64(bursts**burst) / time.Since(began).Seconds()
	})
	return r
}
