package core

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// plant sends records to every peer, both as a write and as a copy.
func (p *rigPeer) plant(records ...wire.Record) {
	for _, other := range p.rig.peers {
		p.overlay.Route(&wire.Copy{From: p.ID(), To: other.ID(), Records: records})
	}
	for _, record := range records {
		p.overlay.Route(&wire.Put{Origin: p.ID(), Writes: []wire.Write{{Record: record}}})
	}
	p.rig.settle()
}

// forgeries are a record with no proof, with the forger's, and with that of the record whose place it takes.
func (p *rigPeer) forgeries(record, victim wire.Record) []wire.Record {
	record.Key, record.ID, record.Expires = victim.Key, victim.ID, victim.Expires+9
	own, stolen := record, record
	if own.Proof, stolen.Proof = new(wire.Proof), victim.Proof; victim.Proof != nil {
		own.Proof.Number = victim.Proof.Number
	}
	p.sealer.Prove([]*wire.Record{&own})
	return []wire.Record{record, own, stolen}
}

func TestNobodyCancelsOrReplacesForAnother(t *testing.T) {
	r, peers := newRig(t, 3)
	victim, forger, publisher := peers[0], peers[1], peers[2]
	id := victim.subscribe("/a")
	subscription := forger.replica.At(wire.StateKey("/a"))[0].Record
	other := wire.Record{Kind: wire.SubscriptionRecord, Value: wire.Marshal(&wire.Subscription{Subscriber: victim.ID(), Query: wire.Query{Text: "/b"}})}
	// A new holder gets the forgeries before it has compared.
	forgeries := slices.Concat(forger.forgeries(wire.Record{Kind: wire.Tombstone}, subscription), forger.forgeries(other, subscription))
	newcomer := r.add(Config{LookAhead: DefaultLookAhead})
	newcomer.replica.Discard(newcomer.replica.At(subscription.Key)[0])
	forger.plant(forgeries...)
	newcomer.leave()
	newcomer.start()
	victim.leave()
	r.pass(time.Minute)
	for _, p := range []*rigPeer{publisher, newcomer} {
		if receipt := p.publish("doc", "<a/>"); receipt.Stored != 1 {
			t.Fatalf("the receipt is %+v", receipt)
		}
	}

	mail := forger.replica.At(victim.ID())[0].Record
	forger.plant(forger.forgeries(wire.Record{Kind: wire.Tombstone}, mail)...)
	if held := publisher.replica.Get(mail.Key, mail.ID); held.Pointer == nil {
		t.Error("another's mail was deleted")
	}
	victim.start()
	r.pass(time.Minute)
	victim.Unsubscribe(id)
	r.pass(time.Minute)
	for _, own := range []wire.Record{mail, subscription} {
		if held := publisher.replica.Get(own.Key, own.ID); held.Kind != wire.Tombstone {
			t.Errorf("its owner could not delete a record of kind %d", own.Kind)
		}
	}
}

func TestNobodyAcknowledgesOrLeavesForAnother(t *testing.T) {
	r, peers := newRig(t, 2)
	forger, publisher, victim := peers[0], peers[1], r.add(Config{LookAhead: DefaultLookAhead, Passing: true})
	victim.subscribe("/a")
	r.pass(time.Minute)
	gone := &wire.Whereabouts{Subscriber: victim.ID(), Presence: wire.Gone}
	for _, seal := range []*wire.Seal{nil, forger.sealer.Seal(gone), {Device: victim.publicKey()}} {
		forger.overlay.Route(&wire.Whereabouts{To: publisher.ID(), Subscriber: victim.ID(), Presence: wire.Gone, Farewell: seal})
	}
	r.settle()

	victim.stalled = []job.Job{}
	id, _ := publisher.Publish("doc", []byte("<a/>"), wire.Facts{}, Recursive)
	r.settle()
	ack := wire.DeliveryAck{Publisher: id.Publisher, Numbers: []uint64{id.Number}, Outcome: wire.Delivered}
	renamed := forger.sealer.Seal(&ack)
	renamed.Device = victim.publicKey()
	for _, seal := range []*wire.Seal{nil, forger.sealer.Seal(&ack), renamed} {
		forged := ack
		if forged.Seal = seal; seal == nil {
			forged.About = new(victim.ID())
		}
		forger.overlay.Route(&forged)
	}
	if r.pass(time.Second); len(publisher.receipts) > 0 {
		t.Errorf("the receipt is %+v", publisher.receipts)
	}
}

func TestOneMembersFloodLeavesRoomForTheOthers(t *testing.T) {
	r, owner := newGroup(t)
	link := owner.invite("Eve", wire.Reader)
	holder := r.add(Config{LookAhead: DefaultLookAhead, Group: owner.config.Group, RecordQuota: 20_000})
	r.pass(handOnDelay)
	for device := range 2 {
		flooder := r.open(link)
		var records []wire.Record
		for i := range 1000 {
			state := fmt.Sprint("/flood", device, i)
			records = append(records, wire.Record{Key: holder.ID(), ID: wire.StateKey(state), Expires: 1 << 20, Value: []byte(state), Proof: new(wire.Proof)})
			// Under a key of no member, and under none.
			records = append(records, wire.Record{Key: holder.ID(), ID: ring.Hash([]byte(state + "?")), Expires: 1 << 20, Value: []byte(state)})
		}
		for i := range records {
			flooder.sealer.Prove([]*wire.Record{&records[i]})
		}
		flooder.plant(records...)
		flooder.leave()
	}
	if bytes := holder.Status().RecordBytes; bytes > 2*2*21_000 {
		t.Errorf("it holds %d bytes", bytes)
	}
	r.pass(time.Minute)
	holder.subscribe("/a")
	owner.publish("doc", "<a/>")
	holder.wantInbox("doc")
}
