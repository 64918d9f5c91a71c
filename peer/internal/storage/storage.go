// Package storage keeps a peer's identity and state: in a bbolt file natively,
// in IndexedDB in a tab, or in memory.
package storage

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"

	"example.com/pathcast/internal/kv"
	"example.com/pathcast/peer/internal/ring"
)

// Format is the version of all that a store holds. A release opens every
// format up to its own.
const Format = 2

const (
	formatKey = "format"
	seedKey   = "identity"
)

// Errors that callers tell apart.
var (
	ErrInUse    = kv.ErrInUse
	ErrNotFound = errors.New("there is no such identity")
	errDamaged  = errors.New("it is damaged")
)

// An OtherServerError says that a folder holds the open network of another server.
type OtherServerError struct{ Stored, Given string }

func (e *OtherServerError) Error() string {
	return fmt.Sprintf("it belongs to the open network of %s, and not to that of %s", e.Stored, e.Given)
}

// A Store is in memory, in a file or in IndexedDB.
type Store = kv.Store

type Entry = kv.Entry

// A Place says which store to open.
type Place struct {
	Data      string // a folder or a browser's profile; empty for memory
	Network   string // the network's name
	Private   bool   // the network has a secret
	Server    string
	MovedFrom string // a server whose open network a folder may bring along
	Identity  string // in a browser
	Person    string // in a group; a browser keeps their stores apart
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
		return kv.Memory(), fresh, nil
	}
	store, err := openLasting(place, fresh)
	if err != nil {
		return nil, Seed{}, err
	}
	seed, err := identify(store, fresh)
	if err == nil {
		err = bind(store, place)
	}
	if err != nil {
		_ = store.Close()
		return nil, Seed{}, err
	}
	return store, seed, nil
}

// FormatEntry must go with the first write to a store, so that an earlier release refuses it from then on.
func FormatEntry() Entry { return Entry{Key: formatKey, Value: []byte(strconv.Itoa(Format))} }

// identify checks the store's format and returns its seed. An empty store gets the fresh one.
func identify(store Store, fresh Seed) (Seed, error) {
	format, err := store.Get(formatKey)
	if err != nil {
		return Seed{}, err
	}
	if format == nil {
		return fresh, store.Write([]Entry{FormatEntry(), {Key: seedKey, Value: fresh[:]}})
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
