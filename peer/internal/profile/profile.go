// Package profile is what a person's devices share in a group: subscriptions, read marks and tokens.
// Each fact has a time, and the later of two counts, so copies merge in any order.
package profile

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"maps"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/wire"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false

// A Profile is stored, and sent as a document.
type Profile struct {
	Subscriptions map[string]Fact // by the query's Key; the text is the label
	Read          map[string]Fact // by the document's id
	Tokens        map[string]Fact // by the token's hash; the text is its name
}

// A Fact holds, or has ended.
type Fact struct {
	Holds   bool   `msg:"h"`
	TimeMS  int64  `msg:"t"`
	SinceMS int64  `msg:"s,omitempty"` // when it first held
	Text    string `msg:"x,omitempty"`
}

// Of each kind the latest facts are kept, up to these. An ended one that is dropped may come back from a device that was long away.
const (
	maxFacts = 4000
	maxBytes = 200 << 10
)

// New returns an empty profile.
func New() *Profile { return &Profile{map[string]Fact{}, map[string]Fact{}, map[string]Fact{}} }

func compareFacts(a, b Fact) int {
	weight := map[bool]int{false: 1}
	return cmp.Or(cmp.Compare(a.TimeMS, b.TimeMS), weight[a.Holds]-weight[b.Holds], cmp.Compare(a.Text, b.Text))
}

// Set notes what a user has done, after all that is known of it, and reports whether that is a change.
func Set(facts map[string]Fact, key string, holds bool, text string, nowMS int64) bool {
	old := facts[key]
	if old.Holds == holds && (old.Text == text || !holds) {
		return false
	}
	fact := Fact{Holds: holds, TimeMS: max(nowMS, old.TimeMS+1)}
	if holds {
		fact.SinceMS, fact.Text = cmp.Or(old.SinceMS, nowMS), text
	}
	facts[key] = fact
	return true
}

// Merge takes another copy, and reports whether that lacks anything.
func (p *Profile) Merge(other *Profile) (lacking bool) {
	for _, pair := range [][2]map[string]Fact{{p.Subscriptions, other.Subscriptions}, {p.Read, other.Read}, {p.Tokens, other.Tokens}} {
		own, theirs := pair[0], pair[1]
		for key, fact := range theirs {
			if compareFacts(own[key], fact) < 0 {
				own[key] = fact
			}
		}
		trim(own)
		lacking = lacking || !maps.Equal(own, theirs)
	}
	return lacking
}

func trim(facts map[string]Fact) {
	size := 0
	for i, key := range sorting.Of(maps.Keys(facts), func(a, b string) int { return cmp.Or(compareFacts(facts[b], facts[a]), cmp.Compare(a, b)) }) {
		if size += len(key) + len(facts[key].Text) + 24; i >= maxFacts || size > maxBytes {
			delete(facts, key)
		}
	}
}

const start, end = "<profile>", "</profile>"

// Document returns the profile as XML.
func (p *Profile) Document() []byte {
	p.Merge(New())
	return append(base64.StdEncoding.AppendEncode([]byte(start), wire.Marshal(p)), end...)
}

// Parse takes what is malformed as empty.
func Parse(document []byte) *Profile {
	var stored Profile
	packed, _ := base64.StdEncoding.AppendDecode(nil, bytes.TrimSuffix(bytes.TrimPrefix(document, []byte(start)), []byte(end)))
	p := New()
	if wire.Unmarshal(packed, &stored) == nil {
		p.Merge(&stored)
	}
	return p
}
