package core

import (
	"errors"
	"fmt"
	"slices"

	"example.com/pathcast/peer/internal/core/group"
	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

// ErrRemoved refuses whatever a peer is asked to do once its link is no longer good.
var ErrRemoved = errors.New("this link is no longer good: its person has been removed from the group, or has been given a new link")

// ProfileChanged is the output that says that some device of this peer's person has published their profile.
type ProfileChanged struct{}

// Group returns nil outside one.
func (c *Core) Group() *group.Group { return c.group }

// Removed reports whether the peer's link to its group is no longer good.
func (c *Core) Removed() bool { return c.group != nil && c.group.Me() == nil }

// allows judges a document's author. Outside a group nobody can be a person, since nobody has said so.
func (c *Core) allows(e *wire.Envelope, fresh bool) bool {
	if c.group == nil {
		return e.Facts.Person == nil && e.Facts.Key != wire.ProfileKey
	}
	return c.group.Allows(e, fresh)
}

// roleOf trusts everybody outside a group.
func (c *Core) roleOf(person [32]byte) wire.Role {
	if c.group == nil {
		return wire.Admin
	} else if m := c.group.ByKey(person); m != nil {
		return m.Role
	}
	return wire.Removed
}

type notary struct {
	*job.Sealer
	core *Core
}

func (n notary) Payer(r *wire.Record) (nobody [32]byte) {
	if r.Proof == nil || r.Proof.Seal == nil || n.core.roleOf(r.Proof.Seal.Person()) == wire.Removed {
		return nobody
	}
	return r.Proof.Seal.Person()
}

// sign names this peer's person in some facts, unless they name another, and refuses what receivers would.
func (c *Core) sign(facts *wire.Facts) error {
	if c.Removed() {
		return ErrRemoved
	} else if c.group != nil && facts.Person == nil {
		facts.Person = new(c.group.Me().Person())
	}
	if facts.Author = c.author; !c.allows(&wire.Envelope{Facts: *facts}, true) {
		return fmt.Errorf("%w: a reader cannot publish; an admin can change the role", roster.ErrNotAllowed)
	}
	return nil
}

func (c *Core) noticeProfile(e history.Learnt) {
	if c.group != nil && !c.Removed() && slices.Contains(e.Ending.Label.Keys, wire.KeyHandle(c.group.Me().Person().ID(), wire.ProfileKey)) {
		c.turn.Emit(ProfileChanged{})
	}
}
