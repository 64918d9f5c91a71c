package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

func (p *rigPeer) publishWith(name, document string, facts wire.Facts) Receipt {
	p.rig.Helper()
	before := len(p.receipts)
	_, err := p.Publish(name, []byte(document), facts, Recursive)
	if p.rig.pass(time.Second); err != nil || len(p.receipts) != before+1 {
		p.rig.Fatalf("%s has no receipt: %v", name, err)
	}
	return p.receipts[before]
}

func (p *rigPeer) withdraw(facts wire.Facts) {
	facts.Effect, facts.KeepMS = wire.Erase, wire.MaxKeep.Milliseconds()
	p.publishWith("withdrawal", "<withdrawn/>", facts)
}

// wantStates checks the inbox as its owner sees it in the end, in any order.
func (p *rigPeer) wantStates(want string) {
	p.rig.Helper()
	states := map[uint64]wire.Effect{}
	for _, a := range p.arrived {
		states[a.Index] = a.Entry.State
		for _, index := range a.Entry.Ends {
			states[index] = max(states[index], a.Entry.Effect)
		}
	}
	var got []string
	for _, a := range p.arrived {
		if a.Entry.Gap != nil {
			a.Entry.Name = "gap"
		}
		got = append(got, a.Entry.Name+[]string{"", " replaced", " withdrawn", " withdrawn"}[states[a.Index]])
	}
	if slices.Sort(got); strings.Join(got, ", ") != want {
		p.rig.Fatalf("the inbox has %q, want %q", got, want)
	}
}

func (p *rigPeer) wantFound(asked wire.Search, want string) {
	p.rig.Helper()
	id, err := p.Search(asked, false)
	if err != nil {
		p.rig.Fatal(err)
	}
	var got []string
	for p.pages = nil; len(p.pages) == 0 || !p.pages[len(p.pages)-1].Last; p.More(id) {
		p.rig.pass(time.Second)
	}
	for _, page := range p.pages {
		for _, hit := range page.Hits {
			got = append(got, hit.Entry.Name)
		}
		if page.Partial {
			got = append(got, "partial")
		}
	}
	if strings.Join(got, ", ") != want {
		p.rig.Fatalf("found %q, want %q", got, want)
	}
}

func (r *rig) device(author byte) *rigPeer {
	p := r.add(Config{LookAhead: DefaultLookAhead, AuthorSeed: [32]byte{author}})
	r.pass(handOnDelay)
	return p
}

func (p *rigPeer) keeps(receipt Receipt) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.disk)), func(key string) bool {
		return strings.HasPrefix(key, "kept/") && strings.HasSuffix(key, fmt.Sprintf("%016x", uint64(receipt.Publication.Tag())))
	})
}

func (r *rig) disksWith(receipt Receipt) (count int) {
	for _, p := range r.peers {
		if p.keeps(receipt) {
			count++
		}
	}
	return count
}

func alert(id, kind, references string) string {
	info := "<info><event>Flood</event></info>"
	if kind != "Alert" {
		info = ""
	}
	var listed []string
	for reference := range strings.FieldsSeq(references) {
		listed = append(listed, "w@example.org,"+reference+",2030-01-01T00:00:00-00:00")
	}
	return fmt.Sprintf(`<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2"><identifier>%s</identifier><sender>w@example.org</sender>
		<status>Actual</status><msgType>%s</msgType><references>%s</references>%s</alert>`, id, kind, strings.Join(listed, " "), info)
}

func TestReplacementReachesWhoeverGotTheOriginal(t *testing.T) {
	for _, size := range []int{2, 40} {
		for _, scene := range []string{"same device", "other device", "same device, away", "other device, away"} {
			t.Run(fmt.Sprint(size, " ", scene), func(t *testing.T) {
				r, peers := newRig(t, size)
				subscriber, other, publisher := peers[0], peers[1], r.device(1)
				subscriber.subscribe("/red")
				other.subscribe("/blue")
				first := publisher.publishWith("1", "<red/>", wire.Facts{Key: "k"})
				if strings.HasPrefix(scene, "other") {
					publisher.leave()
					publisher = r.device(1)
				}
				if strings.HasSuffix(scene, "away") {
					subscriber.leave()
				}
				publisher.publishWith("2", "<green/>", wire.Facts{Key: "k"})
				if r.pass(time.Minute); !subscriber.running {
					subscriber.start()
				}
				r.pass(time.Minute)
				subscriber.wantStates("1 replaced, 2")
				if got := subscriber.arrived[1].Entry; !slices.Equal(got.Queries, []string{"/red"}) || len(got.Replaces) != 1 || got.Replaces[0] != first.Publication.Hash() {
					t.Errorf("the replacement is %+v", got)
				}
				other.wantStates("")
				other.wantFound(wire.Search{}, "2")
				other.wantFound(wire.Search{All: true}, "2, 1")
			})
		}
	}
}

