package sim

import (
	"math"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/ring"
)

func atMost(t *testing.T, name string, got, limit float64) {
	t.Helper()
	t.Logf("%s is %.3f", name, got)
	if got <= 0 || got > limit {
		t.Errorf("%s is %.3f, want above 0 and at most %g", name, got, limit)
	}
}

func TestChordDeliversTheSameInMoreHops(t *testing.T) {
	t.Parallel()
	cfg := fixtures(t, 100)
	cfg.Duration = 5 * time.Second
	pastry := flawless(t, cfg)
	cfg.Geometry = Chord
	chord := flawless(t, cfg)
	if chord.Expected != pastry.Expected || chord.MeanHops <= pastry.MeanHops {
		t.Errorf("Chord made %d notifications in %.2f hops, and Pastry %d in %.2f", chord.Expected, chord.MeanHops, pastry.Expected, pastry.MeanHops)
	}
	atMost(t, "Chord's hops", chord.MeanHops, math.Log2(float64(cfg.Peers))/2)
}

// costOfAReturn returns, for the dearest of some peers, all that it sends in its first minute back or else
// all that it receives, which is mostly for opening links, and all that anybody sends for history meanwhile.
// They lie far apart and return in turn, so that none holds another's keys or carries its joining. Two keep desks.
func costOfAReturn(t *testing.T, w *world) float64 {
	t.Helper()
	var returning []*node
	for _, key := range []ring.ID{{0x18}, {0x40}, {0x70}, {0xa0}, {0xc8}} {
		n := slices.Collect(nearest(w.clockwise, key, (*node).running))[0]
		returning = append(returning, n)
		n.leave()
	}
	w.passUntil(t.Context(), w.now+minute, nil)
	var most uint64
	for _, n := range returning {
		before := w.meter.historyBytes
		n.start()
		if w.passUntil(t.Context(), w.now+minute, nil); n.unready() {
			t.Error(n.stuck())
		}
		counters := n.process.core.Counters()
		most = max(most, max(counters.BytesSent, counters.BytesReceived)+uint64(w.meter.historyBytes-before))
	}
	return float64(most)
}

// These figures are counts and simulated times, the same on every machine.
func TestCostOfAThousandPeers(t *testing.T) {
	t.Parallel()
	if !*long {
		t.Log("on 150 peers; -long takes 1,000")
	}
	cfg, pairs := corpus(t, sized(150, 1000))
	w := newTestWorld(t, cfg)
	base, err := w.play(t.Context())
	if err != nil || base.Violations+base.Missed+base.Gaps > 0 || base.Expected != pairs {
		t.Fatalf("the corpus's answers give %d notifications, and the result is %+v, %v", pairs, base, err)
	}
	atMost(t, "bytes ÷ floor", float64(base.Bytes)/float64(base.FloorBytes), 2)
	atMost(t, "history's copies of a document", float64(base.HistoryBytes)/float64(base.DocumentBytes), 6)
	atMost(t, "bytes for a return with nothing missed", costOfAReturn(t, w), 50_000)
	atMost(t, "mean hops", base.MeanHops, 2.7)
	atMost(t, "upkeep", base.Upkeep, 300)
	atMost(t, "max links", float64(base.MaxLinks), 64)
	if !*long {
		return // the rest depends on the size of the ring
	}

	vary := func(change func(*Config)) Result {
		varied := cfg
		change(&varied)
		return flawless(t, varied)
	}
	iterative := vary(func(cfg *Config) { cfg.Iterative = true })
	atMost(t, "latency, recursive ÷ iterative", float64(base.Latency.P50)/float64(iterative.Latency.P50), 0.8)
	stepwise := vary(func(cfg *Config) { cfg.LookAhead = 0 })
	atMost(t, "latency, l = 2 ÷ l = 0", float64(base.Latency.P50)/float64(stepwise.Latency.P50), 0.8)
	atMost(t, "busiest share", vary(func(cfg *Config) { cfg.Rounds = 5 }).BusiestShare, 0.02)
}
