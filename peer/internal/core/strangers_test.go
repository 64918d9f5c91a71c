package core

import (
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

func (p *rigPeer) seal(name string) wire.Envelope {
	return p.runner.Run(job.Job{
		Kind: job.Prepare, Seed: p.config.Seed, Network: p.config.Network, Document: []byte("<a/>"),
		Envelope: wire.Envelope{PublicKey: p.publicKey(), Number: p.turn.NewNumber(), Name: name},
	}).Envelope
}

func delivery(envelope wire.Envelope, to *rigPeer, sequence uint64) []byte {
	return wire.Append(nil, &wire.Routed{Hops: 1, Body: &wire.Delivery{
		Envelope: envelope, Recipients: []wire.Recipient{{Subscriber: to.ID(), Sequence: sequence, Settled: true}},
	}})
}

func TestAlteredPublicationsAreRefused(t *testing.T) {
	r, peers := newRig(t, 3)
	publisher, forger, subscriber := peers[0], peers[1], peers[2]
	subscriber.subscribe("/a")
	genuine := publisher.seal("genuine")
	for _, alter := range []func(*wire.Envelope){
		func(e *wire.Envelope) { e.Body = job.Pack([]byte("<a>forged</a>")) },
		func(e *wire.Envelope) { e.Name = "renamed" },
		func(e *wire.Envelope) { e.Number++ },
		func(e *wire.Envelope) { e.PublishedMS++ },
		func(e *wire.Envelope) { e.PublicKey = forger.publicKey() },
		func(e *wire.Envelope) { *e = forger.seal("claimed"); e.PublicKey = publisher.publicKey() },
		func(e *wire.Envelope) { publisher.config.Network[0]++; *e = publisher.seal("other network") },
	} {
		altered := genuine
		alter(&altered)
		for _, via := range []*rigPeer{forger, publisher} {
			// What comes on a publisher's own link is its own word, whatever the signature.
			if altered.PublicKey != via.publicKey() {
				subscriber.inject(via, delivery(altered, subscriber, 1))
			}
		}
	}
	r.pass(2 * gapWait)
	subscriber.wantInbox()
	subscriber.inject(forger, delivery(genuine, subscriber, 1))
	subscriber.wantInbox("genuine")
}

func TestReplayedPublicationsAreRefused(t *testing.T) {
	r, peers := newRig(t, 3)
	publisher, replayer, subscriber := peers[0], peers[1], peers[2]
	subscriber.subscribe("/a")
	envelope := publisher.seal("once")
	for _, sequence := range []uint64{1, 1, 2, 9} {
		subscriber.inject(replayer, delivery(envelope, subscriber, sequence))
		subscriber.leave()
		subscriber.start()
		r.pass(2 * gapWait)
	}
	subscriber.wantInbox("once")
}

func TestPeerThatSendsNonsenseIsDroppedAndTheRestCarryOn(t *testing.T) {
	r, peers := newRig(t, 3)
	bad, subscriber := peers[0], peers[2]
	subscriber.subscribe("/a")
	for _, p := range peers[1:] {
		p.inject(bad, []byte{wire.Version, 0xff})
	}
	r.pass(time.Minute)
	if status := subscriber.Status(); status.Links != 1 || status.Neighbours != 1 {
		t.Errorf("the status is %+v", status)
	}
	peers[1].publish("doc", "<a/>")
	subscriber.wantInbox("doc")
}

func TestOtherLookAheadIsToldAndDoesNotJoin(t *testing.T) {
	r, peers := newRig(t, 2)
	stranger := r.add(Config{LookAhead: 5})
	r.pass(time.Minute)
	status := stranger.Status()
	if status.State != Offline || status.Trouble != OtherLookAhead || !strings.Contains(status.Detail, "is 2, and this peer's is 5") {
		t.Errorf("the stranger's status is %+v", status)
	}
	if status := peers[0].Status(); status.Neighbours != 1 || status.Trouble != None {
		t.Errorf("a member's status is %+v", status)
	}
}

func TestOtherVersionIsToldAndDoesNotJoin(t *testing.T) {
	c, err := New(Config{}, nil, time.Unix(0, 0))
	if err != nil {
		t.Fatal(err)
	}
	member := ring.ID{1}
	c.Signalled(member, []byte{wire.Version + 1, 1, 0xff}) // its offer
	if reply, ok := c.Drain()[0].(Signal); !ok || reply.Frame[0] != wire.Version || reply.Frame[1] != 0 {
		t.Errorf("the reply is %+v, want a Decline", reply)
	}
	c.Introduced([]ring.ID{member})
	c.Signalled(member, []byte{wire.Version + 1, 0, 0xff}) // its Decline
	if status := c.Status(); status.State != Offline || status.Trouble != NewerVersion {
		t.Errorf("the status is %+v", status)
	}
}

// FuzzReceived checks that nothing that a linked peer sends makes the core panic or hang.
func FuzzReceived(f *testing.F) {
	_, peers := newRig(f, 3)
	from, to, other := peers[0].ID(), peers[1].ID(), peers[2].ID()
	record := wire.Record{Key: to, Kind: wire.MailRecord, Expires: 1 << 20, Value: wire.Marshal(&wire.Mail{})}
	announce := wire.Announce{Serial: 1 << 62, Session: 1, Claim: ring.Whole(), Vouched: ring.Whole(), Leaves: []ring.ID{to, {9}}}
	for _, body := range []wire.Routable{
		&wire.Seek{Seeker: to, Key: to}, &wire.Seek{Seeker: from, Key: to, Trail: []ring.ID{to}}, &wire.Probe{From: to, To: to},
		&wire.Put{Origin: to, Writes: []wire.Write{{Record: record}}}, &wire.PutAck{To: to, Tickets: []uint64{1}},
		&wire.Check{From: from, Summary: wire.Summary{Stretch: wire.StretchOf(ring.Whole()[0])}}, &wire.Checked{To: to, Same: true},
		&wire.Step{States: []string{"", "a", "//"}, Outline: []byte{0, 1, 2, 3, 4}}, &wire.Decide{Arcs: ring.Whole(), Body: []byte{1}},
		&wire.Stepped{Publication: PublicationID{Publisher: to}, Visits: []wire.Visit{{Next: []string{"/a"}}}},
		&wire.Delivery{Envelope: peers[0].seal("doc"), Recipients: []wire.Recipient{{Subscriber: to}, {Sequence: 1}}},
		&wire.DeliveryAck{Publisher: to, Numbers: []uint64{1}, Outcome: wire.Absent, About: &to}, &wire.Enrol{To: to}, &wire.Enrolled{To: to},
		&wire.Copy{To: to, Records: []wire.Record{{Expires: 1 << 20, Proof: &wire.Proof{Seal: new(wire.Seal)}}}},
		&wire.Keep{Key: to, Documents: []wire.Kept{{Expires: 1 << 20}}}, &wire.Keep{Key: to, Copy: true}, &wire.KeepAck{To: to},
		&wire.Question{To: to, Browse: &wire.Browse{Arcs: ring.Whole(), Room: -1}}, &wire.Reply{To: to}, &wire.Question{To: to},
		&wire.Question{To: to, Sift: &wire.Sift{Tags: []wire.Tag{1}, Queries: []wire.Query{{}}}}, &wire.Question{To: to, Count: new(wire.Count)},
		&wire.Question{To: to, Search: &wire.Search{Queries: []wire.Query{{}}}}, &wire.Question{To: to, Trace: new(wire.Trace)},
		&wire.Notice{Arcs: ring.Whole(), Endings: []wire.Ending{{Label: wire.Label{Keys: []wire.Handle{1}, Effect: wire.Replace}, Certain: true}}},
		&wire.Fetch{Key: to, Tags: []wire.Tag{1}}, &wire.Fetched{To: to}, &wire.Question{To: to, Roll: new(wire.Roll)},
	} {
		f.Add(wire.Append(nil, &wire.Routed{Hops: 1, Body: body}))
	}
	for _, m := range []wire.Message{
		&announce, &wire.Announce{Serial: 1 << 62}, &wire.Beat{}, &wire.Goodbye{Serial: 1 << 62}, &wire.Release{}, &wire.Ping{}, &wire.Trailer{Back: true},
		&wire.Offer{LookAhead: 2}, &wire.Answer{}, &wire.Decline{}, &wire.HopAck{Serials: []uint32{1}},
		&wire.Found{Peers: []ring.ID{to, {1}}}, &wire.Found{Leaves: true, Peers: []ring.ID{to, {1}}},
		&wire.Compare{Announce: announce, Summaries: []wire.Summary{{Count: 1, Digests: make([]byte, 8)}}}, &wire.Compared{Announce: announce, Skipped: 9},
		&wire.Copy{From: to, Records: []wire.Record{record}}, &wire.Swept{},
		&wire.Sweep{Origin: ring.ID{7}, Span: ring.Whole(), Recalled: ring.Whole(), KeeperTerm: 1},
		&wire.Relay{From: ring.ID{7}, To: to, Frame: wire.Append(nil, &announce)},
		&wire.Relay{From: to, To: other, Ahead: []ring.ID{to, from}},
	} {
		f.Add(wire.Append(nil, m))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		r, peers := newRig(t, 3)
		peers[1].subscribe("/a")
		peers[1].inject(peers[0], frame)
		r.pass(mesh.DropAfter + time.Second)
		if status := peers[1].Status(); status.State != Connected {
			t.Errorf("the status is %+v", status)
		}
	})
}
