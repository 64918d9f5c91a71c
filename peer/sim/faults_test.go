package sim

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	onlySeed = flag.Uint64("seed", 0, "replay this seed, and print its log")
	seeds    = flag.Uint64("seeds", 0, "try this many seeds")
	trace    = flag.Int("follow", -1, "with -seed, also print the messages of this peer")
)

// mixedFaults draws a network from a seed. Small ones are the most common, and
// have the most corner cases.
func mixedFaults(t *testing.T, seed uint64) Config {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	return withFaults(fixtures(t, 1+random.IntN([]int{5, 12, 40}[random.IntN(3)])), seed, random)
}

func withFaults(cfg Config, seed uint64, random *rand.Rand) Config {
	cfg.Seed, cfg.Faults = seed, true
	cfg.Rounds, cfg.Duration = 5, 2*time.Minute
	cfg.Iterative, cfg.LookAhead = random.IntN(4) == 0, random.IntN(4)
	if random.IntN(4) == 0 {
		cfg.Keepers = 1
	}
	if random.IntN(8) == 0 {
		crowd(&cfg)
	}
	return cfg
}

// crowd adds a document with so many active states that it is decided for the whole ring.
func crowd(cfg *Config) {
	data := []byte("<wide>")
	for i := range 80 {
		cfg.Queries, data = append(cfg.Queries, fmt.Sprintf("/wide/e%d", i)), fmt.Appendf(data, "<e%d/>", i)
	}
	cfg.Documents = append(cfg.Documents, Document{"wide.xml", append(data, "</wide>"...)})
}

// chordFaults has enough peers to need long links, which smaller rings do without.
func chordFaults(t *testing.T, seed uint64) Config {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	cfg := withFaults(fixtures(t, 30+random.IntN(30)), seed, random)
	cfg.Geometry = Chord
	return cfg
}

// keywordFaults has subscriptions that are stored by their words, beside the others.
func keywordFaults(t *testing.T, seed uint64) Config {
	t.Helper()
	cfg := mixedFaults(t, seed)
	for i := range 40 {
		cfg.Queries = append(cfg.Queries, fmt.Sprintf("//item[mentions(title, 'w%d') or mentions(title, 'w%d too')]", i, i*7%40))
	}
	for i := range 3 {
		cfg.Documents = append(cfg.Documents, Document{fmt.Sprintf("item%d.xml", i), fmt.Appendf(nil, "<item><title>W%d, w%d too</title></item>", i, 20+i)})
	}
	return cfg
}

// mostlyAway is a dozen peers, each there a tenth of the time, for two weeks.
func mostlyAway(t *testing.T, seed uint64) Config {
	t.Helper()
	cfg := fixtures(t, 12)
	cfg.Seed, cfg.Presence, cfg.Days = seed, 0.1, 14
	cfg.Rounds, cfg.Duration = 10, time.Hour
	return cfg
}

// Each of these is a kind of network, of which every seed must keep the promise.
func TestMixedFaults(t *testing.T)   { everySeedKeepsThePromise(t, mixedFaults, 60) }
func TestChordFaults(t *testing.T)   { everySeedKeepsThePromise(t, chordFaults, 10) }
func TestKeywordFaults(t *testing.T) { everySeedKeepsThePromise(t, keywordFaults, 8) }
func TestMostlyAway(t *testing.T)    { everySeedKeepsThePromise(t, mostlyAway, 10) }

// replay has a run print its log.
func replay(cfg *Config) {
	if cfg.Log = os.Stdout; *trace >= 0 {
		cfg.Trace = []int{*trace}
	}
}

func everySeedKeepsThePromise(t *testing.T, network func(*testing.T, uint64) Config, quick uint64) {
	everySeedPasses(t, network, quick, 1000, run)
}

func everySeedPasses(t *testing.T, network func(*testing.T, uint64) Config, quick, full uint64, run func(*testing.T, Config) Result) {
	t.Parallel()
	if *onlySeed != 0 {
		cfg := network(t, *onlySeed)
		replay(&cfg)
		if result := run(t, cfg); result.Violations > 0 {
			t.Error(brokenBy(result.Findings))
		}
		return
	}

	var (
		mutex sync.Mutex
		sum   Result
	)
	t.Cleanup(func() {
		t.Logf("expected %d, missed %d, excused %+v, late %d, gaps %d", sum.Expected, sum.Missed, sum.Excused, sum.Late, sum.Gaps)
	})
	count, name := *seeds, t.Name()
	if count == 0 {
		count = sized(quick, full)
	}
	for seed := uint64(1); seed <= count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if *long {
				t.Parallel() // otherwise they go in order, so that -failfast stops at the first
			}
			result := run(t, network(t, seed))
			if result.Violations > 0 {
				t.Errorf("%s\n%d violations; replay with: go test ./peer/sim -run %s -v -seed %d [-follow PEER]",
					brokenBy(result.Findings[:min(3, len(result.Findings))]), result.Violations, name, seed)
			}
			mutex.Lock()
			defer mutex.Unlock()
			sum.Expected += result.Expected
			sum.Missed += result.Missed
			sum.Excused.NoDisk += result.Excused.NoDisk
			sum.Late += result.Late
			sum.Gaps += result.Gaps
		})
	}
}

// brokenBy marks the checker's findings, so that they can be told from other failures.
func brokenBy(findings []string) string {
	const mark = "VIOLATION: "
	return mark + strings.Join(findings, "\n"+mark)
}
