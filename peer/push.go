package peer

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/inbox"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// A keeper is asked this often, and so many times.
	enrolRest  = 2 * time.Second
	enrolTries = 3
	// maxPushes bounds those that wait for [Peer.Pushes].
	maxPushes = 65536
)

// A Push is mail for an absent subscriber that has asked to hear of it.
type Push struct {
	Subscriber   string // its id
	Subscription string // a browser's PushSubscription, as JSON
	Notification        // without its Document
}

type pushing struct {
	answers map[uint64]map[ring.ID]string // the keepers' keys, by the number of the question
	waiting []Push
}

// PushKeys returns the Web Push keys of the keepers that are there and can push.
func (p *Peer) PushKeys(ctx context.Context) ([]string, error) {
	keys, err := p.pushKeepers(ctx)
	return slices.Sorted(maps.Keys(keys)), err
}

// PushTo has the keeper with a key tell a browser's push service of this peer's
// mail, for the next 30 days. The subscription is the browser's, as JSON. It
// ends earlier if the browser unsubscribes.
func (p *Peer) PushTo(ctx context.Context, key, subscription string) error {
	if subscription == "" || len(subscription) > wire.MaxPushSubscription {
		return overLimit("a push subscription", wire.MaxPushSubscription, "bytes")
	}
	keepers, err := p.pushKeepers(ctx)
	if keeper, found := keepers[key]; found {
		keepers, err = p.enrol(ctx, []ring.ID{keeper}, subscription)
	}
	if _, found := keepers[key]; err == nil && !found {
		return &Error{Code: CodeNotFound, Message: "no keeper with that key is there"}
	}
	return err
}

func (p *Peer) pushKeepers(ctx context.Context) (map[string]ring.ID, error) {
	if err := p.WaitConnected(ctx); err != nil {
		return nil, err
	}
	var keepers []ring.ID
	p.input(func() { keepers = p.core.Keepers() })
	return p.enrol(ctx, keepers, "")
}

// enrol returns, by key, those of some keepers that have agreed.
func (p *Peer) enrol(ctx context.Context, keepers []ring.ID, subscription string) (map[string]ring.ID, error) {
	var number uint64
	answers := map[ring.ID]string{}
	silent := func() []ring.ID {
		return slices.DeleteFunc(slices.Clone(keepers), func(id ring.ID) bool { _, answered := answers[id]; return answered })
	}
	p.input(func() {
		number = p.core.NewNumber()
		p.pushing.answers[number] = answers
	})
	for range enrolTries {
		p.input(func() {
			for _, keeper := range silent() {
				p.core.Enrol(keeper, number, []byte(subscription))
			}
		})
		try, cancel := context.WithTimeout(ctx, enrolRest)
		_ = p.await(try, func() bool { return len(silent()) == 0 }) // one that is silent may have left
		cancel()
	}
	if !p.input(func() { delete(p.pushing.answers, number) }) || ctx.Err() != nil {
		return nil, waitingFor("the keepers", p.wait(ctx, nil))
	}
	byKey := map[string]ring.ID{}
	for _, keeper := range keepers {
		if answers[keeper] != "" {
			byKey[answers[keeper]] = keeper
		}
	}
	return byKey, nil
}

func (p *Peer) onEnrolled(o core.Answered) {
	if answers := p.pushing.answers[o.Number]; answers != nil {
		answers[o.Keeper] = o.Key
		p.news.add(0)
	}
}

func (p *Peer) onRung(o core.Rung) {
	if len(p.pushing.waiting) < maxPushes {
		n := p.newNotification(&inbox.Item{Entry: o.Entry, State: o.Entry.State})
		p.pushing.waiting = append(p.pushing.waiting, Push{o.Subscriber.String(), string(o.Subscription), n})
		p.news.add(0)
	}
}

// Pushes yields what a keeper with [Config.PushKey] should send, until ctx ends or the peer leaves.
func (p *Peer) Pushes(ctx context.Context) iter.Seq[Push] {
	return func(yield func(Push) bool) {
		var next Push
		take := func() (found bool) {
			if found = len(p.pushing.waiting) > 0; found {
				next, p.pushing.waiting = p.pushing.waiting[0], p.pushing.waiting[1:]
			}
			return found
		}
		for p.await(ctx, take) == nil {
			if !yield(next) {
				return
			}
		}
	}
}

// DropPush forgets a subscription that its push service no longer knows.
func (p *Peer) DropPush(subscription string) {
	p.input(func() { p.core.DropPush([]byte(subscription)) })
}
