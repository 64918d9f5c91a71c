package job

import (
	"crypto/ed25519"
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A Sealer signs one peer's messages and records, and checks those of others. That is too quick to be a job.
type Sealer struct {
	network  [32]byte
	key      ed25519.PrivateKey
	author   *wire.Author
	verifier Verifier
	batches  map[ring.ID]bool // of records, whose seals were found genuine
}

// NewSealer takes a nil author for a peer that is its own.
func NewSealer(network, seed [32]byte, author *wire.Author) *Sealer {
	return &Sealer{network: network, key: ed25519.NewKeyFromSeed(seed[:]), author: author, batches: map[ring.ID]bool{}}
}

func (s *Sealer) seal(part []byte, author *wire.Author) *wire.Seal {
	return &wire.Seal{Device: [32]byte(s.key[ed25519.SeedSize:]), Author: author, Signature: [64]byte(ed25519.Sign(s.key, part))}
}

func (s *Sealer) genuine(part []byte, seal *wire.Seal) bool {
	return seal != nil && (seal.Author == nil || s.verifier.Adopted(s.network, seal.Device, seal.Author)) &&
		ed25519.Verify(seal.Device[:], part, seal.Signature[:])
}

// messagePart is a message as it would be sent, kind included.
func (s *Sealer) messagePart(m wire.Message) []byte {
	return slices.Concat([]byte("pathcast message\x00"), s.network[:], wire.Append(nil, m))
}

// Seal signs a message that has no seal yet, as this device.
func (s *Sealer) Seal(m wire.Message) *wire.Seal { return s.seal(s.messagePart(m), nil) }

// SealAsPerson also shows whose device this is.
func (s *Sealer) SealAsPerson(m wire.Message) *wire.Seal { return s.seal(s.messagePart(m), s.author) }

// Genuine takes a message whose seal has been taken out.
func (s *Sealer) Genuine(m wire.Message, seal *wire.Seal) bool {
	return s.genuine(s.messagePart(m), seal)
}
