package wire

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/pathcast/peer/internal/ring"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Grant Tenure Person Pass Hello Roster

// A Role is what a member of a group may do. Each may do all that the one before it may.
type Role uint8

// The roles. A host cannot grant, and may publish for any member.
const (
	Removed Role = iota
	Reader
	Publisher
	Host
	Admin
)

// Limits on a group.
const (
	MaxPersonName = 64
	MaxTenures    = 8
	MaxChain      = 16
	MaxGrants     = 20_000
	MaxProfile    = 1 << 20
)

// HostName is that of the only member with the role Host.
const HostName = "host"

// ProfileKey is the key of what a person's devices share. No query and no listing finds such a document.
const ProfileKey = "\x00profile"

// A Grant is an admin's word on who has a name. It is stored as it is sent.
type Grant struct {
	Name     string
	Nonce    uint64 // tells apart those who have had the name
	Key      [32]byte
	Role     Role
	SerialMS int64 // the highest counts
	Former   []Tenure

	Issuer    [32]byte
	Signature [64]byte
}

// A Tenure is a key and a role that a name has had, so that what was published under them stays good.
type Tenure struct {
	Nonce   uint64
	Key     [32]byte
	Role    Role
	UntilMS int64
}

// A Person is who a document's author is in a group.
type Person struct {
	Name  string
	Nonce uint64
}

// FoldName is equal for the spellings of one name.
func FoldName(name string) string { return strings.ToLower(name) }

// ValidName reports whether a name is one short line with single spaces, all of which can be seen.
func ValidName(name string) bool {
	return name != "" && len(name) <= MaxPersonName && utf8.ValidString(name) && name == strings.Join(strings.Fields(name), " ") &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}

// ID stays the same when the person gets a new link.
func (p Person) ID() ring.ID { return ring.Hash(Marshal(&Person{FoldName(p.Name), p.Nonce})) }

// Person returns whom the grant is about.
func (g *Grant) Person() Person { return Person{g.Name, g.Nonce} }

// A Pass is the secret part of a personal link.
type Pass struct {
	Seed  [32]byte
	Chain []Grant // from the owner's own to this person's
}

// Hello is the first message on a link in a group.
type Hello struct {
	Device [32]byte
	Author Author
	Chain  []Grant
}

// Roster passes grants on.
type Roster struct {
	Grants []Grant
	Whole  bool    // they are all that the sender has
	Digest ring.ID // of all that the sender has on disk; zero if it does not say
}

// Valid reports whether a grant is within the limits.
func (g *Grant) Valid() bool {
	return ValidName(g.Name) && g.Role <= Admin && len(g.Former) <= MaxTenures && g.SerialMS < 1<<62 && (FoldName(g.Name) == HostName) == (g.Role == Host)
}

func (m *Hello) valid() bool  { return len(m.Chain) <= MaxChain }
func (m *Roster) valid() bool { return len(m.Grants) <= MaxGrants }
