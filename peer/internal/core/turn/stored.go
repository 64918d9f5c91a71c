package turn

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/pathcast/peer/internal/ring"
)

// StatePrefix starts the keys that the layers read at the start.
const StatePrefix = "core/"

const memoKey = StatePrefix + "clock" // wire.Clock

// An Entry is a stored value. A nil Value deletes the key.
type Entry struct {
	Key   string
	Value []byte
}

// Stored is what an earlier run left under StatePrefix, in order of key.
type Stored []Entry

// Each reads the entries under a prefix. It gives read the rest of each key.
func (s Stored) Each(prefix string, read func(name string, value []byte) error) error {
	first, _ := slices.BinarySearchFunc(s, prefix, func(e Entry, prefix string) int { return strings.Compare(e.Key, prefix) })
	for _, entry := range s[first:] {
		name, ok := strings.CutPrefix(entry.Key, prefix)
		if !ok {
			break
		}
		if err := read(name, entry.Value); err != nil {
			return fmt.Errorf("the stored value %q is damaged: %w", entry.Key, err)
		}
	}
	return nil
}

// EachNumbered is Each for keys that NumberKey made.
func (s Stored) EachNumbered(prefix string, read func(number uint64, value []byte) error) error {
	return s.Each(prefix, func(name string, value []byte) error {
		number, err := strconv.ParseUint(name, 16, 64)
		if err != nil {
			return err
		}
		return read(number, value)
	})
}

// EachOfPeer is Each for keys that end in a peer's id.
func (s Stored) EachOfPeer(prefix string, read func(peer ring.ID, value []byte) error) error {
	return s.Each(prefix, func(name string, value []byte) error {
		id, err := hex.DecodeString(name)
		if err != nil || len(id) != len(ring.ID{}) {
			return fmt.Errorf("%q is not a peer's id", name)
		}
		return read(ring.ID(id), value)
	})
}

// NumberKey returns a key that sorts by its number.
func NumberKey(prefix string, number uint64) string { return fmt.Sprintf("%s%016x", prefix, number) }
