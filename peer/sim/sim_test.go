package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/internal/harness/shareddata"
)

var long = flag.Bool("long", false, "simulate at full size: 1,000 peers, and 1,000 seeds of mixed faults")

// sized returns the figure for a quick run, or for one with -long.
func sized[T any](quick, full T) T {
	if *long {
		return full
	}
	return quick
}

// corpus is a calm run on the public corpus. It also returns the number of
// matching (document, peer) pairs, by the corpus's own answers.
func corpus(t *testing.T, peers int) (cfg Config, pairs int) {
	t.Helper()
	cfg = Config{
		Peers: peers, Seed: 1, Rounds: 1, Duration: time.Minute, LookAhead: pagelink.DefaultLookAhead,
		Queries: shareddata.Lines(t, "corpus", "queries.txt"),
	}
	for _, answer := range shareddata.Answers(t, "expected.jsonl") {
		cfg.Documents = append(cfg.Documents, Document{answer.Document, shareddata.Read(t, "corpus", answer.Document)})
		subscribers := map[int]bool{}
		for _, line := range answer.Matched {
			subscribers[(line-1)%peers] = true
		}
		pairs += len(subscribers)
	}
	return cfg, pairs
}

// fixtures is a calm run on the documents and queries of testdata.
func fixtures(t *testing.T, peers int) Config {
	t.Helper()
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	cfg := Config{Peers: peers, Seed: 1, Rounds: 1, Duration: time.Minute, LookAhead: pagelink.DefaultLookAhead}
	queries := strings.Split(strings.TrimSpace(string(read("testdata/queries.txt"))), "\n")
	for i := range max(len(queries), 2*peers) {
		cfg.Queries = append(cfg.Queries, queries[i%len(queries)])
	}
	paths, err := filepath.Glob("testdata/*.xml")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		cfg.Documents = append(cfg.Documents, Document{filepath.Base(path), read(path)})
	}
	cfg.Documents = append(cfg.Documents, bulky())
	return cfg
}

// bulky is too large for a small frame even when compressed, so that later
// documents overtake it.
func bulky() Document {
	random := rand.New(rand.NewPCG(1, 2))
	data := []byte("<order><line><item>")
	for range 3000 {
		data = fmt.Appendf(data, "%016x", random.Uint64())
	}
	return Document{"bulky.xml", append(data, "</item></line></order>"...)}
}

