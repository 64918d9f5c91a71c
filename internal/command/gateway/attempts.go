package gateway

import (
	"crypto/sha256"
	"slices"
	"sync"

	"example.com/pathcast/peer"
)

// The gateway remembers so many publications that had an Idempotency-Key, the latest ones.
const maxRemembered = 100_000

// An attempt is what came of one request to publish.
type attempt struct {
	request [sha256.Size]byte

	mu           sync.Mutex // is held while it is being put in the outbox
	publications []*peer.Publication
}

type attemptKey struct {
	caller string
	key    [sha256.Size]byte
}

// attempts let a client that has had no answer ask again.
type attempts struct {
	mu     sync.Mutex
	byKey  map[attemptKey]*attempt
	order  []attemptKey
	weight map[attemptKey]int
	total  int
}

// of returns the attempt with a key, which may have been for another request. Without a key each is new.
func (a *attempts) of(caller, key string, request [sha256.Size]byte, documents int) *attempt {
	if key == "" {
		return &attempt{request: request}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	at := attemptKey{caller, sha256.Sum256([]byte(key))}
	if known := a.byKey[at]; known != nil {
		return known
	}
	for a.total += documents; a.total > maxRemembered && len(a.order) > 0; a.order = slices.Delete(a.order, 0, 1) {
		a.total -= a.weight[a.order[0]]
		delete(a.byKey, a.order[0])
		delete(a.weight, a.order[0])
	}
	a.byKey[at], a.weight[at], a.order = &attempt{request: request}, documents, append(a.order, at)
	return a.byKey[at]
}
