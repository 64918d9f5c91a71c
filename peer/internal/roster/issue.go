package roster

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/wire"
)

// Why a change is refused.
var (
	ErrNotAllowed = errors.New("not allowed")
	ErrNoSuchName = errors.New("the group has no member with that name")
	ErrBadName    = fmt.Errorf("a name is one line of at most %d bytes, and not %q", wire.MaxPersonName, wire.HostName)
	ErrFull       = errors.New("the group has too many members, or its admins are too many steps from its owner")
)

// PublicKey returns that of a seed.
func PublicKey(seed [32]byte) [32]byte {
	return [32]byte(ed25519.NewKeyFromSeed(seed[:])[ed25519.SeedSize:])
}

func (r *Roster) sign(seed [32]byte, g wire.Grant) wire.Grant {
	g.Issuer = PublicKey(seed)
	g.Signature = [64]byte(ed25519.Sign(ed25519.NewKeyFromSeed(seed[:]), r.signedPart(g)))
	return g
}

// Found starts a group, whose owner has a seed and a name.
func Found(seed [32]byte, name string) (*Roster, error) {
	r := New(PublicKey(seed))
	if len(r.Merge([]wire.Grant{r.sign(seed, wire.Grant{Name: name, Key: r.owner, Role: wire.Admin})})) == 0 {
		return nil, ErrBadName
	}
	return r, nil
}

// A Change gives a name a role and, unless Key is nil, a new key.
type Change struct {
	Name string
	Role wire.Role
	Key  *[32]byte
}

// Apply makes a change as the admin with a seed, and returns the grants that it took.
func (r *Roster) Apply(seed [32]byte, change Change, nowMS int64) ([]wire.Grant, error) {
	admin, old := r.byKey[PublicKey(seed)], r.ByName(change.Name)
	switch {
	case admin == nil || admin.Role != wire.Admin:
		return nil, fmt.Errorf("%w: only an admin can change who is in the group", ErrNotAllowed)
	case change.Key == nil && (old == nil || old.Role == wire.Removed):
		return nil, ErrNoSuchName
	case old != nil && old.Owner():
		return nil, fmt.Errorf("%w: the owner's link names the group, and cannot be changed", ErrNotAllowed)
	case old != nil && old.rank <= admin.rank:
		return nil, fmt.Errorf("%w: an admin can be changed only by one who is nearer to the owner", ErrNotAllowed)
	case len(r.grants) >= wire.MaxGrants/2 && change.Role != wire.Removed:
		return nil, ErrFull
	}
	g := successor(old, change, nowMS)
	if !g.Valid() {
		return nil, ErrBadName
	}
	before := r.Members()
	added := r.Merge([]wire.Grant{r.sign(seed, g)})
	if now := r.ByName(g.Name); now == nil || now.Key != g.Key || now.Role != g.Role {
		return nil, ErrFull
	}
	// What a former admin has granted is now void, so this one grants it again: the admins first, since that mends more.
	sorting.Stable(before, func(a, b *Member) int { return min(a.rank, wire.MaxChain) - min(b.rank, wire.MaxChain) })
	for _, was := range before {
		if now := r.ByName(was.Name); was != old && (now == nil || now.Signature != was.Signature) {
			again := was.Grant
			if again.SerialMS = nowMS; now != nil {
				again.SerialMS = max(nowMS, now.SerialMS+1)
			}
			added = append(added, r.Merge([]wire.Grant{r.sign(seed, again)})...)
		}
	}
	return added, nil
}

func successor(old *Member, change Change, nowMS int64) wire.Grant {
	g := wire.Grant{Name: change.Name, Nonce: uint64(nowMS), SerialMS: nowMS}
	if old != nil {
		g = old.Grant
		if g.SerialMS = max(nowMS, old.SerialMS+1); old.Role == wire.Removed { // it may be another person
			g.Name, g.Nonce = change.Name, uint64(g.SerialMS)
		} else if change.Key != nil || change.Role < min(old.Role, wire.Publisher) {
			g.Former = append(slices.Clone(g.Former[max(0, len(g.Former)-wire.MaxTenures+1):]), wire.Tenure{Nonce: g.Nonce, Key: g.Key, Role: g.Role, UntilMS: nowMS})
		}
	}
	if g.Role = change.Role; change.Key != nil {
		g.Key = *change.Key
	}
	return g
}
