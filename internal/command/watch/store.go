package watch

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// The file watch.db has one bucket, which is named for the format's version.
// Its values are JSON:
//
//	source/HASH    a sourceState
//	document/HASH  a documentState, for one URL or file
//	item/HASH      true: this item, or this update of it, has been seen
//	queue/NUMBER   a queuedDocument
//	handed/ID      true: this publication is none of those in the queue
const (
	storeFile    = "watch.db"
	storeBucket  = "watch-1"
	queuePrefix  = "queue/"
	handedPrefix = "handed/"
)

func sourceKey(scope string) string         { return "source/" + digest(scope) }
func documentKey(scope, path string) string { return "document/" + digest(scope, path) }
func itemKey(identity ...string) string     { return "item/" + digest(identity...) }
func queueKey(number uint64) string         { return fmt.Sprintf("%s%016x", queuePrefix, number) }

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// A store is on disk, or else in memory.
type store struct {
	db     *bolt.DB
	memory sync.Map // key to JSON
}

func openStore(dir string) (*store, error) {
	if dir == "" {
		return &store{}, nil
	}
	path := filepath.Join(dir, storeFile)
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Millisecond})
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	err = db.Update(func(tx *bolt.Tx) error {
		if name, _ := tx.Cursor().First(); name != nil && string(name) != storeBucket {
			return errors.New("a newer version of Pathcast has written it")
		}
		_, err := tx.CreateBucketIfNotExists([]byte(storeBucket))
		return err
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), db.Close())
	}
	return &store{db: db}, nil
}

func (s *store) close() error {
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

// load leaves value as it is if the key is absent.
func (s *store) load(key string, value any) error {
	if s.db == nil {
		if encoded, ok := s.memory.Load(key); ok {
			return json.Unmarshal(encoded.([]byte), value)
		}
		return nil
	}
	return s.db.View(func(tx *bolt.Tx) error {
		if encoded := tx.Bucket([]byte(storeBucket)).Get([]byte(key)); encoded != nil {
			return json.Unmarshal(encoded, value)
		}
		return nil
	})
}

// write makes all the changes or none. A nil value deletes its key.
func (s *store) write(changes map[string]any) error {
	if s.db == nil {
		return apply(changes,
			func(key, value []byte) error { s.memory.Store(string(key), value); return nil },
			func(key []byte) error { s.memory.Delete(string(key)); return nil })
	}
	err := s.db.Update(func(tx *bolt.Tx) error {
		bucket := tx.Bucket([]byte(storeBucket))
		return apply(changes, bucket.Put, bucket.Delete)
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", s.db.Path(), err)
	}
	return nil
}

func apply(changes map[string]any, put func(key, value []byte) error, remove func(key []byte) error) error {
	for _, key := range slices.Sorted(maps.Keys(changes)) { // bbolt is slow to insert in any other order
		encoded, err := json.Marshal(changes[key])
		if changes[key] == nil {
			err = remove([]byte(key))
		} else if err == nil {
			err = put([]byte(key), encoded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scan visits, in order, the keys with a prefix that an earlier run left.
func (s *store) scan(prefix string, visit func(key string, value []byte) error) error {
	if s.db == nil {
		return nil
	}
	return s.db.View(func(tx *bolt.Tx) error {
		cursor := tx.Bucket([]byte(storeBucket)).Cursor()
		for key, value := cursor.Seek([]byte(prefix)); bytes.HasPrefix(key, []byte(prefix)); key, value = cursor.Next() {
			if err := visit(string(key), value); err != nil {
				return err
			}
		}
		return nil
	})
}