func TestWhatIsOverDoesNotArriveAsCurrent(t *testing.T) {
	for _, size := range []int{3, 40} {
		r, peers := newRig(t, size)
		peers[0].subscribe("//event")
		peers[0].leave()
		first := r.device(1)
		first.publishWith("alert", alert("a", "Alert", ""), wire.Facts{})
		r.device(1).publishWith("cancel", alert("c", "Cancel", "a"), wire.Facts{})
		peers[0].start()
		r.pass(time.Minute)
		if peers[0].wantInbox("alert", "cancel"); peers[0].arrived[0].Entry.State != wire.Cancel {
			t.Errorf("among %d it came as %+v", size, peers[0].arrived[0].Entry)
		}
	}
}

func TestNobodyEndsAnotherAuthorsDocument(t *testing.T) {
	r, peers := newRig(t, 1)
	subscriber, author, stranger := peers[0], r.device(1), r.device(2)
	subscriber.subscribe("/*")
	keyed := author.publishWith("keyed", "<a/>", wire.Facts{Key: "k"})
	author.publishWith("alert", alert("1", "Alert", ""), wire.Facts{})
	stranger.publishWith("same key", "<a/>", wire.Facts{Key: "k"})
	stranger.publishWith("cancel", alert("2", "Cancel", "1"), wire.Facts{})
	stranger.withdraw(wire.Facts{Target: new(keyed.Publication.Hash())})

	// Nor by saying so without the author's signature.
	victim := wire.Envelope{PublicKey: author.publicKey(), Number: 1, Facts: wire.Facts{Key: "k", OrderUS: 1 << 60, Effect: wire.Erase}}
	for _, a := range subscriber.arrived[:1] {
		forged := wire.Ending{Label: a.Entry.Label(), Expires: 1 << 15, Certain: true, Proof: &victim}
		forged.Label.Effect, forged.Label.OrderUS, forged.Label.ID = wire.Erase, 1<<60, 1
		subscriber.history.OnNotice(&wire.Notice{Endings: []wire.Ending{forged}})
		forged.Label.Effect, forged.Proof = wire.Cancel, nil
		subscriber.history.OnNotice(&wire.Notice{Arcs: ring.Whole(), Endings: []wire.Ending{forged}})
	}
	r.pass(time.Minute)
	subscriber.wantStates("alert, cancel withdrawn, keyed, same key")
	subscriber.wantFound(wire.Search{}, "same key, alert, keyed")
}

func TestAlertsEndAlikeInEveryOrder(t *testing.T) {
	messages := [][2]string{{"a", alert("a", "Alert", "")}, {"b", alert("b", "Alert", "")}, {"update", alert("u", "Update", "a b")}, {"cancel", alert("c", "Cancel", "u b")}}
	var orders [][]int
	for n := range 256 {
		if order := []int{n & 3, n >> 2 & 3, n >> 4 & 3, n >> 6}; len(slices.Compact(slices.Sorted(slices.Values(order)))) == 4 {
			orders = append(orders, order)
		}
	}
	for _, order := range orders {
		t.Run(fmt.Sprint(order), func(t *testing.T) {
			r, peers := newRig(t, 2)
			peers[0].subscribe("//event")
			for _, i := range order {
				peers[1].publishWith(messages[i][0], messages[i][1], wire.Facts{})
			}
			r.pass(10 * time.Second)
			peers[0].wantStates("a replaced, b withdrawn, cancel withdrawn, update withdrawn")
			peers[0].wantFound(wire.Search{}, "")
		})
	}
}

func TestWithdrawnBodyLeavesEveryDiskAndIsNoLoss(t *testing.T) {
	for _, by := range []string{"id", "key"} {
		r, peers := newRig(t, 4)
		present, absent, holder, publisher := peers[0], peers[1], peers[2], peers[3]
		present.subscribe("/a")
		absent.subscribe("/a")
		absent.leave()
		receipt := publisher.publishWith("secret", "<a/>", wire.Facts{Key: "k"})
		holder.leave()
		if r.disksWith(receipt) != 3 {
			t.Fatalf("%d disks have it", r.disksWith(receipt))
		}
		publisher.withdraw(map[string]wire.Facts{"id": {Target: new(receipt.Publication.Hash())}, "key": {Key: "k"}}[by])
		publisher.publishWith("next", "<a/>", wire.Facts{})
		holder.start()
		absent.start()
		if r.pass(time.Minute); r.disksWith(receipt) != 0 {
			t.Errorf("by %s: %d disks still have it", by, r.disksWith(receipt))
		}
		present.wantStates("next, secret withdrawn, withdrawal withdrawn")
		absent.wantStates("next")
		absent.wantFound(wire.Search{All: true}, "next")
	}
}

