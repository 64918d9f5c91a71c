package core

import (
	"errors"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/group"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

// newGroup returns a rig whose first peer is the owner's.
func newGroup(t *testing.T) (*rig, *rigPeer) {
	r, _ := newRig(t, 0)
	seed := [32]byte{'O'}
	members, err := roster.Found(seed, "Olga")
	if err != nil {
		t.Fatal(err)
	}
	return r, r.open(&group.Config{Owner: roster.PublicKey(seed), Pass: wire.Pass{Seed: seed, Chain: members.Grants()}})
}

func (r *rig) open(link *group.Config) *rigPeer {
	p := r.add(Config{LookAhead: DefaultLookAhead, Group: link})
	r.pass(handOnDelay)
	return p
}

func (p *rigPeer) change(change roster.Change) {
	p.rig.Helper()
	if err := p.group.Change(change); err != nil {
		p.rig.Fatal(err)
	}
	p.rig.settle()
}

func (p *rigPeer) invite(name string, role wire.Role) *group.Config {
	seed := [32]byte{name[0], byte(len(p.rig.peers))}
	p.change(roster.Change{Name: name, Role: role, Key: new(roster.PublicKey(seed))})
	return &group.Config{Owner: p.config.Group.Owner, Pass: wire.Pass{Seed: seed, Chain: p.group.Chain(p.group.ByName(name))}}
}

// publishAs goes round the peer's own checks.
func (p *rigPeer) publishAs(person *roster.Member, name string, facts wire.Facts) {
	p.turn.Register(func(*wire.Envelope, bool) bool { return true })
	if facts.Author = p.author; person != nil {
		facts.Person = new(person.Person())
	}
	if _, err := p.post.Publish(name, []byte("<a/>"), facts, Recursive); err != nil {
		p.rig.Fatal(err)
	}
}

func TestReceiversEnforceRoles(t *testing.T) {
	r, owner := newGroup(t)
	publisher, reader, absent := r.open(owner.invite("Pat", wire.Publisher)), r.open(owner.invite("Rae", wire.Reader)), r.open(owner.invite("Abe", wire.Reader))
	owner.subscribe("/a")
	absent.subscribe("/a[meta('author') != 'Nobody']")
	absent.leave()
	publisher.publishWith("good", "<a/>", wire.Facts{Key: "k"})
	if _, err := reader.Publish("refused", []byte("<a/>"), wire.Facts{}, Recursive); !errors.Is(err, roster.ErrNotAllowed) {
		t.Errorf("a reader's own peer says %v", err)
	}
	reader.publishAs(reader.group.Me(), "by a reader", wire.Facts{})
	reader.publishAs(publisher.group.Me(), "as another", wire.Facts{Key: "k"})
	reader.publishAs(nil, "by nobody", wire.Facts{})
	reader.publishAs(reader.group.Me(), "as a profile", wire.Facts{Key: wire.ProfileKey})
	publisher.publishAs(owner.group.Me(), "as the owner", wire.Facts{})
	r.pass(3 * time.Minute)
	absent.start()
	r.pass(3 * time.Minute)
	for _, p := range []*rigPeer{owner, absent} {
		var names []string
		for _, a := range p.arrived {
			if a.Entry.Gap == nil {
				names = append(names, a.Entry.Name+" by "+a.Entry.AuthorName)
			}
		}
		if len(names) != 1 || names[0] != "good by Pat" {
			t.Errorf("%q arrived", names)
		}
		p.wantFound(wire.Search{Queries: []wire.Query{{Text: "/a"}}}, "good")
	}
}

func TestRemovedPersonGetsNothingMoreAndIsToldSo(t *testing.T) {
	r, owner := newGroup(t)
	link := owner.invite("Eve", wire.Publisher)
	present, away, stale := r.open(link), r.open(link), r.open(owner.invite("Sam", wire.Reader))
	for _, p := range []*rigPeer{present, away, stale} {
		p.subscribe("/a")
	}
	present.publish("before", "<a/>")
	away.leave()
	stale.leave()
	owner.change(roster.Change{Name: "Eve"})
	owner.publishWith("after", "<a/>", wire.Facts{})

	// A device that does not believe it, and a member that has not heard, meet first.
	owner.leave()
	stale.start()
	stubborn := r.open(link)
	stubborn.subscribe("/a")
	owner.start()
	away.start()
	for range 3 {
		r.pass(time.Minute)
		if !stubborn.Removed() {
			t.Fatal("it has not been told")
		}
		stubborn.leave()
		delete(stubborn.disk, StatePrefix+"roster")
		stubborn.start()
	}
	owner.publishWith("later", "<a/>", wire.Facts{})
	r.pass(time.Minute)
	stale.wantInbox("before", "after", "later")
	stubborn.wantInbox()
	for _, p := range []*rigPeer{present, away} {
		p.wantInbox("before")
		if _, err := p.Publish("doc", []byte("<a/>"), wire.Facts{}, Recursive); !errors.Is(err, ErrRemoved) || p.Status().Links > 0 {
			t.Errorf("it has %d links, and publishing gives %v", p.Status().Links, err)
		}
	}
	stale.wantFound(wire.Search{}, "later, after, before")
}

func TestLinkOpensOnlyForItsOwnCertificate(t *testing.T) {
	r, owner := newGroup(t)
	owner.subscribe("/a")
	owner.publish("secret", "<a/>")
	outsider := r.add(Config{LookAhead: DefaultLookAhead})
	var heard []wire.Message
	owner.overhear = func(m wire.Message) {
		switch m.(type) {
		case *wire.Ping, *wire.Hello:
		default:
			heard = append(heard, m)
		}
	}
	hello := wire.Hello{Device: owner.publicKey(), Author: *owner.author, Chain: owner.group.Grants()}
	for _, device := range [][32]byte{outsider.publicKey(), owner.publicKey()} {
		hello.Device = device
		for r.pass(time.Second); len(owner.mesh.Contacts()) == 0 || owner.mesh.Contacts()[0].Link == nil; {
			r.pass(time.Second)
		}
		frame := wire.Append(wire.Append(nil, &hello), &wire.Roster{Whole: true})
		owner.inject(outsider, wire.Append(frame, &wire.Ping{Reply: true, Joined: true}))
	}
	if r.pass(time.Minute); len(heard) > 0 || owner.Status().Neighbours > 0 {
		t.Errorf("the outsider is a neighbour, or was sent %T", heard)
	}
}

func TestNewLinkKeepsThePerson(t *testing.T) {
	r, owner := newGroup(t)
	leaked := r.open(owner.invite("Pat", wire.Publisher))
	owner.subscribe("/a")
	leaked.publishWith("1", "<a/>", wire.Facts{Key: "k"})
	fresh := r.open(owner.invite("Pat", wire.Publisher))
	fresh.publishWith("2", "<b/>", wire.Facts{Key: "k"})
	if r.pass(time.Minute); !leaked.Removed() {
		t.Error("the old link is still good")
	}
	owner.wantStates("1 replaced, 2")
}
