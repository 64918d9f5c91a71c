package job

import (
	"crypto/ed25519"
	"slices"

	"example.com/pathcast/peer/internal/wire"
)

// A Sealer signs one peer's messages, and checks those of others. That is too quick to be a job.
type Sealer struct {
	network  [32]byte
	key      ed25519.PrivateKey
	author   *wire.Author
	verifier Verifier
}

// NewSealer takes a nil author for a peer that is its own.
func NewSealer(network, seed [32]byte, author *wire.Author) *Sealer {
	return &Sealer{network: network, key: ed25519.NewKeyFromSeed(seed[:]), author: author}
}

// sealedPart is the message as it is sent, kind included, with a blank signature.
func (s *Sealer) sealedPart(m wire.Message, seal *wire.Seal) []byte {
	signature := seal.Signature
	seal.Signature = [64]byte{}
	defer func() { seal.Signature = signature }()
	return slices.Concat([]byte("pathcast message\x00"), s.network[:], wire.Append(nil, m))
}

// Seal fills in a seal that is a field of m.
func (s *Sealer) Seal(m wire.Message, seal *wire.Seal) {
	*seal = wire.Seal{Device: [32]byte(s.key[ed25519.SeedSize:]), Author: s.author}
	seal.Signature = [64]byte(ed25519.Sign(s.key, s.sealedPart(m, seal)))
}

// Genuine reports whether a message is from the peer and the author that its seal names.
func (s *Sealer) Genuine(m wire.Message, seal *wire.Seal) bool {
	return (seal.Author == nil || s.verifier.Adopted(s.network, seal.Device, seal.Author)) &&
		ed25519.Verify(seal.Device[:], s.sealedPart(m, seal), seal.Signature[:])
}
