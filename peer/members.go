package peer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

// A Role is what a member of a group may do.
type Role string

// The roles. A group's host has one of its own, which nobody can be given.
const (
	Reader    Role = "reader"    // subscribes and searches
	Publisher Role = "publisher" // publishes too
	Admin     Role = "admin"     // invites, changes roles and removes too
	Host      Role = "host"
)

var roles = []Role{wire.Reader: Reader, wire.Publisher: Publisher, wire.Host: Host, wire.Admin: Admin}

// A Member is a person in a group.
type Member struct {
	Name  string `json:"name"`
	Role  Role   `json:"role"`
	Owner bool   `json:"owner,omitzero"`
}

func newMember(m *roster.Member) Member { return Member{m.Name, roles[m.Role], m.Owner()} }

var errNoGroup = &Error{Code: CodeArgument, Message: "this network is not a group, and so has no members with names: give a personal link"}

// Members returns those of the peer's group, by name and with any host, or nil outside a group.
func (p *Peer) Members() (members []Member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if g := p.core.Group(); g != nil && !p.core.Removed() {
		for _, m := range g.Members() {
			if m.Role != wire.Removed {
				members = append(members, newMember(m))
			}
		}
	}
	return members
}

// Invite returns a personal link. If the name is a member's, that person keeps all
// that they have, and their old link and tokens stop working. An empty role is the
// one that they have, or Reader.
//
// Like every change, it waits until it is stored and, unless the peer is alone or offline, until another member has it.
func (p *Peer) Invite(ctx context.Context, name string, role Role) (link string, err error) {
	seed := newSeed()
	if err := p.changeMember(ctx, name, role, new(roster.PublicKey(seed)), false); err != nil {
		return "", err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	g := p.core.Group()
	return p.address.personalLink(wire.Pass{Seed: seed, Chain: g.Chain(g.ByName(tidyName(name)))}), nil
}

// SetRole changes a member's role. Their link stays good.
func (p *Peer) SetRole(ctx context.Context, name string, role Role) error {
	return p.changeMember(ctx, name, role, nil, false)
}

// Remove puts a member out. What they have already got cannot be taken back.
func (p *Peer) Remove(ctx context.Context, name string) error {
	return p.changeMember(ctx, name, "", nil, true)
}

func (p *Peer) changeMember(ctx context.Context, name string, role Role, key *[32]byte, remove bool) error {
	change := roster.Change{Name: tidyName(name), Role: wire.Role(max(slices.Index(roles, role), 0)), Key: key}
	if role != "" && change.Role == wire.Removed || role == Host {
		return &Error{Code: CodeArgument, Message: fmt.Sprintf("a role is reader, publisher or admin, not %q", role)}
	}
	var err error = errLeft
	p.input(func() {
		g := p.core.Group()
		if err = errNoGroup; g == nil {
			return
		}
		if old := g.ByName(change.Name); role == "" && !remove {
			if change.Role = wire.Reader; old != nil && old.Role != wire.Host {
				change.Role = max(old.Role, wire.Reader)
			}
		}
		if err = groupError(core.ErrRemoved); !p.core.Removed() {
			err = groupError(g.Change(change))
		}
	})
	if err != nil {
		return err
	}
	return waitingFor("another member to have the change", p.await(ctx, func() bool {
		// Having no link is not being alone: the only one may have been to the person who is now removed.
		g, status := p.core.Group(), p.core.Status()
		return g.Saved() && (g.Shared() || status.Links == 0 && (status.Alone || status.State == core.Offline))
	}))
}

// groupError returns nil for what is not about a group.
func groupError(err error) error {
	for _, kind := range []struct {
		cause error
		code  Code
	}{
		{core.ErrRemoved, CodeRemoved}, {roster.ErrNotAllowed, CodeNotAllowed}, {roster.ErrNoSuchName, CodeNotFound},
		{roster.ErrBadName, CodeArgument}, {roster.ErrFull, CodeLimit},
	} {
		if errors.Is(err, kind.cause) {
			return &Error{Code: kind.code, Message: err.Error()}
		}
	}
	return nil
}

func (p *Peer) onMembersChanged() {
	if p.core.Removed() && !isClosed(p.removed) {
		close(p.removed)
		p.hangUpHub()
	}
	p.news.add(MembersChanged)
}
