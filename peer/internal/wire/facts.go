package wire

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Author Pair Label

// Limits on Facts.
const (
	MaxKey        = 1024
	MaxReferences = 256
	MaxMeta       = 16
	MaxMetaBytes  = 2048 // of all names and values
	MaxKeep       = 366 * 24 * time.Hour
)

// Facts are what a publisher signs beside a document. They are stored, as a map.
// A document of format 1 has none, and any other has a Root.
type Facts struct {
	Author    *Author `msg:"a,omitempty"` // nil if the publisher is its own
	Person    *Person `msg:"p,omitempty"` // in a group
	Root      string  `msg:"r,omitempty"` // the root element's local name
	Meta      []Pair  `msg:"m,omitempty"` // sorted by name
	ExpiresMS int64   `msg:"x,omitempty"`
	KeepMS    int64   `msg:"h,omitempty"` // 0 is the usual time, and less is none

	// It has its Effect on its author's documents with this Key or Alias and a lower OrderUS,
	Key     string `msg:"k,omitempty"`
	Alias   string `msg:"l,omitempty"` // an alert's own key, if it was given another
	OrderUS int64  `msg:"o,omitempty"`
	// and on those with these keys or this id, whenever they are published.
	References []string `msg:"f,omitempty"`
	Target     *ring.ID `msg:"t,omitempty"`
	Effect     Effect   `msg:"e,omitempty"`
}

// An Author is the person of whom a publisher is one device.
type Author struct {
	PublicKey [32]byte
	Signature [64]byte // on the device's key
}

// A Pair is a named string.
type Pair struct{ Name, Value string }

// An Effect is what one document does to another. Of several, the greatest counts.
type Effect uint8

// The effects.
const (
	Replace Effect = iota + 1
	Cancel         // it is withdrawn, and stays on record
	Erase          // it is withdrawn, and leaves history
)

// Source returns where the document came from, in words.
func (f *Facts) Source() string {
	for _, pair := range f.Meta {
		if pair.Name == "source" {
			return pair.Value
		}
	}
	return ""
}

// Valid reports whether the facts are within the limits.
func (f *Facts) Valid() bool {
	size := 0
	for _, pair := range f.Meta {
		size += len(pair.Name) + len(pair.Value)
	}
	long := func(key string) bool { return len(key) > MaxKey }
	return len(f.Meta) <= MaxMeta && size <= MaxMetaBytes && len(f.References) <= MaxReferences && f.Effect <= Erase &&
		f.KeepMS <= MaxKeep.Milliseconds() && (f.Person == nil || ValidName(f.Person.Name)) && !long(f.Root) && !long(f.Key) && !long(f.Alias) && !slices.ContainsFunc(f.References, long)
}

// AuthorID names the author that the envelope claims.
func (e *Envelope) AuthorID() ring.ID {
	if e.Facts.Person != nil {
		return e.Facts.Person.ID()
	} else if e.Facts.Author != nil {
		return ring.Hash(e.Facts.Author.PublicKey[:])
	}
	return ring.Hash(e.PublicKey[:])
}

// Meta returns the strings that queries read by meta(name).
func (e *Envelope) Meta() []Pair {
	return append(slices.Clip(e.Facts.Meta), Pair{"author", cmp.Or(e.Facts.AuthorName(), e.AuthorID().String())})
}

// AuthorName is empty outside a group.
func (f *Facts) AuthorName() string {
	if f.Person == nil {
		return ""
	}
	return f.Person.Name
}

// A Handle is a hash of an author and of a key or an id. So nobody can name another's document as their own.
type Handle uint64

// KeyHandle returns the handle of an author's documents with a key.
func KeyHandle(author ring.ID, key string) Handle { return handle(author, 'k', []byte(key)) }

func handle(author ring.ID, kind byte, name []byte) Handle {
	hash := ring.Hash(slices.Concat(author[:], []byte{kind}, name))
	return Handle(binary.BigEndian.Uint64(hash[:]))
}

// A Label is how a document stands to its author's others.
type Label struct {
	ID         Handle
	Keys       []Handle
	References []Handle
	OrderUS    int64
	Effect     Effect
}

// Label is as true as the envelope is.
func (e *Envelope) Label() Label {
	author, id, f := e.AuthorID(), e.ID().Hash(), &e.Facts
	l := Label{ID: handle(author, 'i', id[:]), OrderUS: f.OrderUS, Effect: max(f.Effect, Replace)}
	for _, key := range []string{f.Key, f.Alias} {
		if key != "" {
			l.Keys = append(l.Keys, KeyHandle(author, key))
		}
	}
	for _, key := range f.References {
		l.References = append(l.References, KeyHandle(author, key))
	}
	if f.Target != nil {
		l.References = append(l.References, handle(author, 'i', f.Target[:]))
	}
	return l
}

// Label is the document's, as far as its entry tells.
func (e *InboxEntry) Label() Label {
	author, id := cmp.Or(e.Author, e.Publication.Publisher), e.Publication.Hash()
	l := Label{ID: handle(author, 'i', id[:]), OrderUS: e.PublishedMS * 1000, Effect: Replace}
	if e.Key != "" {
		l.Keys = []Handle{KeyHandle(author, e.Key)}
	}
	return l
}

// Names returns the handles by which others can end the document.
func (l *Label) Names() []Handle { return append(slices.Clip(l.Keys), l.ID) }

// MayEnd reports whether the document can have an effect on any other.
func (l *Label) MayEnd() bool { return len(l.Keys)+len(l.References) > 0 }

// Reach yields each handle that the document ends, with the order below which it does.
func (l *Label) Reach() iter.Seq2[Handle, int64] {
	return func(yield func(Handle, int64) bool) {
		for _, key := range l.Keys {
			if !yield(key, l.OrderUS) {
				return
			}
		}
		for _, reference := range l.References {
			if !yield(reference, math.MaxInt64) {
				return
			}
		}
	}
}

// Ends reports whether the document has its Effect on another.
func (l *Label) Ends(other *Label) bool {
	for name, below := range l.Reach() {
		if other.OrderUS < below && other.ID != l.ID && (name == other.ID || slices.Contains(other.Keys, name)) {
			return true
		}
	}
	return false
}

func (l *Label) valid() bool {
	return len(l.Keys) <= 2 && len(l.References) <= MaxReferences+1 && l.Effect >= Replace && l.Effect <= Erase
}
