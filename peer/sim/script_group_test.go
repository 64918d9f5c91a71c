package sim

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/rogue"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

func TestGroups(t *testing.T) { playScripts(t, "groups", sized[uint64](3, 100)) }

var scriptRoles = map[string]wire.Role{"reader": wire.Reader, "publisher": wire.Publisher}

func personSeed(n *node) [32]byte { return [32]byte{'P', byte(n.index)} }

// foundGroup takes OWNER, and then PEER=ROLE for the others.
func (s *script) foundGroup(args []string) {
	owner := s.peer(args[0])
	members, err := roster.Found(personSeed(owner), owner.name)
	for _, arg := range args {
		name, role, _ := strings.Cut(arg, "=")
		n := s.peer(name)
		if n != owner && err == nil {
			_, err = members.Apply(personSeed(owner), roster.Change{Name: name, Role: scriptRoles[role], Key: new(roster.PublicKey(personSeed(n)))}, 1)
		}
		if err != nil {
			s.failf("%v", err)
		}
		n.group = &core.GroupConfig{Owner: roster.PublicKey(personSeed(owner)), Pass: wire.Pass{Seed: personSeed(n), Chain: members.Chain(members.ByName(name))}}
	}
}

// remove takes ADMIN PEER.
func (s *script) remove(args []string) {
	n := s.peer(args[1])
	if err := s.peer(args[0]).process.input().Group().Change(roster.Change{Name: n.name}); err != nil {
		s.failf("%v", err)
	}
	n.removedAt = s.now
	s.check.paused(n)
}

// withoutGrants is what a peer makes of a frame if it will not hear of its removal.
func withoutGrants(frame []byte) (rest []byte) {
	messages, _ := wire.Decode(frame)
	for _, m := range messages {
		if news, ok := m.(*wire.Roster); ok {
			news.Grants, news.Whole = nil, true
		}
		rest = wire.Append(rest, m)
	}
	return rest
}

// pester has a deaf peer publish whenever it hears anything, such as the greeting on a new link.
func (s *script) pester(n *node) {
	n.distort = func(frame []byte) []byte {
		s.after(0, func() { s.forgeDocument([]string{n.name, n.name}) })
		return withoutGrants(frame)
	}
}

// misbehave has a peer send what a rogue makes, past its core and the checker, on each of its links.
func (s *script) misbehave(name string, forge func(*rogue.Member) []wire.Routable) {
	for _, m := range forge(s.member(name)) {
		for _, e := range s.peer(name).process.sortedEnds() {
			if e.open {
				e.send(s.member(name).Frame(m), false)
			}
		}
	}
}

func (s *script) member(name string) *rogue.Member {
	n := s.peer(name)
	if s.rogues[n] == nil {
		s.rogues[n] = rogue.New([32]byte{}, n.seed, n.group.Pass)
	}
	return s.rogues[n]
}

func (s *script) everybody() (ids []ring.ID) {
	for _, n := range s.peers {
		ids = append(ids, n.id)
	}
	return ids
}

// forgeDocument takes ROGUE PEER, in whose name it publishes.
func (s *script) forgeDocument(args []string) {
	s.misbehave(args[0], func(r *rogue.Member) []wire.Routable {
		to := slices.DeleteFunc(s.everybody(), func(id ring.ID) bool { return id == s.peer(args[0]).id })
		return r.Publish("forged", "<alert/>", s.member(args[1]), s.date(), to)
	})
}

// forgeRecords takes ROGUE, which overwrites every subscription and all mail that anybody's disk has.
func (s *script) forgeRecords(args []string) {
	stored := map[string][]byte{}
	for _, n := range s.peers {
		maps.Copy(stored, n.disk.values)
	}
	s.misbehave(args[0], func(r *rogue.Member) (messages []wire.Routable) {
		for _, key := range slices.Sorted(maps.Keys(stored)) {
			var victim wire.Record
			if strings.HasPrefix(key, recordPrefix) && wire.Unmarshal(stored[key], &victim) == nil && victim.Kind != wire.TransitionRecord {
				messages = append(messages, r.Overwrite(victim, s.everybody())...)
			}
		}
		return messages
	})
}

// forgeAcknowledgement takes ROGUE PEER NAME.
func (s *script) forgeAcknowledgement(args []string) {
	s.misbehave(args[0], func(r *rogue.Member) []wire.Routable {
		return r.Acknowledge(s.publication(args[2]).id, s.member(args[1]))
	})
}

// flood takes ROGUE PEER KILOBYTES.
func (s *script) flood(args []string) {
	s.misbehave(args[0], func(r *rogue.Member) []wire.Routable { return r.Flood(s.peer(args[1]).id, s.number(args[2])<<10) })
}

// holdsUnder takes PEER KILOBYTES, of records.
func (s *script) holdsUnder(args []string) string {
	return yesNo(s.peer(args[0]).process.core.Status().RecordBytes < s.number(args[1])<<10)
}

// found has a peer search, and names the hits.
func (s *script) found(args []string) string {
	p, ended := s.peer(args[0]).process, false
	id, err := p.input().Search(wire.Search{All: true, OldestFirst: true}, false)
	if err != nil {
		s.failf("%v", err)
	}
	var names []string
	p.onHits = func(page core.Hits) {
		for _, hit := range page.Hits {
			if names = append(names, hit.Entry.Name); s.check.byID[hit.Entry.Publication] == nil {
				s.check.violate("%v found %s, which nobody may have published", p, hit.Entry.Name)
			}
		}
		if ended = page.Last; !ended {
			p.after(0, func() { p.input().More(id) })
		}
	}
	s.passUntil(s.t.Context(), s.now+minute, func() bool { return ended })
	p.input().EndSearch(id)
	return cmp.Or(strings.Join(names, " "), "nothing")
}
