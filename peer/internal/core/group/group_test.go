package group

import (
	"slices"
	"testing"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

// A fakeMesh has a link between any two devices that a test connects. A link's id is its other end's number.
type fakeMesh struct {
	*testing.T
	devices []*device
	frames  []frame
}

type frame struct {
	from, to *device
	message  wire.Message
	data     []byte
}

type device struct {
	*Group
	mesh   *fakeMesh
	d      *turntest.Driver
	number mesh.LinkID
	config Config
	links  map[mesh.LinkID]*mesh.Link
	told   []string // the names in the rosters that it was sent
}

func (d *device) Open(id mesh.LinkID) *mesh.Link { return d.links[id] }
func (d *device) Ping(*mesh.Link)                {}
func (d *device) key() [32]byte                  { return [32]byte{byte(d.number)} }

func (d *device) otherEnd(l *mesh.Link) *device {
	return d.mesh.devices[slices.IndexFunc(d.mesh.devices, func(other *device) bool { return other.d.ID() == l.Peer.ID })]
}

func (d *device) SendOn(l *mesh.Link, m wire.Message) {
	d.mesh.frames = append(d.mesh.frames, frame{d, d.otherEnd(l), m, wire.Append(nil, m)})
}

func (d *device) Expel(l *mesh.Link) {
	delete(d.links, d.otherEnd(l).number)
	l.Peer.Link = nil
}

func found(t *testing.T) *device {
	seed := [32]byte{'O'}
	members, err := roster.Found(seed, "Olga")
	if err != nil {
		t.Fatal(err)
	}
	return (&fakeMesh{T: t}).add(Config{Owner: roster.PublicKey(seed), Pass: wire.Pass{Seed: seed, Chain: members.Grants()}})
}

func (m *fakeMesh) add(config Config) *device {
	d := &device{mesh: m, number: mesh.LinkID(len(m.devices)), config: config}
	key := d.key()
	d.d, m.devices = turntest.New(m.T, ring.Hash(key[:])), append(m.devices, d)
	d.start()
	return d
}

func (d *device) start() {
	d.d.Crash()
	d.links = map[mesh.LinkID]*mesh.Link{}
	var err error
	if d.Group, err = New(d.d.Turn, d, d.config, d.key(), d.d.Stored()); err != nil {
		d.mesh.Fatal(err)
	}
}

func (d *device) change(change roster.Change) {
	if err := d.Change(change); err != nil {
		d.mesh.Fatal(err)
	}
}

func (d *device) invite(name string) *device {
	seed := [32]byte{name[0]}
	d.change(roster.Change{Name: name, Role: wire.Reader, Key: new(roster.PublicKey(seed))})
	return d.mesh.add(Config{Owner: d.config.Owner, Pass: wire.Pass{Seed: seed, Chain: d.Chain(d.ByName(name))}})
}

func (d *device) open(to *device) {
	l := &mesh.Link{Peer: &mesh.Contact{ID: to.d.ID()}, Since: d.d.Now()}
	l.Peer.Link, d.links[to.number] = l, l
	d.Opened(to.number)
}

func (d *device) connect(other *device) {
	d.open(other)
	other.open(d)
	d.mesh.settle()
}

func (d *device) admits(other *device) bool { return d.Admits(other.number, nil) }

func (m *fakeMesh) settle() {
	for more := true; more; {
		for _, d := range m.devices {
			d.d.Work()
		}
		frames := m.frames
		m.frames, more = nil, len(frames) > 0
		for _, f := range frames {
			f.deliver()
		}
	}
}

func (f frame) deliver() {
	if sent, ok := f.message.(*wire.Roster); ok {
		for _, grant := range sent.Grants {
			f.to.told = append(f.to.told, grant.Name)
		}
	}
	if f.to.Admits(f.from.number, f.data) {
		f.to.Receive(f.to.links[f.from.number].Peer, f.message)
	}
}

func TestALinkCountsOnlyOnceBothEndsHaveSharedTheirGrants(t *testing.T) {
	owner := found(t)
	ann, _ := owner.invite("Ann"), owner.invite("Bob")
	owner.open(ann)
	ann.open(owner)
	hellos := owner.mesh.frames
	owner.mesh.frames = nil
	for _, f := range hellos {
		f.deliver()
	}
	if owner.admits(ann) || ann.admits(owner) {
		t.Fatal("a greeting was enough")
	}
	if owner.mesh.settle(); !owner.admits(ann) || !ann.admits(owner) || ann.ByName("Bob") == nil {
		t.Errorf("the link is not open, or Ann knows only of %v", ann.Members())
	}
}

func TestARemovedPersonIsToldSoAndNothingElse(t *testing.T) {
	owner := found(t)
	ann, bob := owner.invite("Ann"), owner.invite("Bob")
	owner.change(roster.Change{Name: "Ann"})
	owner.invite("Cy")
	owner.connect(bob)
	bob.start() // it must know from its disk
	ann.connect(bob)
	if bob.admits(ann) || ann.Me() != nil || slices.Contains(ann.told, "Cy") {
		t.Errorf("Ann is %v, and was told of %v", ann.Me(), ann.told)
	}
}

func TestARemovalEndsOpenLinksAsItSpreads(t *testing.T) {
	owner := found(t)
	ann, bob := owner.invite("Ann"), owner.invite("Bob")
	owner.connect(bob)
	bob.connect(ann)
	if !bob.admits(ann) {
		t.Fatal("a member was refused")
	}
	if owner.change(roster.Change{Name: "Ann"}); owner.Saved() || owner.Shared() {
		t.Error("the removal counts as stored before any disk has it")
	}
	if owner.mesh.settle(); bob.admits(ann) || ann.Me() != nil || !owner.Saved() || !owner.Shared() {
		t.Errorf("Ann is %v; the removal is saved: %v, and shared: %v", ann.Me(), owner.Saved(), owner.Shared())
	}
}

func TestAGrantThatIsLostOnALinkComesLater(t *testing.T) {
	owner := found(t)
	ann := owner.invite("Ann")
	owner.connect(ann)
	owner.invite("Bob")
	owner.d.Work()
	owner.mesh.frames = nil
	ann.d.Pass(compareInterval + turn.TickInterval)
	ann.Tick()
	if owner.mesh.settle(); ann.ByName("Bob") == nil {
		t.Error("Ann has not heard of Bob")
	}
}

func TestStrangersAreExpelled(t *testing.T) {
	owner := found(t)
	ann, silent, echo := owner.invite("Ann"), owner.invite("Sid"), owner.invite("Eve")
	owner.open(silent)
	owner.open(echo)
	ann.open(owner)
	annsHello := owner.mesh.frames[2].data
	if owner.Admits(echo.number, annsHello); owner.links[echo.number] != nil {
		t.Error("another device's greeting was taken")
	}
	owner.d.Pass(mesh.DropAfter + turn.TickInterval)
	if owner.Tick(); owner.links[silent.number] != nil {
		t.Error("a link that says nothing is kept")
	}
}
