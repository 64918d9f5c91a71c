package core

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const replicas = 4

// Whichever moves, the queries or the document, and with an outline or without.
func TestEveryWayOfDecidingAgrees(t *testing.T) {
	var wide, bulk strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 4000 {
		fmt.Fprintf(&wide, "<e%d/>", i)
		fmt.Fprintf(&bulk, "%x", random.Uint32())
	}
	for name, padding := range map[string]string{"document moves": "", "queries move": bulk.String(), "no outline": wide.String()} {
		t.Run(name, func(t *testing.T) {
			_, peers := newRig(t, 6)
			for i, p := range peers[1:5] {
				p.subscribe(fmt.Sprintf("/a/b[@n = %d or contains(., 'a text that is longer than the document')]", i))
			}
			peers[5].subscribe("/a/absent")
			if receipt := peers[0].publish("doc", "<a><b n='2'/>"+padding+"</a>"); receipt.Delivered != 1 {
				t.Errorf("the receipt is %+v", receipt)
			}
			peers[3].wantInbox("doc")
		})
	}
}

func TestCrowdedRingIsAskedWithoutAWalk(t *testing.T) {
	const fewStates = 64
	const wanted = 3 * fewStates
	r, peers := newRig(t, 24)
	var children strings.Builder
	for i := range wanted {
		peers[1+i%20].subscribe(fmt.Sprintf("/a/e%d", i))
		fmt.Fprintf(&children, "<e%d/>", i)
	}
	peers[21].subscribe("/a/absent")
	peers[22].subscribe("//e7[not(@n)]")
	for _, mode := range []Mode{Recursive, Iterative} {
		if _, err := peers[0].Publish("doc", []byte("<a>"+children.String()+"</a>"), wire.Facts{}, mode); err != nil {
			t.Fatal(err)
		}
		r.settle()
	}
	for _, receipt := range peers[0].receipts {
		if receipt.Delivered != 21 || len(receipt.Trace) > fewStates {
			t.Errorf("%d got it, by way of %d states", receipt.Delivered, len(receipt.Trace))
		}
	}
	peers[22].wantInbox("doc", "doc")
	peers[21].wantInbox()
}

func TestSurveyFindsEveryStation(t *testing.T) {
	r, peers := newRig(t, 8)
	peers[1].subscribe("/a/b//c/d")
	peers[2].subscribe("/a/b//c/d | /x")
	peers[0].Survey()
	r.settle()
	var got []string
	for _, visit := range peers[0].surveys[0].States {
		got = append(got, fmt.Sprint(visit.State, " ", visit.Subscriptions))
		key := wire.StateKey(strings.TrimSuffix(visit.State, "/"))
		if slices.ContainsFunc(peers, func(p *rigPeer) bool { return ring.Nearer(key, p.ID(), visit.Holder) }) {
			t.Errorf("%v is not the nearest to %s", visit.Holder, visit.State)
		}
	}
	slices.Sort(got)
	if want := []string{"/ 0", "/a/b//c 0", "/a/b//c/d 2", "/x 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachRecordHasFourHoldersAfterJoins(t *testing.T) {
	r, peers := newRig(t, 1)
	for i := range 30 {
		peers[0].subscribe(fmt.Sprintf("/a/b/c%d/d", i))
	}
	total := peers[0].Status().Records
	for range 19 {
		r.add(Config{LookAhead: DefaultLookAhead})
		r.pass(TickInterval)
	}
	r.pass(10*time.Second + 2*handOnDelay)
	held := 0
	for _, p := range r.peers {
		held += p.Status().Records
	}
	if held != replicas*total {
		t.Errorf("%d records have %d copies", total, held)
	}
}

func TestStrayRecordIsSentOnlyIfItsHoldersLackIt(t *testing.T) {
	r, peers := newRig(t, 12)
	p := peers[0]
	stray := wire.Record{
		Key: p.replica.Claim().Complement()[0].Middle(), Kind: wire.TransitionRecord,
		Expires: p.turn.Today() + 2, Value: []byte(strings.Repeat("/a", 4000)),
	}
	handOn := func() (sent int) {
		before := p.Counters().BytesSent
		p.inject(peers[1], wire.Append(nil, &wire.Copy{From: peers[1].ID(), To: p.ID(), Records: []wire.Record{stray}}))
		r.pass(handOnDelay + TickInterval)
		holders := slices.DeleteFunc(slices.Clone(peers), func(q *rigPeer) bool {
			held := q.replica.At(stray.Key)
			return len(held) == 0 || held[0].Next != string(stray.Value)
		})
		if len(holders) != replicas || slices.Contains(holders, p) {
			t.Errorf("the record has %d holders; the peer that handed it on is one: %t", len(holders), slices.Contains(holders, p))
		}
		return int(p.Counters().BytesSent - before)
	}
	if first, second := handOn(), handOn(); first < len(stray.Value) || second >= len(stray.Value) {
		t.Errorf("handing on %d bytes took %d, and %d when the holders had them", len(stray.Value), first, second)
	}
}

func TestNewcomerDoesNotWaitForPeerThatHasLeft(t *testing.T) {
	r, peers := newRig(t, 3)
	peers[0].leave()
	newcomer := r.add(Config{LookAhead: DefaultLookAhead})
	r.pass(time.Second)
	newcomer.inject(peers[1], wire.Append(nil, &wire.Found{Leaves: true, Peers: []ring.ID{peers[0].ID()}}))
	if newcomer.overlay.AwaitingNear() {
		t.Error("it still waits")
	}
}
