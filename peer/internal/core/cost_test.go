//go:build unix

package core

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A scene prepares a network with some records, and returns the event whose cost is of interest.
type scene func(r *rig, records int) (event func())

var returns = []struct {
	name string
	scene
}{
	{"a peer returns to a lone keeper", func(r *rig, records int) func() {
		_, peers := withKeeper(r, records, 1)
		return away(peers[0])
	}},
	{"the same, having missed 3 records", func(r *rig, records int) func() {
		keeper, peers := withKeeper(r, records, 1)
		back := away(peers[0])
		keeper.give(records, records+3)
		return back
	}},
	{"a peer returns to a ring of 8", func(r *rig, records int) func() {
		_, peers := withKeeper(r, records, 7)
		return away(peers[0])
	}},
	{"the keeper returns to a ring of 8", func(r *rig, records int) func() {
		keeper, _ := withKeeper(r, records, 7)
		return away(keeper)
	}},
	{"their subscriber returns to a lone keeper", func(r *rig, records int) func() {
		_, peers := withKeeper(r, 0, 1)
		peers[0].subscribeMany(records / 2) // each has a transition too
		return away(peers[0])
	}},
}

func newcomer(r *rig, records int) func() {
	withKeeper(r, records, 0)
	return func() { r.add(Config{LookAhead: DefaultLookAhead}) }
}

func withKeeper(r *rig, records, others int) (keeper *rigPeer, peers []*rigPeer) {
	keeper = r.add(Config{LookAhead: DefaultLookAhead, Keeper: true})
	for range others {
		peers = append(peers, r.add(Config{LookAhead: DefaultLookAhead}))
		r.pass(time.Second)
	}
	keeper.give(0, records)
	r.pass(2 * handOnDelay)
	return keeper, peers
}

func away(p *rigPeer) (back func()) {
	p.leave()
	p.rig.pass(2 * handOnDelay)
	return p.start
}

// give writes the subscriptions of absent peers. Half of them lie at one key.
func (p *rigPeer) give(from, to int) {
	var copies []wire.Record
	for i := from; i < to; i++ {
		id := ring.Hash(fmt.Append(nil, i))
		query := wire.Query{Text: fmt.Sprintf("/alert/info[area/geocode='%d']", i)}
		copies = append(copies, wire.Record{
			Key: wire.StateKey(fmt.Sprint(i % 2 * i)), ID: id, Kind: wire.SubscriptionRecord, Expires: p.turn.Today() + 30,
			Value: wire.Marshal(&wire.Subscription{Subscriber: id, Query: query}),
		})
	}
	p.replica.Put(copies, func() {})
	p.rig.settle()
}

// bytesFor returns what all peers send from an event until they are at rest, less their heartbeats.
func (r *rig) bytesFor(event func()) int {
	const rest = 3 * handOnDelay
	start := r.sent
	event()
	r.pass(rest)
	busy := r.sent - start
	r.pass(rest)
	for _, p := range r.peers {
		if !p.Vouched().Equal(p.replica.Claim()) || p.replica.Inheriting() {
			r.Fatalf("%v is not at rest", p.ID())
		}
	}
	return busy - (r.sent - start - busy)
}

func TestReturnCostsLittleHoweverMuchIsHeld(t *testing.T) {
	const records, limit = 10_000, 45_000 // to name each record once would take 80 kB
	for _, c := range returns {
		t.Run(c.name, func(t *testing.T) {
			r, _ := newRig(t, 0)
			if bytes := r.bytesFor(c.scene(r, records)); bytes > limit {
				t.Errorf("it took %d bytes", bytes)
			}
			first, last := r.peers[0], r.peers[len(r.peers)-1]
			for held := range first.replica.All() {
				if last.replica.Claim().Contains(held.Key) && last.disk[StatePrefix+"record/"+held.Key.String()+held.ID.String()] == nil {
					t.Fatalf("%v lacks %v", last.ID(), held.ID)
				}
			}
		})
	}
}

func TestNewcomerIsSentEachRecordOnce(t *testing.T) {
	r, _ := newRig(t, 0)
	bytes := r.bytesFor(newcomer(r, 20_000))
	if held := r.peers[1].Status(); held.Records != 20_000 || bytes > held.RecordBytes*5/4 {
		t.Errorf("it took %d bytes to fetch %d records of %d bytes", bytes, held.Records, held.RecordBytes)
	}
}

// BenchmarkRecords is run by bench/records.
func BenchmarkRecords(b *testing.B) {
	measure := func(name string, prepare scene, records int) {
		b.Run(fmt.Sprintf("%d/%s", records, name), func(b *testing.B) {
			r, _ := newRig(b, 0)
			event := prepare(r, records)
			start := processorTime(b)
			b.ReportMetric(float64(r.bytesFor(event))/1000, "kB")
			b.ReportMetric((processorTime(b) - start).Seconds(), "s")
		})
	}
	for _, records := range []int{100_000, 1_000_000} {
		measure("a newcomer fetches all from a lone keeper", newcomer, records)
		for i, c := range returns {
			// The rest would need several gigabytes, or more subscriptions than a peer may have.
			if records == 100_000 || i < 2 {
				measure(c.name, c.scene, records)
			}
		}
	}
}

func processorTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
