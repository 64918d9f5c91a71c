package core

import (
	"testing"
	"time"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/wire"
)

const DefaultLookAhead = pagelink.DefaultLookAhead

var guest = Config{LookAhead: DefaultLookAhead, Guest: true, NotAlone: true}

func (p *rigPeer) enqueue(name string) {
	p.rig.Helper()
	if _, err := p.Publish(name, []byte("<a/>"), wire.Facts{}, Recursive); err != nil {
		p.rig.Fatal(err)
	}
}

func TestLonePeerWithoutTheServerIsOfflineAndItsPublishesWait(t *testing.T) {
	for _, lastToLeave := range []bool{false, true} {
		r, peers := newRig(t, 2)
		p := peers[0]
		if !lastToLeave {
			peers[1].leave()
		}
		p.HubLost()
		if lastToLeave {
			peers[1].leave()
		}
		p.enqueue("doc")
		r.pass(time.Minute)
		if status := p.Status(); status.State != Offline || len(p.receipts) > 0 {
			t.Fatalf("the status is %+v, and the receipts are %+v", status, p.receipts)
		}
		p.running = false // out of the server's reach
		subscriber := r.add(Config{LookAhead: DefaultLookAhead})
		subscriber.subscribe("/a")
		p.running = true
		p.perform(AskHub{})
		r.pass(mesh.DropAfter)
		subscriber.wantInbox("doc")
	}
}

func TestSilentMemberIsNotTakenForAFirewall(t *testing.T) {
	r, peers := newRig(t, 2)
	peers[1].running, peers[1].listed = false, true
	for range 2 * time.Minute / TickInterval {
		if r.pass(TickInterval); peers[0].Status().Trouble != None {
			t.Fatalf("the status is %+v", peers[0].Status())
		}
	}
	if status := peers[0].Status(); status.State != Connected || !status.Unanswered {
		t.Errorf("the status is %+v", status)
	}
}

func TestMemberThatSaidGoodbyeIsNotTakenForSilent(t *testing.T) {
	r, peers := newRig(t, 2)
	r.pass(time.Minute)
	peers[1].listed = true // for a moment
	peers[1].leave()
	if r.pass(time.Second); peers[0].Status().Unanswered {
		t.Errorf("the status is %+v", peers[0].Status())
	}
}

func TestFirewallIsReportedForAsLongAsItShows(t *testing.T) {
	r, peers := newRig(t, 1)
	r.firewall = true
	newcomer := r.add(Config{LookAhead: DefaultLookAhead})
	r.pass(2 * mesh.OpenWait)
	for range 3 * time.Minute / TickInterval {
		if r.pass(TickInterval); newcomer.Status().Trouble != Unreachable {
			t.Fatalf("behind the firewall the status is %+v", newcomer.Status())
		}
	}
	peers[0].leave()
	if r.pass(20 * time.Second); newcomer.Status().Trouble != None {
		t.Errorf("with nobody else there the status is %+v", newcomer.Status())
	}
}

func TestGuestsDoNotTakeEachOtherForMembers(t *testing.T) {
	r, _ := newRig(t, 0)
	for range 24 { // more than a leaf set, so some hear of the member only from other guests
		r.add(guest).enqueue("doc")
		r.pass(time.Second)
	}
	guests := r.peers
	r.pass(time.Minute)
	for _, p := range guests {
		if status := p.Status(); status.Met || status.Neighbours == 0 || len(p.receipts) > 0 {
			t.Fatalf("among guests the status is %+v, and the receipts are %+v", status, p.receipts)
		}
	}
	member := r.add(Config{LookAhead: DefaultLookAhead})
	r.pass(mesh.DropAfter)
	for _, p := range guests {
		if !p.Status().Met || len(p.receipts) != 1 {
			t.Fatalf("with a member the status is %+v, and the receipts are %+v", p.Status(), p.receipts)
		}
	}
	if member.Status().Met {
		t.Error("the member takes the guests' word for its own presence")
	}
}

func TestHavingMetAMemberIsRemembered(t *testing.T) {
	r, peers := newRig(t, 1)
	p := r.add(guest)
	r.pass(time.Second)
	peers[0].leave()
	p.leave()
	if p.start(); !p.Status().Met {
		t.Error("it has forgotten")
	}
}

func TestPublishThatMustNotBeAloneWaitsWhenTheOthersLeave(t *testing.T) {
	r, peers := newRig(t, 1)
	peers[0].subscribe("/a")
	p := r.add(guest)
	r.pass(time.Second)
	p.enqueue("doc")
	peers[0].leave()
	if r.pass(time.Minute); len(p.receipts) > 0 {
		t.Fatalf("the receipts are %+v", p.receipts)
	}
	peers[0].start()
	r.pass(mesh.DropAfter)
	if peers[0].wantInbox("doc"); len(p.receipts) != 1 || p.receipts[0].Alone {
		t.Errorf("the receipts are %+v", p.receipts)
	}
}
