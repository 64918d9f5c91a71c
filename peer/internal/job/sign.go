package job

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"example.com/pathcast/peer/internal/wire"
)

// All that is signed names its purpose and its network, so that the signature is worth nothing elsewhere.

func signedPart(network [32]byte, e *wire.Envelope) []byte {
	part := []byte("pathcast publication\x00") // all that format 1 had
	if facts := wire.Marshal(&e.Facts); len(facts) > 1 {
		part = append([]byte("pathcast publication with facts\x00"), facts...)
	}
	body := sha256.Sum256(e.Body)
	part = binary.BigEndian.AppendUint64(append(part, network[:]...), e.Number)
	part = binary.BigEndian.AppendUint64(part, uint64(e.PublishedMS))
	return append(append(part, body[:]...), e.Name...)
}

func devicePart(network, device [32]byte) []byte {
	return slices.Concat([]byte("pathcast device\x00"), network[:], device[:])
}

// Adopt makes a publisher's key one of an author's devices.
func Adopt(network, authorSeed, device [32]byte) *wire.Author {
	key := ed25519.NewKeyFromSeed(authorSeed[:])
	return &wire.Author{PublicKey: [32]byte(key[ed25519.SeedSize:]), Signature: [64]byte(ed25519.Sign(key, devicePart(network, device)))}
}

// maxDevices bounds a Verifier's memory.
const maxDevices = 1024

// A Verifier checks envelopes, and remembers whose devices their publishers are. The zero value is ready.
type Verifier struct{ adopted map[adoption]bool }

type adoption struct {
	network, device [32]byte
	author          wire.Author
}

// Adopted reports whether a device is an author's.
func (v *Verifier) Adopted(network, device [32]byte, author *wire.Author) bool {
	if v.adopted[adoption{network, device, *author}] {
		return true
	} else if !ed25519.Verify(author.PublicKey[:], devicePart(network, device), author.Signature[:]) {
		return false
	}
	if v.adopted == nil || len(v.adopted) >= maxDevices {
		v.adopted = map[adoption]bool{}
	}
	v.adopted[adoption{network, device, *author}] = true
	return true
}

func (v *Verifier) authored(network [32]byte, e *wire.Envelope) bool {
	return e.Facts.Author == nil || v.Adopted(network, e.PublicKey, e.Facts.Author)
}

// Genuine reports whether an envelope is from the publisher and the author that it names.
func (v *Verifier) Genuine(network [32]byte, e *wire.Envelope) bool {
	return v.authored(network, e) && ed25519.Verify(e.PublicKey[:], signedPart(network, e), e.Signature[:])
}

func (r *Runner) verify(j *Job, result *Result) {
	for i := range j.Documents {
		if r.verifier.Genuine(j.Network, &j.Documents[i]) {
			result.Matched = append(result.Matched, i)
		}
	}
}
