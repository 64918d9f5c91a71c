// Package roster works out, from signed grants, who is in a group and with which role.
//
// The result depends only on the set of grants, so peers that have exchanged
// theirs agree. A grant counts while its issuer is an admin, and an admin can be
// changed only by one who is nearer to the owner. So whatever a removed admin
// signs is void, whichever date it bears.
package roster

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"maps"
	"math"
	"slices"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const unranked = math.MaxInt

// A Member is the grant that counts for a name. Its Role may be Removed.
type Member struct {
	wire.Grant
	rank int // how far an admin or the host is from the owner
}

// Owner reports whether the member's key names the group.
func (m *Member) Owner() bool { return m.rank == 0 }

type slot struct {
	name   string // folded
	issuer [32]byte
}

// A Roster is one peer's grants.
type Roster struct {
	owner  [32]byte
	grants map[slot]wire.Grant
	byName map[string]*Member
	byKey  map[[32]byte]*Member
	digest ring.ID
}

// New returns the empty roster of the group with an owner's key.
func New(owner [32]byte) *Roster { return &Roster{owner: owner, grants: map[slot]wire.Grant{}} }

// ByName returns nil for a name that nobody has had.
func (r *Roster) ByName(name string) *Member { return r.byName[wire.FoldName(name)] }

// ByKey returns nil unless the key is a present member's.
func (r *Roster) ByKey(key [32]byte) *Member { return r.byKey[key] }

// Members returns all who have or had a name, by name.
func (r *Roster) Members() (members []*Member) {
	for _, name := range slices.Sorted(maps.Keys(r.byName)) {
		members = append(members, r.byName[name])
	}
	return members
}

// Digest is equal for equal rosters.
func (r *Roster) Digest() ring.ID { return r.digest }

// Grants returns all, the earliest first.
func (r *Roster) Grants() []wire.Grant {
	return sorting.Of(maps.Values(r.grants), compareGrants)
}

// Chain returns the grants that prove a member's, from the owner's own on.
func (r *Roster) Chain(m *Member) []wire.Grant {
	if m == nil {
		return nil
	} else if m.Owner() {
		return []wire.Grant{m.Grant}
	}
	return append(r.Chain(r.byKey[m.Issuer]), m.Grant)
}

// compareGrants puts last the one that counts: the latest or, of two at once, the one that allows less.
func compareGrants(a, b wire.Grant) int {
	return cmp.Or(cmp.Compare(a.SerialMS, b.SerialMS), cmp.Compare(b.Role, a.Role), bytes.Compare(a.Signature[:], b.Signature[:]))
}

func (r *Roster) signedPart(g wire.Grant) []byte {
	g.Signature = [64]byte{}
	return slices.Concat([]byte("pathcast grant\x00"), r.owner[:], wire.Marshal(&g))
}

// Merge takes grants from anybody, and returns those that it has kept and did not have.
func (r *Roster) Merge(grants []wire.Grant) (added []wire.Grant) {
	for _, g := range grants {
		at := slot{wire.FoldName(g.Name), g.Issuer}
		old, known := r.grants[at]
		if g.Valid() && (!known || compareGrants(old, g) < 0) && ed25519.Verify(g.Issuer[:], r.signedPart(g), g.Signature[:]) {
			r.grants[at], added = g, append(added, g)
		}
	}
	if len(added) == 0 {
		return nil
	}
	r.evaluate()
	return slices.DeleteFunc(added, func(g wire.Grant) bool {
		return r.grants[slot{wire.FoldName(g.Name), g.Issuer}].Signature != g.Signature
	})
}

// evaluate ranks the admins, outwards from the owner, and then drops the grants that are void.
func (r *Roster) evaluate() {
	all := r.Grants()
	r.byName, r.byKey = map[string]*Member{}, map[[32]byte]*Member{}
	for _, g := range all {
		if g.Issuer == r.owner && g.Key == r.owner && g.Role == wire.Admin && len(r.byKey) == 0 {
			r.place(g, 0)
		}
	}
	var latest map[string]wire.Grant
	for rank, ranked := 1, 0; len(r.byKey) > ranked; rank++ {
		ranked, latest = len(r.byKey), map[string]wire.Grant{}
		for _, g := range all {
			if r.issues(g.Issuer) && r.ByName(g.Name) == nil && (g.Role != wire.Host || g.Issuer == r.owner) && (g.Role != wire.Admin || rank < wire.MaxChain-1) {
				latest[wire.FoldName(g.Name)] = g
			}
		}
		for _, name := range slices.Sorted(maps.Keys(latest)) {
			if latest[name].Role >= wire.Host {
				r.place(latest[name], rank)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		if r.byName[name] == nil {
			r.place(latest[name], unranked)
		}
	}
	var signatures []byte
	for _, g := range all {
		if r.issues(g.Issuer) && len(signatures) < wire.MaxGrants*len(g.Signature) {
			signatures = append(signatures, g.Signature[:]...)
		} else {
			delete(r.grants, slot{wire.FoldName(g.Name), g.Issuer})
		}
	}
	r.digest = ring.Hash(signatures)
}

func (r *Roster) issues(key [32]byte) bool {
	return r.byKey[key] != nil && r.byKey[key].Role == wire.Admin
}

// place gives a key to the first that claims it, who is the nearer to the owner.
func (r *Roster) place(g wire.Grant, rank int) {
	m := &Member{g, rank}
	if r.byKey[g.Key] != nil {
		m.Role, m.rank = wire.Removed, unranked
	}
	if r.byName[wire.FoldName(g.Name)] = m; m.Role != wire.Removed {
		r.byKey[g.Key] = m
	}
}

// Allows reports whether a document's author may publish it. Unless it is fresh, it
// is enough that the author could when it says that it was published. Signatures are not its concern.
func (r *Roster) Allows(e *wire.Envelope, fresh bool) bool {
	f, needed := &e.Facts, wire.Publisher
	if f.Author == nil || f.Person == nil {
		return false
	}
	if f.Key == wire.ProfileKey {
		if needed = wire.Reader; len(e.Body) > wire.MaxProfile || f.Effect != 0 || f.Alias != "" || f.Target != nil || len(f.References) > 0 {
			return false
		}
	}
	m, signer := r.ByName(f.Person.Name), r.byKey[f.Author.PublicKey]
	if m == nil {
		return false
	}
	fits := func(t wire.Tenure) bool {
		signed := t.Key == f.Author.PublicKey || signer != nil && signer.Role == wire.Host
		return signed && t.Nonce == f.Person.Nonce && t.Role >= needed && e.PublishedMS <= t.UntilMS
	}
	return fits(wire.Tenure{Nonce: m.Nonce, Key: m.Key, Role: m.Role, UntilMS: math.MaxInt64}) || !fresh && slices.ContainsFunc(m.Former, fits)
}
