package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

// sleep moves on by days, and lets the ring recover from the jump.
func (r *rig) sleep(d time.Duration) {
	r.jump(d)
	r.pass(2 * handOnDelay)
}

func TestMailWaitsSevenDays(t *testing.T) {
	r, peers := newRig(t, 3)
	publisher, subscriber := peers[0], peers[1]
	subscriber.subscribe("/a")
	subscriber.leave()
	if receipt := publisher.publish("first", "<a/>"); receipt.Stored != 1 || receipt.Delivered != 0 {
		t.Fatalf("the receipt is %+v", receipt)
	}
	publisher.leave()
	r.sleep(7*day - time.Hour)
	subscriber.start()
	r.pass(time.Minute)
	subscriber.wantInbox("first")
	for held := range peers[2].replica.All() {
		if held.Pointer != nil {
			t.Error("collected mail is still held")
		}
	}
}

func TestLongAbsenceIsReportedAndSoIsTheMailThatItLost(t *testing.T) {
	r, peers := newRig(t, 3)
	publisher, subscriber := peers[0], peers[1]
	subscriber.subscribe("/a")
	subscriber.leave()
	left := r.now
	publisher.publish("expires", "<a/>")
	r.sleep(10 * day)
	publisher.publish("waits", "<a/>")
	subscriber.start()
	r.pass(gapWait + 5*time.Second)

	subscriber.wantInbox("gap", "gap", "waits")
	away, lost := subscriber.arrived[0].Entry.Gap, subscriber.arrived[1].Entry.Gap
	if covered := time.Duration(r.now.UnixMilli()-away.UntilMS) * time.Millisecond; !away.Away ||
		away.SinceMS != left.UnixMilli() || covered.Round(time.Hour) != 7*day {
		t.Errorf("the absence is reported as %+v", away)
	}
	if lost.Away || lost.Missing != 1 {
		t.Errorf("the lost mail is reported as %+v", lost)
	}
}

func TestSubscriptionsLastWhileRenewedAndThenExpire(t *testing.T) {
	r, peers := newRig(t, 3)
	peers[1].subscribe("/a")
	peers[2].subscribe("/a/b")
	peers[2].leave()
	for days := 10; days <= 40; days += 10 {
		r.sleep(10 * day)
		wantStored := 1
		if days > 30 {
			wantStored = 0
		}
		if receipt := peers[0].publish("doc", "<a><b/></a>"); receipt.Delivered != 1 || receipt.Stored != wantStored {
			t.Errorf("after %d days the receipt is %+v", days, receipt)
		}
	}
}

func TestCancelledSubscriptionStaysCancelled(t *testing.T) {
	r, peers := newRig(t, 3)
	id := peers[1].subscribe("/a")
	peers[2].leave() // with a copy, which it will bring back
	peers[1].Unsubscribe(id)
	r.settle()
	peers[1].leave()
	peers[2].start()
	r.pass(2 * handOnDelay)
	if receipt := peers[2].publish("doc", "<a/>"); receipt.Delivered+receipt.Stored != 0 {
		t.Errorf("the receipt is %+v", receipt)
	}
}

func TestKeeperAloneServesEverybody(t *testing.T) {
	r, _ := newRig(t, 10)
	keeper := r.add(Config{LookAhead: DefaultLookAhead, Keeper: true})
	for range 10 {
		r.add(Config{LookAhead: DefaultLookAhead})
		r.pass(time.Second)
	}
	others := slices.DeleteFunc(slices.Clone(r.peers), func(p *rigPeer) bool { return p == keeper })
	var document strings.Builder
	for i, p := range others {
		p.subscribe(fmt.Sprintf("/a/b/c/e%d", i))
		fmt.Fprintf(&document, "<b><c><e%d/></c></b>", i)
	}
	for _, p := range others {
		p.running = false
	}
	r.pass(mesh.DropAfter + 3*time.Second)
	if receipt := keeper.publish("doc", "<a>"+document.String()+"</a>"); receipt.Stored != len(others) || !receipt.Alone {
		t.Fatalf("the receipt is %+v", receipt)
	}
	others[0].start()
	r.pass(mesh.DropAfter)
	others[0].wantInbox("doc")
}

