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
	onlySeed = flag.Uint64("seed", 0, "replay this seed of mixed faults, and print its log")
	seeds    = flag.Uint64("seeds", 0, "run this many seeds of mixed faults")
	trace    = flag.Int("trace", -1, "with -seed, also print the messages of this peer")
)

// mixedFaults draws a network from a seed. Small ones are the most common, and
// have the most corner cases.
func mixedFaults(t *testing.T, seed uint64) Config {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	cfg := fixtures(t, 1+random.IntN([]int{5, 12, 40}[random.IntN(3)]))
	cfg.Seed, cfg.Faults = seed, true
	cfg.Rounds, cfg.Duration = 5, 2*time.Minute
	cfg.Iterative, cfg.LookAhead = random.IntN(4) == 0, random.IntN(4)
	if random.IntN(4) == 0 {
		cfg.Keepers = 1
	}
	return cfg
}

func TestMixedFaults(t *testing.T) {
	t.Parallel()
	if *onlySeed != 0 {
		cfg := mixedFaults(t, *onlySeed)
		cfg.Log = os.Stdout
		if *trace >= 0 {
			cfg.Trace = []int{*trace}
		}
		kept(t, cfg)
		return
	}

	var (
		mutex            sync.Mutex
		expected, missed int
		excused          Excused
	)
	t.Cleanup(func() { t.Logf("expected %d, missed %d, excused %+v", expected, missed, excused) })
	count := *seeds
	if count == 0 {
		count = sized[uint64](30, 1000)
	}
	for seed := uint64(1); seed <= count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			cfg := mixedFaults(t, seed)
			defer func() {
				if t.Failed() {
					t.Logf("%d peers; replay with: go test ./peer/sim -run MixedFaults -v -seed %d [-trace PEER]", cfg.Peers, seed)
				}
			}()
			result := run(t, cfg)
			if result.Violations > 0 {
				t.Errorf("%d violations:\n%s", result.Violations, strings.Join(result.Findings[:min(3, len(result.Findings))], "\n"))
			}
			mutex.Lock()
			defer mutex.Unlock()
			expected += result.Expected
			missed += result.Missed
			excused.Alone += result.Excused.Alone
			excused.Partition += result.Excused.Partition
			excused.NoCopy += result.Excused.NoCopy
			excused.MailLost += result.Excused.MailLost
		})
	}
}