func run(t *testing.T, cfg Config) Result {
	t.Helper()
	result, err := Run(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// kept simulates a network that must keep the promise.
func kept(t *testing.T, cfg Config) Result {
	t.Helper()
	result := run(t, cfg)
	findings := result.Findings
	result.Findings = nil
	figures, err := json.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%s", figures)
	if result.Violations > 0 {
		t.Fatalf("%d violations:\n%s", result.Violations, strings.Join(findings, "\n"))
	}
	return result
}

// flawless simulates a network that must miss nothing, even with an excuse.
func flawless(t *testing.T, cfg Config) Result {
	t.Helper()
	result := kept(t, cfg)
	if result.Expected == 0 || result.Missed > 0 || result.Gaps > 0 {
		t.Fatalf("missed %d of %d, with %d gaps", result.Missed, result.Expected, result.Gaps)
	}
	return result
}

func TestCalmNetworkDeliversTheCorpus(t *testing.T) {
	t.Parallel()
	cfg, pairs := corpus(t, 200)
	result := flawless(t, cfg)
	if result.Expected != pairs {
		t.Errorf("the checker expected %d notifications, and the corpus's answers give %d", result.Expected, pairs)
	}
	if result.MeanHops <= 1 {
		t.Errorf("messages took %.2f hops, as in a full mesh", result.MeanHops)
	}
}

func TestEverySizeModeAndLookAhead(t *testing.T) {
	t.Parallel()
	// The sizes lie around the number of replicas and of leaves.
	for i, peers := range []int{1, 2, 3, 4, 5, 16, 17, 18} {
		for _, iterative := range []bool{false, true} {
			cfg := fixtures(t, peers)
			cfg.Iterative, cfg.LookAhead, cfg.Duration = iterative, i%4, 5*time.Second
			t.Run(fmt.Sprintf("peers=%d,iterative=%t,l=%d", peers, iterative, cfg.LookAhead), func(t *testing.T) {
				flawless(t, cfg)
			})
		}
	}
}

func TestChurnLosesNothing(t *testing.T) {
	t.Parallel()
	cfg, _ := corpus(t, sized(60, 1000))
	cfg.Session, cfg.Duration = 10*time.Minute, 30*time.Minute
	atMost(t, "upkeep", flawless(t, cfg).Upkeep, 900)
}

func TestMassCrashLosesNothing(t *testing.T) {
	t.Parallel()
	cfg, _ := corpus(t, sized(100, 1000))
	cfg.Crash = 0.3
	flawless(t, cfg)
}

// A median session of 84 s is the harshest churn in the Bamboo DHT's evaluation.
func TestHarshChurnSparesSubscribersThatStayUp(t *testing.T) {
	t.Parallel()
	cfg := fixtures(t, 50)
	cfg.Rounds = 10
	if *long {
		cfg, _ = corpus(t, 1000)
	}
	cfg.Session, cfg.Duration = 84*time.Second, sized(4*time.Minute, 10*time.Minute)
	if result := kept(t, cfg); result.Expected == 0 || result.MissedWhileUp > 0 {
		t.Errorf("subscribers that stayed up missed %d of %d", result.MissedWhileUp, result.Expected)
	}
}

func TestBandwidthBoundsHowSoonADocumentArrives(t *testing.T) {
	t.Parallel()
	cfg := fixtures(t, 2)
	cfg.Documents, cfg.Bandwidth = []Document{bulky()}, 10_000
	result := flawless(t, cfg)
	least := result.FloorBytes / int64(result.Expected) * 1000 / int64(cfg.Bandwidth)
	if result.Latency.P99 < least {
		t.Errorf("it took %d ms to send what takes %d", result.Latency.P99, least)
	}
}

func TestSameSeedSameRun(t *testing.T) {
	t.Parallel()
	replay := func(seed uint64) (Result, []byte) {
		var log bytes.Buffer
		cfg := fixtures(t, 20)
		cfg.Seed, cfg.Faults, cfg.Session, cfg.Log, cfg.Trace = seed, true, 3*time.Minute, &log, []int{0, 7}
		return run(t, cfg), log.Bytes()
	}
	first, firstLog := replay(3)
	again, againLog := replay(3)
	if !reflect.DeepEqual(first, again) || !bytes.Equal(firstLog, againLog) {
		t.Errorf("one seed gave two runs:\n%+v\n%+v", first, again)
	}
	if other, _ := replay(4); reflect.DeepEqual(first, other) {
		t.Error("two seeds gave one run")
	}
}

func TestBadInputIsRefused(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*Config){
		"number of peers": func(cfg *Config) { cfg.Peers = 0 },
		"keepers":         func(cfg *Config) { cfg.Keepers = 4 },
		"rounds":          func(cfg *Config) { cfg.Rounds = 0 },
		"duration":        func(cfg *Config) { cfg.Duration = -time.Second },
		"look-ahead":      func(cfg *Config) { cfg.LookAhead = -1 },
		"session":         func(cfg *Config) { cfg.Session = time.Millisecond },
		"share of peers":  func(cfg *Config) { cfg.Crash = 1 },
		"present":         func(cfg *Config) { cfg.Presence = 1 },
		"days":            func(cfg *Config) { cfg.Days = -1 },
		"bandwidth":       func(cfg *Config) { cfg.Bandwidth = -1 },
		"trace peer 3":    func(cfg *Config) { cfg.Trace = []int{3} },
		"query 2":         func(cfg *Config) { cfg.Queries[1] = "/a[" },
		"open.xml":        func(cfg *Config) { cfg.Documents[0] = Document{"open.xml", []byte("<a>")} },
	} {
		cfg := fixtures(t, 3)
		spoil(&cfg)
		if _, err := Run(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that names %q", err, want)
		}
	}
}

func TestCancellingEndsARun(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cfg := fixtures(t, 3)
	cfg.Documents, cfg.Duration = nil, 1000*time.Hour
	if _, err := Run(ctx, cfg); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}
