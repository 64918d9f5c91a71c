package sim

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// directoryFaults has a directory as soon as the ring has outgrown one leaf set.
func directoryFaults(t *testing.T, seed uint64) Config {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	cfg := withFaults(fixtures(t, 20+random.IntN(20)), seed, random)
	cfg.directoryAt, cfg.Keepers = 16, 0 // a keeper would find all by itself
	return cfg
}

// searchAfter looks for a document that has had its receipt. If a peer that has it was
// with the asker all the while, the search must find it, or say that it is partial.
func searchAfter(t *testing.T, w *world, p *publication) {
	query, asker, began := slices.Index(p.document.answers, match), w.pick((*node).settled), w.now
	if query < 0 || asker == nil {
		return
	}
	s, side := startSearch(t, asker, []int{query}), asker.side
	able := func(n *node) bool {
		return n.settledOn(side, began) && !n.process.hindered() && n.side.merging == never
	}
	s.then = func() {
		had := func(k keeping) bool { return k.from <= p.until && k.until == never && able(k.holder) }
		if !s.found[p] && !s.last.Partial && able(asker) && slices.ContainsFunc(p.keepings, had) {
			w.check.violate("%v did not find %v, in a search from %v", asker, p, began)
		}
	}
}

func TestDirectoryHidesNothing(t *testing.T) {
	everySeedPasses(t, directoryFaults, 6, 200, func(t *testing.T, cfg Config) Result {
		w := newTestWorld(t, cfg)
		looked := map[*publication]bool{}
		var look func()
		look = func() {
			for _, p := range w.check.publications {
				if p.finished() && !p.void && !looked[p] {
					looked[p] = true
					searchAfter(t, w, p)
					w.after(40*second, func() { searchAfter(t, w, p) })
				}
			}
			w.after(50, look)
		}
		look()
		result, err := w.play(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if result.Violations == 0 {
			searchAtRest(t, w, everyQuery(cfg))
		}
		return result
	})
}

// shelvesOf returns the shelf of each document that a peer has.
func shelvesOf(t *testing.T, n *node) map[wire.Tag]ring.ID {
	shelves := map[wire.Tag]ring.ID{}
	for tag, key := range n.disk.keptKeys() {
		var kept wire.Kept
		if err := wire.Unmarshal(n.disk.values[key], &kept); err != nil {
			t.Fatal(err)
		}
		shelves[tag] = kept.Shelf()
	}
	return shelves
}

func TestSelectiveSearchAsksFewShelves(t *testing.T) {
	t.Parallel()
	cfg := Config{Peers: sized(120, 1000), Seed: 1, Rounds: sized(1, 6), Duration: time.Minute, LookAhead: pagelink.DefaultLookAhead, directoryAt: sized(32, 0)}
	paths, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "feed-bench", "items"), "*.xml"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		cfg.Documents = append(cfg.Documents, Document{filepath.Base(path), data})
	}
	cfg.Documents = append(cfg.Documents, Document{"rare.xml", []byte("<rss><channel><item><title>A quokka</title><price>7</price></item></channel></rss>")})
	cfg.Queries = []string{"//item[mentions(title, 'quokka')]", "//item[price < 10]"}
	w := newTestWorld(t, cfg)
	if _, err := w.play(t.Context()); err != nil {
		t.Fatal(err)
	}

	search := func(query int, when string) {
		questions := map[ring.ID]*wire.Search{}
		w.check.wiretap.onQuestion = func(m *wire.Question) {
			if m.Search != nil && !m.ToNearest() {
				questions[m.To] = m.Search
			}
		}
		before := w.meter.historyBytes
		s := searchAtRest(t, w, []int{query})
		all, asked := map[ring.ID]bool{}, map[ring.ID]bool{}
		for _, n := range w.nodes {
			for tag, shelf := range shelvesOf(t, n) {
				if all[shelf] = true; questions[n.id] != nil && (len(questions[n.id].Only) == 0 || slices.Contains(questions[n.id].Only, tag)) {
					asked[shelf] = true
				}
			}
		}
		t.Logf("%s, %s: %d hits; %d of %d shelves asked, at %d members; %d bytes",
			cfg.Queries[query], when, len(s.found), len(asked), len(all), len(questions), w.meter.historyBytes-before)
		if len(s.found) != cfg.Rounds || s.last.Partial || len(asked) == 0 || 20*len(asked) >= len(all) || 20*len(questions) >= cfg.Peers {
			t.Errorf("want %d hits, and under 5%% of the shelves and members asked; it ended with %+v", cfg.Rounds, s.last)
		}
	}
	search(0, "at rest")
	search(1, "at rest")

	for digit := range 16 {
		key := ring.Prefix(ring.ID{}.WithDigit(0, digit), 1).Middle()
		slices.MinFunc(w.nodes, func(a, b *node) int { return ring.CompareDistance(key, a.id, b.id) }).die()
	}
	w.passUntil(t.Context(), w.now+minute, nil)
	search(0, "a minute after every desk has died")
}
