package nfa

import (
	"errors"
	"maps"
	"math"
	"strings"
	"testing"

	"example.com/pathcast/nfa/xpath"
)

func TestVariablesAreValuesAndAreIndexed(t *testing.T) {
	const awkward = `O'Brien "] | //*[`
	d := parse(t, `<order paid="1"><who>`+awkward+`</who><total>120.0</total><box>0 0 2 2</box></order>`)
	for _, c := range []struct {
		query   string
		yes, no any
	}{
		{"/order[who = $v]", awkward, "' or '1' = '1"},
		{"/order[total = $v]", 120, "120"},
		{"/order[total = number($v)]", "120", "twelve"},
		{"/order[total > -$v]", uint8(1), -120.5},
		{"/order[total >= $v]", "120", 121},
		{"/order[mentions(who, $v)]", "o’brien", "brie"},
		{"/order/who[contains(., $v)]", `"]`, `']`},
		{"/order[covers(box, $v, $v)]", 1.5, 3},
		{"/order[$v]", true, false},
	} {
		m := NewMatcher()
		for _, value := range []any{c.yes, c.no} {
			q, err := xpath.CompileWith(c.query, nil, map[string]any{"v": value})
			if err != nil || evaluate(t, q, d) != (value == c.yes) {
				t.Fatalf("%s with %#v: %v", c.query, value, err)
			}
			q.Warnings(d)
			m.Add(q)
		}
		if matched, _ := m.Sift(d); len(matched) != 1 || matched[0] != 0 {
			t.Errorf("%s: the automaton finds %v", c.query, matched)
		}
	}
}

func TestQueryKeepsTheValuesThatItUses(t *testing.T) {
	given := map[string]any{"n": int32(7), "secret": "unused", "odd": struct{}{}}
	q, err := xpath.CompileWith("/a[. = $n]", nil, given)
	if given["n"] = 8; err != nil || !maps.Equal(q.Variables(), map[string]any{"n": 7.0}) || !evaluate(t, q, parse(t, "<a>7</a>")) {
		t.Errorf("it has %v, %v", q.Variables(), err)
	}
}

func TestValuesThatAreRefused(t *testing.T) {
	for _, value := range []any{nil, []string{"a"}, math.NaN(), math.Inf(-1), int64(1<<53 + 1), "\xff", strings.Repeat("x", xpath.MaxLength/2)} {
		_, err := xpath.CompileWith("/a[b = $v or c = $v]", nil, map[string]any{"v": value})
		if e, ok := errors.AsType[*xpath.Error](err); !ok || e.Length != len("$v") {
			t.Errorf("%.20v: %v", value, err)
		}
	}
}
