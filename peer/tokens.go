package peer

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/profile"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

// A token is its person's public key, a dot, and a secret whose hash is in their
// profile. A brief one has an end and a signature in place of the secret.

const (
	maxTokens    = 64
	briefToken   = 10 * time.Minute
	readOnlyMark = ".read"
)

// A Token lets a script use the routes of a group's host, with its person's role.
type Token struct {
	Name string    `json:"name"`
	Made time.Time `json:"made"`
}

var errBadToken = &Error{Code: CodeNotAllowed, Message: "the token is wrong, has been revoked, or belongs to a link that is no longer good"}

func (p *Peer) tokenPrefix() string {
	key := roster.PublicKey(p.address.group.Pass.Seed)
	return linkEncoding.EncodeToString(key[:]) + "."
}

// tokenKey begins like the token, so that those of an earlier link can be told apart.
func tokenKey(token string) string {
	hash := sha256.Sum256([]byte(token))
	return token[:8] + linkEncoding.EncodeToString(hash[:])
}

// Tokens returns those of this peer's person, oldest first.
func (p *Peer) Tokens(ctx context.Context) (tokens []Token, err error) {
	if p.address.group == nil {
		return nil, errNoGroup
	} else if err := p.exchangeProfile(ctx); err != nil {
		return nil, err
	}
	p.input(func() {
		for key, fact := range p.roaming.Tokens {
			if fact.Holds && strings.HasPrefix(key, p.tokenPrefix()[:8]) {
				tokens = append(tokens, Token{fact.Text, instant(fact.SinceMS).UTC()})
			}
		}
	})
	sorting.Stable(tokens, func(a, b Token) int { return cmp.Or(a.Made.Compare(b.Made), cmp.Compare(a.Name, b.Name)) })
	return tokens, nil
}

// NewToken returns a token, which is not stored and cannot be shown again. One that is read-only has a reader's role.
func (p *Peer) NewToken(ctx context.Context, name string, readOnly bool) (string, error) {
	tokens, err := p.Tokens(ctx)
	switch name = tidyName(name); {
	case err != nil:
		return "", err
	case !wire.ValidName(name) || slices.ContainsFunc(tokens, func(t Token) bool { return t.Name == name }):
		return "", &Error{Code: CodeArgument, Message: "a token needs a short name of one line, which no other of yours has"}
	case len(tokens) >= maxTokens:
		return "", overLimit("the number of tokens", maxTokens, "for one person")
	}
	token := p.tokenPrefix() + rand.Text()
	if readOnly {
		token += readOnlyMark
	}
	p.input(func() { profile.Set(p.roaming.Tokens, tokenKey(token), true, name, p.core.WallMS()) })
	return token, p.exchangeProfile(ctx)
}

// RevokeToken ends the token with a name.
func (p *Peer) RevokeToken(ctx context.Context, name string) error {
	if _, err := p.Tokens(ctx); err != nil {
		return err
	}
	found := false
	p.input(func() {
		for key, fact := range p.roaming.Tokens {
			if fact.Holds && fact.Text == tidyName(name) {
				found = profile.Set(p.roaming.Tokens, key, false, "", p.core.WallMS())
			}
		}
	})
	if !found {
		return &Error{Code: CodeNotFound, Message: "you have no token with that name"}
	}
	return p.exchangeProfile(ctx)
}

func (p *Peer) briefPart(end []byte) []byte {
	return slices.Concat([]byte("pathcast token\x00"+p.place.Network), end)
}

// BriefToken returns a token for ten minutes, which needs no word to the network.
func (p *Peer) BriefToken() (string, error) {
	if p.address.group == nil {
		return "", errNoGroup
	}
	var end []byte
	p.input(func() { end = binary.BigEndian.AppendUint64(nil, uint64(p.core.WallMS()+briefToken.Milliseconds())) })
	signature := ed25519.Sign(ed25519.NewKeyFromSeed(p.address.group.Pass.Seed[:]), p.briefPart(end))
	return p.tokenPrefix() + linkEncoding.EncodeToString(append(end, signature...)), nil
}

// ReadOnly reports whether a token says that it is. The mark is part of its secret.
func ReadOnly(token string) bool { return strings.HasSuffix(token, readOnlyMark) }

// Bearer returns whose a token is. It is for a group's host, which has every profile on its own disk.
func (p *Peer) Bearer(ctx context.Context, token string) (Member, error) {
	prefix, secret, _ := strings.Cut(token, ".")
	key, _ := linkEncoding.DecodeString(prefix)
	var m *roster.Member
	var nowMS int64
	p.input(func() {
		if g := p.core.Group(); g != nil && len(key) == ed25519.PublicKeySize {
			m, nowMS = g.ByKey([32]byte(key)), p.core.WallMS()
		}
	})
	if m == nil {
		return Member{}, errBadToken
	}
	if brief, _ := linkEncoding.DecodeString(secret); len(brief) == 8+ed25519.SignatureSize {
		left := time.Duration(int64(binary.BigEndian.Uint64(brief))-nowMS) * time.Millisecond
		if left < 0 || left > 2*briefToken || !ed25519.Verify(key, p.briefPart(brief[:8]), brief[8:]) {
			return Member{}, errBadToken
		}
		return newMember(m), nil
	}
	theirs, err := p.findProfile(ctx, m.Person(), true)
	if err == nil && !theirs.Tokens[tokenKey(token)].Holds {
		err = errBadToken
	}
	if ReadOnly(token) {
		return Member{Name: m.Name, Role: Reader}, err
	}
	return newMember(m), err
}
