package sim

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/wire"
)

// A searched is one peer's search for some of the oracle's queries, checked page by page.
type searched struct {
	by      *process
	queries []int
	found   map[*publication]bool
	last    *core.Hits
	then    func() // if set, is called at the end
}

func startSearch(t *testing.T, n *node, queries []int) *searched {
	c, s := &n.world.check, &searched{by: n.process, queries: queries, found: map[*publication]bool{}}
	asked := wire.Search{All: true}
	for _, i := range queries {
		asked.Queries = append(asked.Queries, c.oracle.queries[i])
	}
	id, err := s.by.input().Search(asked, false)
	if err != nil {
		t.Fatal(err)
	}
	earlier := s.by.onHits
	s.by.onHits = func(page core.Hits) {
		if page.Search != id {
			earlier(page)
			return
		}
		for _, hit := range page.Hits {
			p := c.byID[hit.Entry.Publication]
			if want := s.matches(p); s.found[p] || string(hit.Document) != string(p.document.Data) || fmt.Sprint(hit.Entry.Matched) != fmt.Sprint(want) {
				t.Errorf("%v found %v for %v, want it once for %v", n, p, hit.Entry.Matched, want)
			}
			s.found[p] = true
		}
		if page.Last {
			if s.last = &page; s.then != nil {
				s.then()
			}
		} else {
			s.by.after(0, func() { s.by.input().More(id) })
		}
	}
	return s
}

func (s *searched) matches(p *publication) (indexes []int) {
	for i, query := range s.queries {
		if p.document.answers[query] == match {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (s *searched) ended() bool { return s.last != nil || s.by.stopped }

// searchAtRest must find whatever matches and is on any disk.
func searchAtRest(t *testing.T, w *world, queries []int) *searched {
	s := startSearch(t, w.pick((*node).awake), queries)
	if w.passUntil(t.Context(), w.now+10*minute, s.ended); s.last == nil {
		t.Fatal("the search has not ended")
	}
	for _, p := range w.check.publications {
		if p.finished() && len(s.matches(p)) > 0 && !w.check.onNoDisk(p) && !s.found[p] {
			t.Errorf("%v did not find %v", s.by, p)
		}
	}
	return s
}

func everyQuery(cfg Config) (queries []int) {
	for i := range cfg.Queries {
		queries = append(queries, i)
	}
	return queries
}

func newTestWorld(t *testing.T, cfg Config) *world {
	answers, err := newOracle(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return newWorld(cfg, answers)
}

func TestSearchAgreesWithPlainEvaluationUnderFaults(t *testing.T) {
	t.Parallel()
	for seed := range sized[uint64](12, 200) {
		t.Run(fmt.Sprint(seed+1), func(t *testing.T) {
			cfg := mixedFaults(t, seed+1)
			if seed%12 == 0 {
				public, _ := corpus(t, cfg.Peers)
				cfg.Queries, cfg.Documents, cfg.Rounds = public.Queries, public.Documents, 1
			}
			if seed+1 == *onlySeed {
				replay(&cfg)
			} else if *onlySeed != 0 {
				return
			}
			w := newTestWorld(t, cfg)
			var amid []*searched
			for i := range 4 {
				w.after(millis(i+2)*15*second, func() {
					if n := w.pick((*node).awake); n != nil {
						amid = append(amid, startSearch(t, n, []int{w.random.IntN(len(cfg.Queries))}))
					}
				})
			}
			if result, err := w.play(t.Context()); err != nil || result.Violations > 0 {
				t.Fatal(err, result.Findings)
			}
			searchAtRest(t, w, everyQuery(cfg))
			for range 3 {
				searchAtRest(t, w, []int{w.random.IntN(len(cfg.Queries))})
			}
			for _, s := range amid {
				if !s.ended() {
					t.Errorf("a search of %v has not ended", s.by)
				}
			}
		})
	}
}

// A search from the command line begins while its peer is still meeting the ring.
func TestANewcomerFindsAllAtOnce(t *testing.T) {
	t.Parallel()
	for seed := range sized[uint64](30, 200) {
		cfg := fixtures(t, []int{1, 2, 3, 6, 12, 24}[seed%6])
		cfg.Seed, cfg.Duration = seed+1, time.Second
		w := newTestWorld(t, cfg)
		if _, err := w.play(t.Context()); err != nil {
			t.Fatal(err)
		}
		for range 2 { // the second meets one that has copied nothing
			s := startSearch(t, w.startPassing(true), everyQuery(cfg))
			if w.passUntil(t.Context(), w.now+minute, s.ended); s.last == nil {
				t.Fatalf("seed %d: the search has not ended", cfg.Seed)
			}
			missed := slices.ContainsFunc(w.check.publications, func(p *publication) bool { return len(s.matches(p)) > 0 && !s.found[p] })
			if missed || s.last.Partial {
				t.Errorf("seed %d: %v found %d, and ended with %+v", cfg.Seed, s.by, len(s.found), s.last)
			}
		}
	}
}
