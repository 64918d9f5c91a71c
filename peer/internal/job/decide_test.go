package job

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

func TestCostlyOwnerIsGivenUpAtOnceAndSparesTheOthers(t *testing.T) {
	document := "<r>" + strings.Repeat("<a>1</a>", 2000) + "</r>"
	set, listed := NewSet(0), decision(document, nil)
	add := func(owner byte, text string) {
		set.Add(uint64(len(listed.Queries)), ring.ID{owner}, wire.Query{Text: text})
		listed.Queries, listed.Owners = append(listed.Queries, wire.Query{Text: text}), append(listed.Owners, ring.ID{owner})
	}
	for i := range 200 {
		add(1, fmt.Sprintf("//a[sum(following::a) = %d.5]", i))
	}
	add(2, "/r[count(a) = 999]")
	add(3, "/r[count(a) = 2000]")
	for _, j := range []Job{listed, decision(document, set.Snapshot())} {
		if got := NewRunner().Run(j); !slices.Equal(got.OverBudget, []int{0}) || !slices.Equal(got.Matched, []int{201}) {
			t.Errorf("%v are undecided, and %v match", got.OverBudget, got.Matched)
		}
	}
}
