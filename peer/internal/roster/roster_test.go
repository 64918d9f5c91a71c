package roster

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/peer/internal/wire"
)

// Each name's first key is made of its initial.
func seedOf(name string) [32]byte { return [32]byte{name[0]} }

type club struct {
	*Roster
	t     *testing.T
	nowMS int64
	all   []wire.Grant
}

func newClub(t *testing.T) *club {
	r, err := Found(seedOf("Olga"), "Olga")
	if err != nil {
		t.Fatal(err)
	}
	return &club{Roster: r, t: t, all: r.Grants()}
}

func (c *club) try(admin, name string, role wire.Role) error {
	change := Change{Name: name, Role: role}
	if m := c.ByName(name); m == nil || m.Role == wire.Removed && role != wire.Removed {
		change.Key = new(PublicKey(seedOf(name)))
	}
	c.nowMS += 1000
	added, err := c.Apply(seedOf(admin), change, c.nowMS)
	c.all = append(c.all, added...)
	return err
}

func (c *club) set(admin, name string, role wire.Role) {
	c.t.Helper()
	if err := c.try(admin, name, role); err != nil {
		c.t.Fatal(err)
	}
}

// forge merges a grant that Apply would refuse.
func (c *club) forge(signer string, g wire.Grant) { c.Merge([]wire.Grant{c.sign(seedOf(signer), g)}) }

func describe(r *Roster) string {
	var members []string
	for _, m := range r.Members() {
		if m.Role != wire.Removed {
			members = append(members, fmt.Sprint(m.Name, " ", []string{"", "reads", "publishes", "hosts", "admits"}[m.Role]))
		}
	}
	return strings.Join(members, ", ")
}

func (c *club) want(members string) {
	c.t.Helper()
	if got := describe(c.Roster); got != members {
		c.t.Fatalf("got %s, want %s", got, members)
	}
}

func TestRemovingAnAdminKeepsWhatTheyDidAndVoidsWhatTheySignLater(t *testing.T) {
	c := newClub(t)
	c.set("Olga", "Ann", wire.Admin)
	c.set("Olga", "Eve", wire.Publisher)
	c.set("Ann", "Bob", wire.Admin)
	c.set("Bob", "Cy", wire.Reader)
	c.set("Ann", "Eve", wire.Removed)
	c.set("Olga", "Ann", wire.Removed)
	const after = "Bob admits, Cy reads, Olga admits"
	c.want(after)
	for _, serialMS := range []int64{1, 1 << 60} {
		c.forge("Ann", wire.Grant{Name: "Dee", Key: PublicKey(seedOf("Dee")), Role: wire.Admin, SerialMS: serialMS})
		c.forge("Ann", wire.Grant{Name: "Ann", Key: PublicKey(seedOf("Ann")), Role: wire.Admin, SerialMS: serialMS})
		c.forge("Ann", wire.Grant{Name: "Bob", SerialMS: serialMS})
	}
	c.want(after)
}

func TestNobodyReachesAboveTheirRole(t *testing.T) {
	c := newClub(t)
	c.set("Olga", "Ann", wire.Admin)
	c.set("Olga", "Bob", wire.Admin)
	c.set("Olga", "Pat", wire.Publisher)
	const before = "Ann admits, Bob admits, Olga admits, Pat publishes"
	for _, attempt := range [][2]string{{"Pat", "Pat"}, {"Pat", "Ann"}, {"Ann", "Bob"}, {"Ann", "Olga"}, {"Ann", "Ann"}, {"Zed", "Pat"}} {
		if err := c.try(attempt[0], attempt[1], wire.Removed); !errors.Is(err, ErrNotAllowed) {
			t.Errorf("%s removes %s: %v", attempt[0], attempt[1], err)
		}
		c.forge(attempt[0], wire.Grant{Name: attempt[1], SerialMS: 1 << 60})
	}
	c.forge("Ann", wire.Grant{Name: "Twin", Key: PublicKey(seedOf("Olga")), Role: wire.Reader, SerialMS: 1 << 60})
	c.forge("Ann", wire.Grant{Name: wire.HostName, Key: PublicKey(seedOf("H")), Role: wire.Host, SerialMS: 1 << 60})
	c.Merge([]wire.Grant{{Name: "Unsigned", Role: wire.Admin, Issuer: c.owner}})
	c.want(before)
	for _, name := range []string{"Host", "two\nlines", "a\u202eb", strings.Repeat("x", 65)} {
		if err := c.try("Olga", name, wire.Reader); !errors.Is(err, ErrBadName) {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestPeersThatHaveExchangedTheirGrantsAgree(t *testing.T) {
	names := []string{"Olga", "Ann", "Bob", "Cy", "Dee"}
	for seed := range uint64(20) {
		random, c := rand.New(rand.NewPCG(seed, 0)), newClub(t)
		for range 25 {
			_ = c.try(names[random.IntN(3)], names[random.IntN(5)], []wire.Role{wire.Removed, wire.Reader, wire.Admin, wire.Admin}[random.IntN(4)])
		}
		other := New(c.owner)
		for _, i := range random.Perm(len(c.all)) {
			other.Merge(c.all[i : i+1])
		}
		theirs := other.Grants()
		other.Merge(c.Grants())
		before := describe(c.Roster)
		if c.Merge(theirs); other.Digest() != c.Digest() || describe(other) != before || describe(c.Roster) != before {
			t.Fatalf("seed %d: %s became %s and %s", seed, before, describe(c.Roster), describe(other))
		}
		for _, m := range c.Members() {
			if alone := New(c.owner); m.Role != wire.Removed && (len(alone.Merge(c.Chain(m))) == 0 || alone.ByKey(m.Key) == nil) {
				t.Fatalf("seed %d: the chain of %s does not prove it", seed, m.Name)
			}
		}
	}
}

func TestWhatWasPublishedStaysGoodAndNothingNewIs(t *testing.T) {
	c := newClub(t)
	c.set("Olga", "Pat", wire.Publisher)
	c.set("Olga", "Rae", wire.Reader)
	by := func(signer, name string) *wire.Envelope {
		return &wire.Envelope{PublishedMS: c.nowMS, Facts: wire.Facts{Author: &wire.Author{PublicKey: PublicKey(seedOf(signer))}, Person: new(c.ByName(name).Person())}}
	}
	earlier := by("Pat", "Pat")
	got := []bool{c.Allows(earlier, true), c.Allows(by("Rae", "Rae"), false), c.Allows(by("Pat", "Olga"), false), c.Allows(by("Olga", "Pat"), false)}
	c.set("Olga", "Pat", wire.Reader)
	c.nowMS++
	if got = append(got, c.Allows(earlier, false), c.Allows(earlier, true), c.Allows(by("Pat", "Pat"), false)); !slices.Equal(got, []bool{true, false, false, false, true, false, false}) {
		t.Error(got)
	}
}
