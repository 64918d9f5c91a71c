package peer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/storage"
	"example.com/pathcast/peer/internal/wire"
)

// KeepNothing is a [Document.Keep] that keeps it only until the
// subscribers that it was sent to have it. Nobody else can catch up on it or find it.
const KeepNothing time.Duration = -1

// Check reports what is wrong with a document apart from its Bytes.
func (d *Document) Check() error {
	_, err := d.facts()
	return err
}

func (d *Document) facts() (wire.Facts, error) {
	f, size := wire.Facts{Key: d.Key, KeepMS: cmp.Or(d.Keep.Milliseconds(), int64(cmp.Compare(d.Keep, 0)))}, 0
	if !d.Expires.IsZero() {
		f.ExpiresMS = max(d.Expires.UnixMilli(), 1)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Meta)) {
		if name == "" || name == "author" {
			return f, &Error{Code: CodeArgument, Message: fmt.Sprintf("meta cannot have the name %q", name)}
		}
		f.Meta, size = append(f.Meta, wire.Pair{Name: name, Value: d.Meta[name]}), size+len(name)+len(d.Meta[name])
	}
	switch {
	case d.Key == wire.ProfileKey:
		return f, &Error{Code: CodeArgument, Message: "that key is reserved"}
	case len(d.Name) > wire.MaxName:
		return f, overLimit("the document's name", wire.MaxName, "bytes")
	case len(d.Key) > wire.MaxKey:
		return f, overLimit("the key", wire.MaxKey, "bytes")
	case len(d.Meta) > wire.MaxMeta:
		return f, overLimit("meta", wire.MaxMeta, "names")
	case size > wire.MaxMetaBytes:
		return f, overLimit("meta", wire.MaxMetaBytes, "bytes")
	case d.Keep > wire.MaxKeep:
		return f, overLimit("keep", int(wire.MaxKeep.Hours()/24), "days")
	}
	return f, nil
}

// authorSeed is zero for a peer that is its own author. One secret gives unrelated keys in two networks.
func authorSeed(secret string, place storage.Place) (seed storage.Seed, err error) {
	if secret == "" {
		secret, err = storage.Author(place)
	}
	if secret == "" {
		return seed, err
	}
	return sha256.Sum256([]byte("pathcast author\x00" + place.Network + secret)), nil
}
