package core

import (
	"crypto/ed25519"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// How long the layers take over things, as docs/protocol.md gives it.
const (
	handOnDelay = 5 * time.Second
	gapWait     = 30 * time.Second
	day         = 24 * time.Hour
)

// A rig is a few cores on perfect links, for tests that set a scene by hand or
// forge messages. Faults at random, and large rings, are for package sim.
type rig struct {
	testing.TB
	now          time.Time
	peers        []*rigPeer
	pending      []func()
	descriptions uint32
	sent         int // bytes, on all links
	// Links are opened only through the server while this is set; other attempts hang.
	onlyIntroductions bool
	// No link opens while this is set, although offers are answered.
	firewall bool
}

type rigPeer struct {
	*Core
	rig     *rig
	config  Config
	runner  *job.Runner
	disk    map[string][]byte
	diskErr error
	ends    map[LinkID]rigEnd
	running bool
	listed  bool      // by the server, although it does not run
	stalled []job.Job // kept back while it is not nil
	// spoil, if set, gives the result of a job in place of the runner's.
	spoil    func(job.Result) job.Result
	overhear func(wire.Message) // if set, sees what the peer sends

	arrived   []Arrived
	receipts  []Receipt
	refusals  []Refused
	surveys   []Surveyed
	pages     []Hits
	answers   []Answered
	rung      []Rung
	confirmed int
}

type rigEnd struct {
	peer *rigPeer
	link LinkID
}

func newRig(tb testing.TB, peers int) (*rig, []*rigPeer) {
	tb.Helper()
	r := &rig{TB: tb, now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)}
	for range peers {
		r.add(Config{LookAhead: DefaultLookAhead})
		r.pass(time.Second)
	}
	r.pass(handOnDelay)
	return r, r.peers
}

func (r *rig) add(config Config) *rigPeer {
	config.Seed[0] = byte(len(r.peers))
	p := &rigPeer{rig: r, config: config, disk: map[string][]byte{}}
	r.peers = append(r.peers, p)
	p.start()
	return p
}

func (p *rigPeer) start() {
	p.boot()
	p.rig.settle()
}

func (p *rigPeer) boot() {
	var stored []Entry
	for _, key := range slices.Sorted(maps.Keys(p.disk)) {
		if strings.HasPrefix(key, StatePrefix) {
			stored = append(stored, Entry{Key: key, Value: p.disk[key]})
		}
	}
	var err error
	if p.Core, err = New(p.config, stored, p.rig.now); err != nil {
		p.rig.Fatal(err)
	}
	p.runner, p.ends, p.running = job.NewRunner(), map[LinkID]rigEnd{}, true
	p.perform(AskHub{})
}

func (p *rigPeer) leave() {
	p.Leave()
	p.rig.settle()
	p.running = false
}

// later queues an input, which is lost if the peer has stopped or restarted by then.
func (p *rigPeer) later(input func()) {
	core := p.Core
	p.rig.pending = append(p.rig.pending, func() {
		if p.running && p.Core == core {
			input()
		}
	})
}

// settle runs everything that takes no time.
func (r *rig) settle() {
	for {
		for _, p := range r.peers {
			if p.running {
				for _, output := range p.Drain() {
					p.perform(output)
				}
			}
		}
		inputs := r.pending
		if r.pending = nil; len(inputs) == 0 {
			return
		}
		for _, input := range inputs {
			input()
		}
	}
}

func (r *rig) pass(d time.Duration) {
	for ; d > 0; d -= TickInterval {
		r.jump(TickInterval)
	}
}

// jump moves the clock at once, as when a machine wakes.
func (r *rig) jump(d time.Duration) {
	r.settle()
	r.now = r.now.Add(d)
	for _, p := range r.peers {
		p.Advance(r.now)
	}
	r.settle()
}

func (r *rig) find(id ring.ID) *rigPeer {
	if i := slices.IndexFunc(r.peers, func(p *rigPeer) bool { return p.ID() == id }); i >= 0 {
		return r.peers[i]
	}
	return nil
}

// A description is the id of the peer that made it, its link, and a number that makes it unique.
func (p *rigPeer) describe(link LinkID, to ring.ID) {
	if known := p.mesh.Find(to); p.rig.onlyIntroductions && known.Opening != nil && !known.Opening.ViaHub {
		return
	}
	id := p.ID()
	p.rig.descriptions++
	description := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(id[:], uint32(link)), p.rig.descriptions)
	p.later(func() { p.Described(link, description) })
}

func (p *rigPeer) connect(o Complete) {
	if len(o.Answer) != len(ring.ID{})+8 {
		return
	}
	other, link := p.rig.find(ring.ID(o.Answer)), LinkID(binary.BigEndian.Uint32(o.Answer[len(ring.ID{}):]))
	if other != nil && !p.rig.firewall {
		p.ends[o.Link], other.ends[link] = rigEnd{other, link}, rigEnd{p, o.Link}
		p.later(func() { p.LinkOpened(o.Link) })
		other.later(func() { other.LinkOpened(link) })
	}
}

