package sim

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestQueueAgreesWithAStableSort(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		type due struct {
			at    millis
			order int
		}
		var q queue
		var want, got []due
		runTo := func(moment millis) {
			for q.now < moment {
				q.advance(func(e event) { e.action() })
			}
		}
		for order := range rapid.IntRange(1, 50).Draw(t, "events") {
			runTo(q.now + millis(rapid.IntRange(0, 3).Draw(t, "pause")))
			delay := millis(rapid.SampledFrom([]int{0, 1, 2, 1022, 1023, 1024, 1025, 3000}).Draw(t, "delay"))
			want = append(want, due{q.now + max(delay, 1), order})
			q.add(q.now+delay, event{action: func() { got = append(got, due{q.now, order}) }})
		}
		runTo(q.now + 3000)
		slices.SortStableFunc(want, func(a, b due) int { return cmp.Compare(a.at, b.at) })
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
