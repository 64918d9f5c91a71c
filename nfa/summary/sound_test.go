package summary

import (
	"flag"
	"math/rand/v2"
	"testing"
	"unicode"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xpath"
)

var rounds = flag.Uint64("rounds", 3, "how many seeds to try")

func TestNoMatchIsHidden(t *testing.T) {
	matches, misses, skipped := 0, 0, 0
	for seed := range *rounds {
		random := rand.New(rand.NewPCG(seed, 0))
		queries, needs := make([]*xpath.Query, 1500), make([]Needs, 1500)
		for i := range queries {
			queries[i] = compile(t, language.draw(random, "Query", 3+i%4))
			needs[i] = NeedsOf(queries[i])
		}
		for i := range 150 {
			text, meta := language.draw(random, "Document", 2+i%5), language.draw(random, "Text", 3)
			d := parse(t, text).WithMeta(map[string]string{"m": meta})
			s, card := summarise(t, d), Card(d)
			for j, q := range queries {
				switch matched, _ := q.Match(d); {
				case matched && (!s.MayMatch(needs[j]) || !CardMayMatch(card, needs[j:j+1])):
					t.Fatalf("seed %d: %q matches %q with the meta string %q", seed, q, text, meta)
				case matched:
					matches++
				case s.MayMatch(needs[j]):
					misses++
				default:
					skipped++
				}
			}
		}
	}
	t.Logf("%d matches, %d read in vain, %d skipped", matches, misses, skipped)
	if matches < skipped/10 || skipped < misses/2 {
		t.Error("too few matches or too few skips to show anything")
	}
}

func TestCorpus(t *testing.T) {
	for queries, answers := range map[string]string{"queries.txt": "expected.jsonl", "written.txt": "expected-large.jsonl"} {
		lines := shareddata.Lines(t, "corpus", queries)
		needs := make([]Needs, len(lines))
		for i, line := range lines {
			needs[i] = NeedsOf(compile(t, line))
		}
		misses, skipped := 0, 0
		for _, answer := range shareddata.Answers(t, answers) {
			d := parse(t, string(shareddata.Read(t, "corpus", answer.Document)))
			s, card := summarise(t, d), Card(d)
			for _, line := range answer.Matched {
				if !s.MayMatch(needs[line-1]) || !CardMayMatch(card, needs[line-1:line]) {
					t.Errorf("%s matches %s", lines[line-1], answer.Document)
				}
			}
			misses += len(needs) - len(answer.Matched)
			for _, n := range needs {
				if !s.MayMatch(n) {
					skipped++
				}
			}
		}
		t.Logf("%s: skipped %d of %d", queries, skipped, misses)
		if queries == "queries.txt" && skipped < misses*9/10 {
			t.Error("too few were skipped")
		}
	}
}

func TestCaselessSurvivesChangesOfCase(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		if c := caseless(r); caseless(unicode.ToLower(r)) != c || caseless(unicode.ToUpper(r)) != c {
			t.Errorf("%U", r)
		}
	}
}

func TestWordThatStartsWithAMark(t *testing.T) {
	d, q := parse(t, "<a><c>東</c><c>ाheat</c></a>"), compile(t, "//c[mentions(., 'ाheat')]")
	if matched, _ := q.Match(d); !matched || !summarise(t, d).MayMatch(NeedsOf(q)) {
		t.Errorf("Match is %v, and both it and MayMatch should be true", matched)
	}
}
