package inbox

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/storage"
	"example.com/pathcast/peer/internal/wire"
)

// A fixture plays the core, which stores each entry before the inbox hears of it.
type fixture struct {
	*Inbox
	t     *testing.T
	store storage.Store
	last  uint64
}

func newFixture(t *testing.T, limits Limits) *fixture {
	store, _, _ := storage.Open(storage.Place{})
	f := &fixture{t: t, store: store}
	f.Inbox = f.restore(limits)
	return f
}

func (f *fixture) restore(limits Limits) *Inbox {
	in, err := Restore(f.store, limits)
	if err != nil {
		f.t.Fatal(err)
	}
	return in
}

func (f *fixture) arrive(size int, subscriptions ...uint64) {
	f.last++
	entry := wire.InboxEntry{Size: size, Matched: subscriptions, ReceivedMS: int64(f.last)}
	_ = f.store.Write([]storage.Entry{{Key: core.InboxKey(f.last), Value: wire.Marshal(&entry)}, {Key: core.DocumentKey(f.last), Value: []byte{}}})
	f.Add(f.last, entry, make([]byte, size))
}

func describe(in *Inbox) string {
	var items []string
	for _, it := range in.items {
		text := fmt.Sprint(it.Index)
		if it.Overflow {
			text += fmt.Sprintf("(%d lost in %d..%d)", it.Entry.Gap.Missing, it.Entry.Gap.SinceMS, it.Entry.Gap.UntilMS)
		}
		if it.Read {
			text += "r"
		}
		if !it.handled {
			text += fmt.Sprint(it.waiting)
		}
		items = append(items, text)
	}
	return strings.Join(items, " ")
}

func (f *fixture) expect(want string) {
	f.t.Helper()
	if got := describe(f.Inbox); got != want {
		f.t.Errorf("the inbox is %q, want %q", got, want)
	}
}

func TestHandledItemsGoOldestFirstAndSpareTheUnhandled(t *testing.T) {
	f := newFixture(t, Limits{Handled: Amount{2, 100}, Unhandled: Amount{10, 1000}})
	f.arrive(1, 7, 8)
	for range 4 {
		f.arrive(1, 8)
	}
	for it := f.Next(8); it != nil; it = f.Next(8) {
		f.Done(it, 8)
	}
	f.expect("1[7] 4 5")
	f.arrive(98, 8)
	f.Settle(f.Next(8))
	f.expect("1[7] 6")
	if f.Dropped() != 5 {
		t.Errorf("the last to go was %d", f.Dropped())
	}
}

func TestUnhandledItemsLeaveOneGap(t *testing.T) {
	f := newFixture(t, Limits{Handled: Amount{10, 1000}, Unhandled: Amount{3, 1000}})
	for range 4 {
		f.arrive(1, 7)
	}
	f.expect("2(2 lost in 1..2)[] 3[7] 4[7]")
	f.arrive(1, 7)
	f.expect("3(3 lost in 1..3)[] 4[7] 5[7]")
	if got := f.Unhandled(0); !got.Overflow || f.Next(7).Index != 4 {
		t.Errorf("next are %d for all, and %d for the subscription", got.Index, f.Next(7).Index)
	}
}

func TestTheStoreRestoresWhateverHappened(t *testing.T) {
	limits := Limits{Handled: Amount{6, 300}, Unhandled: Amount{8, 400}}
	for seed := range uint64(100) {
		random, f := rand.New(rand.NewPCG(seed, 0)), newFixture(t, limits)
		for step := range 200 {
			subscription, index := random.Uint64N(4), f.last-random.Uint64N(8)
			switch action := random.IntN(100); {
			case action < 45:
				f.arrive(random.IntN(100), slices.Compact([]uint64{subscription, random.Uint64N(4)})...)
			case action < 70 && f.Next(subscription) != nil:
				f.Done(f.Next(subscription), subscription)
			case action < 80 && f.Unhandled(0) != nil:
				f.Settle(f.Unhandled(0))
			case action < 90:
				f.MarkRead(index, random.IntN(3) > 0)
			case action < 99:
				f.Delete([]uint64{index, index - 3})
			default:
				f.Abandon(subscription)
			}
			if f.handled.exceeds(limits.Handled) || f.unhandled.exceeds(limits.Unhandled) {
				t.Fatalf("seed %d, step %d: past the limits with %v and %v", seed, step, f.handled, f.unhandled)
			}
			if random.IntN(5) == 0 {
				f.compareWithStore(fmt.Sprintf("seed %d, step %d", seed, step))
			}
		}
	}
}

func (f *fixture) compareWithStore(when string) {
	_ = f.store.Write(f.Changes())
	summary := func(in *Inbox) string {
		queues := map[uint64][]uint64{}
		for id, queue := range in.queues {
			for _, it := range queue {
				queues[id] = append(queues[id], it.Index)
			}
		}
		return fmt.Sprint(describe(in), queues, in.handled, in.unhandled, in.unread, in.dropped)
	}
	if live, stored := summary(f.Inbox), summary(f.restore(f.limits)); live != stored {
		f.t.Fatalf("%s:\nlive   %s\nstored %s", when, live, stored)
	}
	all, _ := f.store.Scan("")
	if len(all) > 3*len(f.items)+1 || f.cached > f.unhandled.Bytes {
		f.t.Fatalf("%s: %d keys and %d cached bytes for %s", when, len(all), f.cached, describe(f.Inbox))
	}
}
