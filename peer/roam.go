package peer

import (
	"context"
	"errors"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/profile"
	"example.com/pathcast/peer/internal/wire"
)

// A person's devices share a profile, which is a document that replaces its
// earlier self. A device merges the latest into its own, and publishes if that has more.

const (
	profileKey = "profile"
	// roamRest lets changes that come together go as one.
	roamRest     = time.Second
	roamPatience = time.Minute
)

type roaming struct {
	*profile.Profile      // guarded by Peer.mu
	on               bool // the subscriptions and read marks follow it
	wake             signal
	turn             chan struct{} // held while it is exchanged
}

func (p *Peer) restoreProfile(on bool) error {
	stored, err := p.store.Get(profileKey)
	p.roaming = roaming{Profile: profile.Parse(stored), on: on && p.address.group != nil, wake: newSignal(), turn: make(chan struct{}, 1)}
	return err
}

// share notes what the user has done here.
func (p *Peer) share(facts map[string]profile.Fact, key string, holds bool, text string) {
	if p.roaming.on && profile.Set(facts, key, holds, text, p.core.WallMS()) {
		p.writes.profileDue = true
		p.roaming.wake.raise()
	}
}

func (p *Peer) shareSubscription(s *subscription, holds bool) {
	if !s.transient {
		p.share(p.roaming.Subscriptions, s.query.Key(), holds, s.label)
	}
}

func (p *Peer) roam() {
	for {
		select {
		case <-p.life.Done():
			return
		case <-p.roaming.wake:
		}
		ctx, cancel := context.WithTimeout(p.life, roamPatience)
		if e, failed := errors.AsType[*Error](p.exchangeProfile(ctx)); failed && e.Code == CodeTimeout {
			p.roaming.wake.raise()
		}
		cancel()
		select {
		case <-p.life.Done():
		case <-time.After(roamRest):
		}
	}
}

// findProfile returns the latest of a person's that can be reached, which may be empty.
func (p *Peer) findProfile(ctx context.Context, person wire.Person, here bool) (*profile.Profile, error) {
	found := profile.New()
	err := p.search(ctx, wire.Search{Key: wire.KeyHandle(person.ID(), wire.ProfileKey), All: true}, here, func(hit core.Hit) bool {
		if hit.Entry.Author == person.ID() {
			found = profile.Parse(hit.Document)
		}
		return hit.Entry.Author != person.ID()
	})
	if errors.Is(err, errPartial) { // it is merged with the rest when that returns
		err = nil
	}
	return found, err
}

func (p *Peer) exchangeProfile(ctx context.Context) error {
	select {
	case p.roaming.turn <- struct{}{}:
		defer func() { <-p.roaming.turn }()
	case <-ctx.Done():
		return p.wait(ctx, nil)
	}
	latest, err := p.findProfile(ctx, p.address.person(), false)
	if err != nil {
		return err
	}
	var document []byte
	p.input(func() {
		if p.roaming.Merge(latest) {
			document = p.roaming.Document()
		}
		p.writes.profileDue = true
		p.followProfile()
		p.inboxChanged()
	})
	if document == nil {
		return nil
	}
	u, err := p.enqueue(ctx, "", document, wire.Facts{Key: wire.ProfileKey, KeepMS: wire.MaxKeep.Milliseconds()}, core.Recursive)
	if err == nil {
		_, err = u.Wait(ctx)
	}
	return err
}

// followProfile does here what was done on other devices. A subscription begins with what it has brought them.
func (p *Peer) followProfile() {
	if !p.roaming.on {
		return
	}
	own := map[string]*subscription{}
	for _, s := range p.subscriptions {
		own[s.query.Key()] = s
	}
	for key, fact := range p.roaming.Subscriptions {
		var query wire.Query
		if own[key] == nil && fact.Holds && wire.Unmarshal([]byte(key), &query) == nil {
			if id, err := p.core.Subscribe(query, time.Duration(max(p.core.WallMS()-fact.SinceMS, 1))*time.Millisecond); err == nil {
				own[key] = p.register(id, query)
			}
		}
		if s := own[key]; s != nil && fact.Holds {
			p.setLabel(s, fact.Text)
		} else if s != nil {
			p.retire(s)
		}
	}
	for _, item := range p.inbox.After(0) {
		p.followReadMark(item.Index, &item.Entry)
	}
}

func (p *Peer) followReadMark(index uint64, entry *wire.InboxEntry) {
	if p.roaming.on && entry.Gap == nil {
		if fact, known := p.roaming.Read[entry.Publication.String()]; known {
			p.inbox.MarkRead(index, fact.Holds)
		}
	}
}