func TestFailingDiskAcknowledgesNothingAndBlocksNobody(t *testing.T) {
	r, peers := newRig(t, 3)
	publisher, subscriber := peers[0], peers[1]
	subscriber.subscribe("/a")
	subscriber.diskErr = errors.New("no space left")
	if _, err := publisher.Publish("doc", []byte("<a/>"), wire.Facts{}, Recursive); err != nil {
		t.Fatal(err)
	}
	r.pass(diskPatience + 2*turn.FirstWait)
	if len(publisher.receipts) != 1 || publisher.receipts[0].Stored != 1 {
		t.Fatalf("the receipts are %+v", publisher.receipts)
	}
	subscriber.wantInbox()
	if status := subscriber.Status(); status.Trouble != StorageFailed || status.Detail != "no space left" {
		t.Errorf("the status is %+v", status)
	}
	if _, err := subscriber.Subscribe(wire.Query{Text: "/b"}, 0); !errors.Is(err, ErrStorage) {
		t.Errorf("subscribing gave %v", err)
	}
	subscriber.diskErr = nil
	r.pass(mesh.DropAfter)
	subscriber.wantInbox("doc")
}

func TestMalformedDocumentIsRefusedAndHoldsNothingUp(t *testing.T) {
	r, peers := newRig(t, 2)
	peers[1].subscribe("/a")
	if _, err := peers[0].Publish("bad", []byte("<a>\n<b></a>"), wire.Facts{}, Recursive); err != nil {
		t.Fatal(err)
	}
	peers[0].publish("good", "<a/>")
	r.settle()
	if refusals := peers[0].refusals; len(refusals) != 1 || refusals[0].Problem.Line != 2 {
		t.Errorf("the refusals are %+v", refusals)
	}
	peers[1].wantInbox("good")
}

func TestSlowSubscriberDelaysNobodyElse(t *testing.T) {
	r, peers := newRig(t, 3)
	publisher, quick, slow := peers[0], peers[1], peers[2]
	quick.subscribe("/a")
	slow.subscribe("/a")
	slow.stalled = []job.Job{}
	const window = 256
	sentToSlow := 0
	publisher.overhear = func(m wire.Message) {
		if routed, ok := m.(*wire.Routed); ok && slices.Contains(routed.Body.Keys(), slow.ID()) {
			sentToSlow++
		}
	}
	var names []string
	for i := range 3 * window {
		names = append(names, fmt.Sprint(i))
		if _, err := publisher.Publish(names[i], []byte("<a/>"), wire.Facts{}, Recursive); err != nil {
			t.Fatal(err)
		}
	}
	r.settle()
	quick.wantInbox(names...)
	if len(publisher.receipts) > 0 || sentToSlow > window {
		t.Errorf("there are %d receipts, and the slow peer has been sent %d", len(publisher.receipts), sentToSlow)
	}
	stalled := slow.stalled
	slow.stalled = nil
	for _, j := range stalled {
		slow.perform(Run{Job: j})
	}
	r.settle()
	slow.wantInbox(names...)
}

func TestSequenceSurvivesEitherSideForgettingTheOther(t *testing.T) {
	r, peers := newRig(t, 2)
	publisher, subscriber := peers[0], peers[1]
	subscriber.subscribe("/a")
	var names []string
	for _, days := range []int{0, 0, 61, 0, 181} {
		r.sleep(time.Duration(days) * day)
		names = append(names, fmt.Sprint("document ", len(names)))
		subscriber.arrived = slices.DeleteFunc(subscriber.arrived, func(a Arrived) bool { return a.Entry.Gap != nil && a.Entry.Gap.Away })
		if subscriber.stores("received/") && days > 180 || publisher.stores("sent/") && days > 60 {
			t.Errorf("a cursor is left after %d days", days)
		}
		publisher.publish(names[len(names)-1], "<a/>")
		subscriber.wantInbox(names...)
	}
}

func TestRestartedSequenceKeepsItsOrder(t *testing.T) {
	r, peers := newRig(t, 2)
	publisher, subscriber := peers[0], peers[1]
	subscriber.subscribe("/a")
	publisher.publish("old", "<a/>")
	r.sleep(61 * day)
	subscriber.arrived = nil
	first, second := publisher.seal("first"), publisher.seal("second")
	subscriber.inject(publisher, wire.Append(nil, &wire.Routed{Hops: 1, Body: &wire.Delivery{
		Envelope: second, Recipients: []wire.Recipient{{Subscriber: subscriber.ID(), Sequence: 2, After: first.Number}},
	}}))
	subscriber.inject(publisher, delivery(first, subscriber, 1))
	subscriber.wantInbox("first", "second")
}
