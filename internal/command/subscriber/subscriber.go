// Package subscriber is a subscriber that prints, saves or passes on what it receives.
package subscriber

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/pathcast/peer"
)

// Subscribe makes queries the peer's only subscriptions, or with none keeps the
// stored ones, and waits until the network has confirmed them all. What was
// published for a query that is replaced still arrives. The timeout is for each
// step, so that a long list is not failed for its length.
func Subscribe(ctx context.Context, p *peer.Peer, queries []peer.Query, timeout time.Duration) error {
	await := func(step func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return step(ctx)
	}
	if len(queries) == 0 && len(p.Subscriptions()) == 0 {
		return errors.New("there is no query: give an XPath, --queries FILE, or the --data of an earlier run")
	}
	replaced := replacedBy(queries, p)
	if err := add(p, queries, replaced); err != nil {
		return err
	}
	if err := await(p.WaitConnected); err != nil {
		return err
	}
	for _, subscription := range p.Subscriptions() {
		if err := await(subscription.Wait); err != nil {
			return err
		}
	}
	// Only now, so that one query or the other is active at every moment.
	for _, subscription := range replaced {
		startRetiring(subscription)
	}
	for _, subscription := range replaced {
		if err := await(subscription.Retire); err != nil {
			return err
		}
	}
	return nil
}

func replacedBy(queries []peer.Query, p *peer.Peer) []*peer.Subscription {
	wanted := map[string]bool{}
	for _, query := range queries {
		wanted[identity(query)] = true
	}
	return slices.DeleteFunc(p.Subscriptions(), func(stored *peer.Subscription) bool {
		return len(queries) == 0 || wanted[identity(stored.Query())]
	})
}

// add retires replaced subscriptions early only where both sets together are past the peer's limit.
func add(p *peer.Peer, queries []peer.Query, replaced []*peer.Subscription) error {
	for _, query := range queries {
		_, err := p.Add(query, nil)
		if e, ok := errors.AsType[*peer.Error](err); ok && e.Code == peer.CodeLimit && len(replaced) > 0 {
			startRetiring(replaced[0])
			replaced = replaced[1:]
			_, err = p.Add(query, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func startRetiring(s *peer.Subscription) {
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	_ = s.Retire(noWait) // it ends here at once, and in the network in its own time
}

func identity(q peer.Query) string {
	return fmt.Sprintf("%q %q %#v", q.XPath, q.Namespaces, q.Variables) // maps print sorted
}
