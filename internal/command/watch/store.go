package watch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"example.com/pathcast/internal/kv"
	"example.com/pathcast/peer"
)

// The values of a store are JSON:
//
//	source/HASH    a sourceState
//	document/HASH  a documentState, for one URL or file
//	mark/HASH/KEY  a memory, for one item of that URL or file
//	item/HASH      true: the first release has seen this item, or this update of it
//	queue/NUMBER   a queuedDocument
//	handed/ID      true: this publication is none of those in the queue
const (
	queuePrefix  = "queue/"
	handedPrefix = "handed/"
)

func sourceKey(scope string) string         { return "source/" + digest(scope) }
func documentKey(scope, path string) string { return "document/" + digest(scope, path) }
func markPrefix(scope, path string) string  { return "mark/" + digest(scope, path) + "/" }
func queueKey(number uint64) string         { return fmt.Sprintf("%s%016x", queuePrefix, number) }

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// A store is what has been seen and queued for one network.
type store struct {
	values kv.Store
	dir    string // empty if it is in memory
}

// load leaves value as it is if the key is absent.
func (s store) load(key string, value any) error {
	encoded, err := s.values.Get(key)
	if encoded == nil {
		return storageError(s.dir, err)
	}
	return s.decode(kv.Entry{Key: key, Value: encoded}, value)
}

func (s store) decode(e kv.Entry, value any) error {
	if err := json.Unmarshal(e.Value, value); err != nil {
		return storageError(s.dir, &kv.DamageError{File: fileName, Cause: fmt.Errorf("%s: %w", e.Key, err)})
	}
	return nil
}

func (s store) scan(prefix string) ([]kv.Entry, error) {
	entries, err := s.values.Scan(prefix)
	return entries, storageError(s.dir, err)
}

// write makes all the changes or none. A nil value deletes its key.
func (s store) write(changes map[string]any) (err error) {
	if len(changes) == 0 {
		return nil
	}
	entries := make([]kv.Entry, len(changes))
	for i, key := range slices.Collect(maps.Keys(changes)) {
		if entries[i].Key = key; changes[key] == nil {
			continue
		}
		if entries[i].Value, err = json.Marshal(changes[key]); err != nil {
			return err
		}
	}
	return storageError(s.dir, s.values.Write(entries))
}

// storageError says of a failure, if there is one, what the peer says of its own store's.
func storageError(dir string, err error) error {
	if err == nil {
		return nil
	}
	return &peer.Error{Code: peer.CodeStorage, Message: fmt.Sprintf("cannot use the data folder %s: %v", dir, err)}
}
