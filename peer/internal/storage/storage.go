// Package storage keeps a peer's identity and state: in a bbolt file natively,
// in IndexedDB in a tab, or in memory.
package storage

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"

	"example.com/pathcast/peer/internal/ring"
)

// Format is the version of all that a store holds. A release opens every
// format up to its own.
const Format = 1

const (
	formatKey = "format"
	seedKey   = "identity"
)

// Errors that callers tell apart.
var (
	ErrInUse    = errors.New("another peer is using it")
	ErrNotFound = errors.New("there is no such identity")
	errDamaged  = errors.New("it is damaged")
)

// An Entry is a stored value. In a Write, a nil Value deletes the key.
type Entry struct {
	Key   string
	Value []byte
}

// A Store is a sorted map from ASCII keys to bytes, safe for concurrent use.
type Store interface {
	// Get returns nil for an absent key.
	Get(key string) ([]byte, error)
	// Scan returns the entries whose keys have a prefix, sorted.
	Scan(prefix string) ([]Entry, error)
	// Write applies all entries in order, or none, and returns when they are on disk.
	Write(entries []Entry) error
	Close() error
}

// A Place says which store to open.
type Place struct {
	Data    string // a folder or a browser's profile; empty for memory
	Network string // the network's name
	// Only a browser uses these.
	Server   string
	Identity string
}

// A Seed is the secret from which a peer's key is derived.
type Seed [ed25519.SeedSize]byte

// ID returns the id of the peer that has the seed.
func (s Seed) ID() ring.ID {
	return ring.Hash(ed25519.NewKeyFromSeed(s[:]).Public().(ed25519.PublicKey))
}

// Open returns a store that no other peer has open, and the identity in it.
func Open(place Place) (Store, Seed, error) {
	var fresh Seed
	rand.Read(fresh[:])
	if place.Data == "" {
		return &memory{values: map[string][]byte{}}, fresh, nil
	}
	store, err := openLasting(place, fresh)
	if err != nil {
		return nil, Seed{}, err
	}
	seed, err := identify(store, fresh)
	if err != nil {
		_ = store.Close()
		return nil, Seed{}, err
	}
	return store, seed, nil
}

// identify checks the store's format and returns its seed. An empty store gets the fresh one.
func identify(store Store, fresh Seed) (Seed, error) {
	format, err := store.Get(formatKey)
	if err != nil {
		return Seed{}, err
	}
	if format == nil {
		return fresh, store.Write([]Entry{{formatKey, []byte(strconv.Itoa(Format))}, {seedKey, fresh[:]}})
	}
	version, err := strconv.Atoi(string(format))
	if err != nil {
		return Seed{}, errDamaged
	}
	if version > Format {
		return Seed{}, fmt.Errorf("a newer Pathcast wrote it, in format %d, and this one reads up to format %d", version, Format)
	}
	seed, err := store.Get(seedKey)
	if err != nil {
		return Seed{}, err
	}
	if len(seed) != len(Seed{}) {
		return Seed{}, errDamaged
	}
	return Seed(seed), nil
}
