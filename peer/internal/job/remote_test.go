package job

import (
	"slices"
	"testing"

	"example.com/pathcast/peer/internal/wire"
)

func decideRemotely(t *testing.T, r *Runner, e *Encoder, set *QuerySet) Result {
	t.Helper()
	result, err := DecodeResult(r.RunEncoded(e.Encode(Job{Kind: Decide, Envelope: wire.Envelope{Body: Pack([]byte("<a/>"))}, Set: set})))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSetMayBeLargerThanAnyMessage(t *testing.T) {
	const size = 450_000
	set := &QuerySet{Version: 1, Queries: make([]SetQuery, size)}
	for i := range set.Queries {
		set.Queries[i].ID = uint64(i) // an empty query is refused at once, which keeps the test quick
	}
	set.Queries[size-1].Query.Text = "/a"
	runner, encoder := NewRunner(), new(Encoder)
	for range 2 {
		if result := decideRemotely(t, runner, encoder, set); !slices.Equal(result.Matched, []int{size - 1}) {
			t.Fatalf("the result is %+v", result)
		}
	}
}

func TestRunnerThatMissedASetSaysSo(t *testing.T) {
	set := &QuerySet{Version: 1, Queries: []SetQuery{{ID: 1, Query: wire.Query{Text: "/a"}}}}
	runner, encoder := NewRunner(), new(Encoder)
	cut := encoder.Encode(Job{Set: set})
	if result, err := DecodeResult(runner.RunEncoded(cut[:len(cut)-1])); err != nil || !result.Failed {
		t.Errorf("a damaged job gave %+v, %v", result, err)
	}
	if result := decideRemotely(t, runner, encoder, set); !result.Failed {
		t.Errorf("the next gave %+v", result)
	}
	if result := decideRemotely(t, runner, new(Encoder), set); !slices.Equal(result.Matched, []int{0}) {
		t.Errorf("with a new encoder it gave %+v", result)
	}
}
