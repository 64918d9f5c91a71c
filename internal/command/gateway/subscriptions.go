package gateway

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

// The gateway binds this prefix in each of its subscriptions. That keeps them
// apart from any equal ones in the same store, which it must never cancel.
const markPrefix, markURI = "pathcast-gateway", "urn:pathcast:gateway"

var errTooManySubscriptions = fmt.Errorf("the gateway has reached its limit of %d subscriptions", maxSubscriptions)

// subscriptions shares the peer's subscriptions among streams, and keeps each
// for a while after its last stream has ended, so that a client can resume.
type subscriptions struct {
	peer   *peer.Peer
	linger time.Duration

	mu      sync.Mutex
	byQuery map[string]*shared
	closed  bool
}

type shared struct {
	*peer.Subscription
	key     string
	streams int
	expiry  *time.Timer // runs while there is no stream
}

// adoptSubscriptions takes over what an earlier run left in the store.
func adoptSubscriptions(p *peer.Peer, linger time.Duration) (*subscriptions, error) {
	s := &subscriptions{peer: p, linger: linger, byQuery: map[string]*shared{}}
	for _, stored := range p.Subscriptions() {
		if query := stored.Query(); query.Namespaces[markPrefix] == markURI {
			subscription, err := s.acquire(query)
			if err != nil {
				return nil, err
			}
			s.release(subscription)
		}
	}
	return s, nil
}

func (s *subscriptions) acquire(query peer.Query) (*shared, error) {
	marked := map[string]string{}
	maps.Copy(marked, query.Namespaces)
	marked[markPrefix], query.Namespaces = markURI, marked
	// Variables that the query does not use make no other subscription. The peer refuses a malformed one.
	if compiled, err := xpath.CompileWith(query.XPath, marked, query.Variables); err == nil {
		query.Variables = compiled.Variables()
	}
	key := fmt.Sprintf("%q %q %#v", query.XPath, marked, query.Variables) // maps print sorted

	s.mu.Lock()
	defer s.mu.Unlock()
	subscription := s.byQuery[key]
	if subscription == nil {
		if len(s.byQuery) >= maxSubscriptions {
			return nil, errTooManySubscriptions
		}
		// Streams read the inbox at their own pace, so the handler has nothing to do.
		added, err := s.peer.Add(query, func(peer.Notification) error { return nil })
		if err != nil {
			return nil, err
		}
		subscription = &shared{Subscription: added, key: key}
		s.byQuery[key] = subscription
	}
	subscription.streams++
	subscription.stopExpiry()
	return subscription, nil
}

func (s *subscriptions) release(subscription *shared) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if subscription.streams--; subscription.streams > 0 || s.closed {
		return
	}
	var expiry *time.Timer
	expiry = time.AfterFunc(s.linger, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if subscription.expiry == expiry { // else a stream came in the meantime
			s.end(subscription)
		}
	})
	subscription.expiry = expiry
}

func (s *subscriptions) end(subscription *shared) {
	delete(s.byQuery, subscription.key)
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	_ = subscription.Cancel(noWait) // it ends here at once, and in the network in its own time
}

// close leaves the subscriptions in the store, for the next run to adopt.
func (s *subscriptions) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, subscription := range s.byQuery {
		subscription.stopExpiry()
	}
	s.closed = true
}

func (s *shared) stopExpiry() {
	if s.expiry != nil {
		s.expiry.Stop()
		s.expiry = nil
	}
}
