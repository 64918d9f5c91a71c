package nfa

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

func evaluate(t failer, q *xpath.Query, d *xmldoc.Document) bool {
	t.Helper()
	matched, err := q.Match(d)
	if err != nil {
		t.Fatalf("%s: %v", q, err)
	}
	return matched
}

func TestMatcherEqualsEvaluator(t *testing.T) { rapid.Check(t, equalsEvaluator(queries, documents)) }

func equalsEvaluator(queries, documents *rapid.Generator[string]) func(*rapid.T) {
	return func(t *rapid.T) {
		m, held := NewMatcher(), map[ID]*xpath.Query{}
		var seen []string // matching these again meets what the cache kept across changes
		check := func(t *rapid.T, text string) {
			d := parse(t, text)
			result := m.Match(d)
			var want []ID
			for _, id := range slices.Sorted(maps.Keys(held)) {
				matches := evaluate(t, held[id], d)
				if matches {
					want = append(want, id)
				}
				if matches != slices.Contains(result.Matched, id) {
					t.Fatalf("the evaluator says %v and the matcher does not, for\n%s\n%s", matches, held[id], text)
				}
			}
			if !slices.Equal(result.Matched, want) || result.OverBudget != nil {
				t.Fatalf("got %v, want %v", result, want)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				for _, text := range rapid.SliceOfN(queries, 1, 4).Draw(t, "queries") {
					q := compile(t, text)
					held[m.Add(q)] = q
				}
			},
			"remove": func(t *rapid.T) {
				if len(held) == 0 {
					t.Skip()
				}
				id := rapid.SampledFrom(slices.Sorted(maps.Keys(held))).Draw(t, "id")
				m.Remove(id)
				delete(held, id)
			},
			"match": func(t *rapid.T) {
				seen = append(seen, documents.Draw(t, "document"))
				check(t, seen[len(seen)-1])
			},
			"match again": func(t *rapid.T) {
				for _, text := range seen {
					check(t, text)
				}
			},
		})

		for id := range held {
			m.Remove(id)
		}
		a := m.automaton
		if left := []int{
			a.states.len() - 1, a.accepts.len() - 1, a.symbols.entries.len() - 1, int(slices.Max(a.transitions.slots)), len(a.ranges),
			len(a.joins.byMembers) + len(a.joins.members) + len(a.joins.of), len(a.symbols.points),
		}; slices.Max(left) > 0 {
			t.Fatalf("with no queries, these states, accepts, symbols, transitions, ranges, joins and points are left: %v", left)
		}
	}
}

func (a *arena[I, T]) len() int { return len(a.items) - len(a.free) }

func TestTriggersNeverMiss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples := rapid.SliceOfN(documents, 4, 4).Draw(t, "documents")
		for _, text := range rapid.SliceOfN(queries, 10, 10).Draw(t, "queries") {
			q := compile(t, text)
			paths, structural := q.Triggers()
			for _, sample := range samples {
				d := parse(t, sample)
				triggered := slices.ContainsFunc(paths, func(p xpath.Path) bool { return evaluate(t, compile(t, p.String()), d) })
				if matches := evaluate(t, q, d); matches && !triggered || structural && matches != triggered {
					t.Fatalf("%s has the triggers %v (structural: %v), but matches: %v\n%s", q, paths, structural, matches, sample)
				}
			}
		}
	})
}

func TestKeywordsNeverMiss(t *testing.T) {
	tried := 0
	rapid.Check(t, func(t *rapid.T) {
		document := texts.generator("Document", 7).Draw(t, "document")
		d := parse(t, document)
		words, _ := xpath.Words(d, 1<<20)
		for _, text := range rapid.SliceOfN(searchingQueries.generator("Mentioning", 5), 10, 10).Draw(t, "queries") {
			q := compile(t, text)
			if keywords := q.Keywords(); keywords != nil && evaluate(t, q, d) {
				if tried++; !slices.ContainsFunc(keywords, func(word string) bool { return slices.Contains(words, word) }) {
					t.Fatalf("%s matches, and none of %q is among %q\n%s", q, keywords, words, document)
				}
			}
		}
	})
	if tried < 100 {
		t.Errorf("only %d matches were tried", tried)
	}
}

func TestDiagnosticsPointIntoTheQuery(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := parse(t, documents.Draw(t, "document"))
		for _, text := range rapid.SliceOfN(queries, 5, 5).Draw(t, "queries") {
			q := compile(t, text)
			remarks := q.Warnings(d)
			deadEnd, found := q.DeadEnd(d)
			if found == evaluate(t, q, d) {
				t.Fatalf("%s: has a dead end exactly when it matches", q)
			}
			if found {
				remarks = append(remarks, deadEnd)
			}
			for _, w := range remarks {
				if w.Line != 1 || w.Column < 1 || w.Length < 1 || w.Column-1+w.Length > len([]rune(text)) {
					t.Fatalf("%s: %+v", q, w)
				}
			}
		}
	})
}