func TestKeyDoesNotFollowASubscriberThatHasCancelled(t *testing.T) {
	r, peers := newRig(t, 2)
	id := peers[0].subscribe("/a")
	peers[1].publishWith("1", "<a/>", wire.Facts{Key: "k"})
	peers[0].Unsubscribe(id)
	r.pass(time.Second)
	var last Receipt
	for _, name := range []string{"2", "3", "4"} {
		last = peers[1].publishWith(name, "<a/>", wire.Facts{Key: "k"})
	}
	if peers[0].wantInbox("1", "2"); last.Matched != 0 {
		t.Errorf("the last receipt is %+v", last)
	}
}

func TestDocumentIsFoundForAsLongAsItIsKeptAndInForce(t *testing.T) {
	r, peers := newRig(t, 2)
	p := peers[0]
	nothing := p.publishWith("not kept", "<a/>", wire.Facts{KeepMS: -1})
	hour := p.publishWith("an hour", "<a/>", wire.Facts{KeepMS: time.Hour.Milliseconds()})
	p.publishWith("usual", "<a/>", wire.Facts{})
	p.publishWith("a month", "<a/>", wire.Facts{KeepMS: 30 * day.Milliseconds()})
	p.publishWith("expiring", "<a/>", wire.Facts{ExpiresMS: r.now.Add(time.Hour).UnixMilli()})
	peers[1].wantFound(wire.Search{}, "expiring, a month, usual, an hour")
	r.jump(2 * time.Hour)
	r.pass(time.Minute)
	peers[1].wantFound(wire.Search{}, "a month, usual")
	peers[1].wantFound(wire.Search{All: true}, "expiring, a month, usual")
	if r.disksWith(nothing)+r.disksWith(hour) > 0 {
		t.Error("a disk has what is no longer kept")
	}
	r.jump(20 * day)
	r.pass(time.Minute)
	peers[1].wantFound(wire.Search{All: true}, "a month")
}

func TestSearchSaysWhenTheHoldersAreAway(t *testing.T) {
	r, peers := newRig(t, 24)
	var receipts []Receipt
	for _, p := range peers {
		receipts = append(receipts, p.publish("doc", "<a/>"))
	}
	r.pass(time.Minute)
	// All who have one document go at once.
	var stayer *rigPeer
	for _, p := range peers {
		if p.running = !p.keeps(receipts[0]); p.running {
			stayer = p
		}
	}
	r.pass(2 * time.Minute)
	stayer.wantFound(wire.Search{Queries: []wire.Query{{Text: "/b"}}}, "partial")
	for _, p := range peers {
		if !p.running {
			p.start()
		}
	}
	r.pass(2 * time.Minute)
	stayer.wantFound(wire.Search{Queries: []wire.Query{{Text: "/b"}}}, "")
}

func TestNewcomerSearchesEverybodyAtOnce(t *testing.T) {
	for _, size := range []int{12, 40} {
		r, peers := newRig(t, size)
		for _, p := range peers {
			p.publish("doc", "<a/>")
		}
		r.pass(10 * time.Second)
		newcomer := &rigPeer{rig: r, config: Config{Seed: [32]byte{255}, LookAhead: DefaultLookAhead, Guest: true}, disk: map[string][]byte{}}
		r.peers = append(r.peers, newcomer)
		newcomer.boot()
		newcomer.wantFound(wire.Search{}, strings.Join(slices.Repeat([]string{"doc"}, size), ", "))
	}
}

func TestSubscriptionBeginsWithThePastAndJoinsThePresent(t *testing.T) {
	for _, size := range []int{2, 40} {
		r, peers := newRig(t, size)
		subscriber, publisher := peers[0], peers[1]
		subscriber.subscribe("/a[@n = 2]")
		publisher.publish("too old", "<a/>")
		r.jump(2 * time.Hour)
		r.pass(time.Minute)
		want := []string{"2"}
		for n := range 30 {
			want = append(want, fmt.Sprint(n))
			if _, err := publisher.Publish(fmt.Sprint(n), fmt.Appendf(nil, "<a n='%d'/>", n), wire.Facts{}, Recursive); err != nil {
				t.Fatal(err)
			}
			if n == 10 {
				if _, err := subscriber.Subscribe(wire.Query{Text: "/a"}, time.Hour); err != nil {
					t.Fatal(err)
				}
			}
			r.pass(TickInterval)
		}
		r.pass(time.Minute)
		subscriber.wantInbox(want...)
		subscriber.leave()
		subscriber.start()
		r.pass(time.Minute)
		subscriber.wantInbox(want...)
	}
}