func (p *rigPeer) write(entries []Entry) {
	for _, entry := range entries {
		if p.diskErr != nil {
			break
		} else if p.disk[entry.Key] = entry.Value; entry.Value == nil {
			delete(p.disk, entry.Key)
		}
	}
	err := p.diskErr
	p.later(func() { p.Written(err) })
}

func (p *rigPeer) perform(output Output) {
	switch o := output.(type) {
	case AskHub:
		var members []ring.ID
		for _, other := range p.rig.peers {
			if other.running || other.listed {
				members = append(members, other.ID())
			}
		}
		p.later(func() {
			p.Synchronise(p.rig.now, p.rig.now)
			p.Introduced(members)
		})
	case Signal:
		if other := p.rig.find(o.To); other != nil {
			other.later(func() { other.Signalled(p.ID(), o.Frame) })
		}
	case Dial:
		p.describe(o.Link, o.Peer)
	case Accept:
		p.describe(o.Link, o.Peer)
	case Complete:
		p.connect(o)
	case Send:
		p.rig.sent += len(o.Frame)
		if p.overhear != nil {
			messages, _ := wire.Decode(o.Frame)
			for _, m := range messages {
				p.overhear(m)
			}
		}
		if end, open := p.ends[o.Link]; open {
			end.peer.later(func() { end.peer.Received(end.link, o.Frame) })
		}
	case Hangup:
		if end, open := p.ends[o.Link]; open {
			end.peer.later(func() { end.peer.LinkClosed(end.link) })
		}
	case Write:
		p.write(o.Entries)
	case Read:
		values := make([][]byte, len(o.Keys))
		for i, key := range o.Keys {
			values[i] = p.disk[key]
		}
		p.later(func() { p.Loaded(o.ID, values) })
	case Run:
		if p.stalled != nil {
			p.stalled = append(p.stalled, o.Job)
		} else {
			result := p.runner.Run(o.Job)
			if p.spoil != nil {
				result = p.spoil(result)
			}
			p.later(func() { p.Finished(result) })
		}
	case Arrived:
		p.arrived = append(p.arrived, o)
	case Receipt:
		p.receipts = append(p.receipts, o)
	case Refused:
		p.refusals = append(p.refusals, o)
	case Surveyed:
		p.surveys = append(p.surveys, o)
	case Hits:
		p.pages = append(p.pages, o)
	case Answered:
		p.answers = append(p.answers, o)
	case Rung:
		p.rung = append(p.rung, o)
	case Confirmed:
		p.confirmed++
	}
}

func (p *rigPeer) subscribe(text string) SubscriptionID {
	p.rig.Helper()
	id, err := p.Subscribe(wire.Query{Text: text}, 0)
	p.rig.settle()
	if s, _ := p.Subscription(id); err != nil || !s.Confirmed {
		p.rig.Fatalf("%s is not confirmed: %v", text, err)
	}
	return id
}

func (p *rigPeer) subscribeMany(count int) {
	for i := range count {
		if _, err := p.Subscribe(wire.Query{Text: fmt.Sprintf("/alert/area%d", i)}, 0); err != nil {
			p.rig.Fatal(err)
		}
	}
	p.rig.pass(time.Second)
}

func (p *rigPeer) publish(name, document string) Receipt {
	p.rig.Helper()
	before := len(p.receipts)
	_, err := p.Publish(name, []byte(document), wire.Facts{}, Recursive)
	if p.rig.settle(); err != nil || len(p.receipts) != before+1 {
		p.rig.Fatalf("%s has no receipt: %v", name, err)
	}
	return p.receipts[before]
}

// inject has a frame arrive from a linked peer, whatever that peer would say.
func (p *rigPeer) inject(from *rigPeer, frame []byte) {
	var newest LinkID
	for link, end := range p.ends {
		if end.peer == from {
			newest = max(newest, link)
		}
	}
	p.Received(newest, frame)
	p.rig.settle()
}

// wantInbox checks the names of the documents that have arrived, with "gap" for a gap.
func (p *rigPeer) wantInbox(want ...string) {
	p.rig.Helper()
	var got []string
	for _, a := range p.arrived {
		if got = append(got, a.Entry.Name); a.Entry.Gap != nil {
			got[len(got)-1] = "gap"
		}
	}
	if !slices.Equal(got, want) {
		p.rig.Fatalf("the inbox has %q, want %q", got, want)
	}
}

// stores reports whether the core has a stored key with some prefix.
func (p *rigPeer) stores(prefix string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.disk)), func(key string) bool { return strings.HasPrefix(key, StatePrefix+prefix) })
}

func (p *rigPeer) publicKey() [32]byte {
	return [32]byte(ed25519.NewKeyFromSeed(p.config.Seed[:])[ed25519.SeedSize:])
}
