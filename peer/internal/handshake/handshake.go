// Package handshake binds a link to both peers' keys and to the network's secret.
//
//	dialler                                                    answerer
//	   | -- seal(key, sign(offer,  from, to,        description)) --> |
//	   | <- seal(key, sign(answer, from, to, offer, description)) --- |
//	   | <==== DTLS, between the fingerprints in the descriptions ===> |
//
// A peer's id is the hash of its key, so the signature shows that the peer of
// that id chose the fingerprint, and DTLS shows who holds the certificate. Each
// link has certificates of its own, so a replayed offer leads nowhere. The seal
// takes the secret, which whoever carries the messages need not have: the
// server knows only the network's Name.
package handshake

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"slices"

	"example.com/pathcast/peer/internal/ring"
)

// The reasons to refuse an offer or an answer.
var (
	ErrSeal      = errors.New("the description was altered, or sealed with another secret")
	ErrIdentity  = errors.New("the description's key is not that of the id that it claims")
	ErrSignature = errors.New("the description was not signed for this link")
)

// Name returns the public name of the network that has a secret. The open
// network's secret is empty.
func Name(secret string) [32]byte { return derive("name", secret) }

func derive(purpose, secret string) [32]byte {
	return sha256.Sum256([]byte("pathcast network " + purpose + "\x00" + secret))
}

// A Party is one peer's end of all its handshakes.
type Party struct {
	key     ed25519.PrivateKey
	id      ring.ID
	network [32]byte
	seal    cipher.AEAD
}

// New returns the party that has a key, in the network that has a secret.
func New(key ed25519.PrivateKey, secret string) *Party {
	sealingKey := derive("seal", secret)
	block, _ := aes.NewCipher(sealingKey[:])       // fails only on a key's length
	seal, _ := cipher.NewGCMWithRandomNonce(block) // fails only on other ciphers
	return &Party{key: key, id: ring.Hash(key.Public().(ed25519.PublicKey)), network: Name(secret), seal: seal}
}

// Seal wraps a description for another peer. If it is an answer, offer is the
// sealed offer that it answers; otherwise offer is nil.
func (p *Party) Seal(to ring.ID, description, offer []byte) []byte {
	signature := ed25519.Sign(p.key, p.statement(p.id, to, description, offer))
	return p.seal.Seal(nil, nil, slices.Concat(p.key.Public().(ed25519.PublicKey), signature, description), nil)
}

// Open checks that sealed is what from's Seal made for this party, with the same
// offer, and returns the description.
func (p *Party) Open(from ring.ID, sealed, offer []byte) ([]byte, error) {
	const header = ed25519.PublicKeySize + ed25519.SignatureSize
	plain, err := p.seal.Open(nil, nil, sealed, nil)
	if err != nil || len(plain) < header {
		return nil, ErrSeal
	}
	key, signature, description := plain[:ed25519.PublicKeySize], plain[ed25519.PublicKeySize:header], plain[header:]
	if ring.Hash(key) != from {
		return nil, ErrIdentity
	}
	if !ed25519.Verify(key, p.statement(from, p.id, description, offer), signature) {
		return nil, ErrSignature
	}
	return description, nil
}

// statement is what gets signed. The hash of no offer marks an offer.
func (p *Party) statement(from, to ring.ID, description, offer []byte) []byte {
	answered := sha256.Sum256(offer)
	return slices.Concat([]byte("pathcast link 1\x00"), p.network[:], from[:], to[:], answered[:], description)
}
