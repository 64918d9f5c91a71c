package publisher

import (
	"fmt"
	"maps"
	"strings"

	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/peer"
)

// Facts are what a user says of documents, as it was typed.
type Facts struct {
	Key, Expires, Keep string
	Meta               []string // NAME=VALUE
}

// Parse returns a document that has the facts. Errors name each by a prefix and its name.
func (f Facts) Parse(prefix string) (d peer.Document, err error) {
	d.Key, d.Meta = f.Key, map[string]string{}
	if d.Expires, err = period.Ahead(f.Expires); err != nil {
		return d, fmt.Errorf("%sexpires: %w", prefix, err)
	}
	if d.Keep, err = period.Keep(f.Keep); err != nil {
		return d, fmt.Errorf("%skeep: %w", prefix, err)
	}
	for _, pair := range f.Meta {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return d, fmt.Errorf("%smeta takes NAME=VALUE, not %q", prefix, pair)
		} else if _, twice := d.Meta[name]; twice {
			return d, fmt.Errorf("%smeta names %q twice", prefix, name)
		}
		d.Meta[name] = value
	}
	return d, d.Check()
}

// WithFacts gives a document what the user has said, which counts for more than what its source says.
func WithFacts(d, said peer.Document) peer.Document {
	if said.Key != "" {
		d.Key = said.Key
	}
	if !said.Expires.IsZero() {
		d.Expires = said.Expires
	}
	meta := map[string]string{}
	maps.Copy(meta, d.Meta)
	maps.Copy(meta, said.Meta)
	d.Keep, d.Meta, d.For = said.Keep, meta, said.For
	return d
}
