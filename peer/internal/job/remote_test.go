package job

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

func decision(document string, set *QuerySet) Job {
	return Job{Kind: Decide, Envelope: wire.Envelope{Body: Pack([]byte(document))}, Set: set}
}

func decideRemotely(t rapid.TB, r *Runner, e *Encoder, set *QuerySet) Result {
	t.Helper()
	result, err := DecodeResult(r.RunEncoded(e.Encode(decision("<a/>", set))))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSetMayBeLargerThanAnyMessage(t *testing.T) {
	const size = 450_000
	set := NewSet(0)
	for id := range uint64(size) {
		set.Add(id, ring.ID{}, wire.Query{}) // an empty query is refused at once, which keeps the test quick
	}
	set.Add(size, ring.ID{}, wire.Query{Text: "/a"})
	runner, encoder := NewRunner(), new(Encoder)
	for range 2 {
		if result := decideRemotely(t, runner, encoder, set.Snapshot()); !slices.Equal(result.Matched, []int{size}) {
			t.Fatalf("the result is %+v", result)
		}
	}
}

func TestRunnerThatMissedASetSaysSo(t *testing.T) {
	set := NewSet(0)
	set.Add(1, ring.ID{}, wire.Query{Text: "/a"})
	runner, encoder := NewRunner(), new(Encoder)
	cut := encoder.Encode(Job{Set: set.Snapshot()})
	if result, err := DecodeResult(runner.RunEncoded(cut[:len(cut)-1])); err != nil || !result.Failed {
		t.Errorf("a damaged job gave %+v, %v", result, err)
	}
	if result := decideRemotely(t, runner, encoder, set.Snapshot()); !result.Failed {
		t.Errorf("the next gave %+v", result)
	}
	if result := decideRemotely(t, runner, new(Encoder), set.Snapshot()); !slices.Equal(result.Matched, []int{0}) {
		t.Errorf("with a new encoder it gave %+v", result)
	}
}

func TestOnlyChangesAreSent(t *testing.T) {
	const size, turns = 1000, 5000
	set, encoder, query := NewSet(0), new(Encoder), wire.Query{Text: "//item[mentions(title, 'word')]"}
	for id := range uint64(size) {
		set.Add(id, ring.ID{}, query)
	}
	whole, sent := len(encoder.Encode(Job{Set: set.Snapshot()})), 0
	for id := range uint64(turns) {
		set.Remove(id)
		set.Add(id+size, ring.ID{}, query)
		sent += len(encoder.Encode(Job{Set: set.Snapshot()}))
	}
	if kept := len(set.Snapshot().Changes); sent/turns > whole/100 || kept > 3*size {
		t.Errorf("a change takes %d bytes and the set %d, and %d changes are kept", sent/turns, whole, kept)
	}
}

func TestEverySnapshotIsAnsweredAsItWasInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, held := NewSet(0), map[uint64]bool{}
		snapshots, wants := []*QuerySet{set.Snapshot()}, [][]uint64{nil}
		for _, id := range rapid.SliceOfN(rapid.Uint64Max(5), 100, 300).Draw(t, "changes") {
			if held[id] {
				set.Remove(id)
				delete(held, id)
			} else {
				set.Add(id, ring.ID{byte(id)}, wire.Query{Text: "/a"})
				held[id] = true
			}
			snapshots, wants = append(snapshots, set.Snapshot()), append(wants, slices.Sorted(maps.Keys(held)))
		}
		runner, encoder := NewRunner(), new(Encoder)
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(snapshots)-1), 1, 10).Draw(t, "order") {
			var got []uint64
			for _, index := range decideRemotely(t, runner, encoder, snapshots[i]).Matched {
				got = append(got, snapshots[i].Changes[index].ID)
			}
			if slices.Sort(got); !slices.Equal(got, wants[i]) {
				t.Fatalf("snapshot %d matches %v, want %v", i, got, wants[i])
			}
		}
	})
}
