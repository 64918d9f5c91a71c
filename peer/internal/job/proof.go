package job

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Records are signed in batches: the seal is on the root of a Merkle tree, hashed as in RFC 6962,
// and each record carries its way there. A record's expiry is left out, since merging changes it.

// maxBatches bounds a Sealer's memory.
const maxBatches = 1 << 15

func leafOf(r *wire.Record) ring.ID {
	part := slices.Concat([]byte{0, byte(r.Kind)}, r.Key[:], r.ID[:], binary.BigEndian.AppendUint64(nil, r.Proof.Number), r.Value)
	return ring.Hash(part)
}

func parentOf(left, right []byte) ring.ID { return ring.Hash(slices.Concat([]byte{1}, left, right)) }

func (s *Sealer) batchPart(root ring.ID) []byte {
	return slices.Concat([]byte("pathcast records\x00"), s.network[:], root[:])
}

// Prove completes the proofs that have no seal, which must be this peer's own.
func (s *Sealer) Prove(records []*wire.Record) {
	records = slices.DeleteFunc(records, func(r *wire.Record) bool { return r.Proof == nil || r.Proof.Seal != nil })
	for batch := range slices.Chunk(records, 1<<wire.MaxProofDepth) {
		var level []ring.ID
		for i, r := range batch {
			level, r.Proof = append(level, leafOf(r)), &wire.Proof{Number: r.Proof.Number, Leaf: uint8(i)}
		}
		for depth := 0; len(level) > 1; depth++ {
			if len(level)%2 == 1 {
				level = append(level, ring.ID{})
			}
			for i, r := range batch {
				r.Proof.Path = append(r.Proof.Path, level[i>>depth^1])
			}
			for i := range len(level) / 2 {
				level[i] = parentOf(level[2*i][:], level[2*i+1][:])
			}
			level = level[:len(level)/2]
		}
		seal := s.seal(s.batchPart(level[0]), s.author)
		s.remember(nameOf(level[0], seal))
		for _, r := range batch {
			r.Proof.Seal = seal
		}
	}
}

// Proven reports whether a record has a genuine proof, by a peer that may write it.
func (s *Sealer) Proven(r *wire.Record) bool {
	if r.Proof == nil || r.Proof.Seal == nil || !r.MayBeWrittenBy(r.Proof.Seal.Signer()) {
		return false
	}
	root := leafOf(r)
	for depth, sibling := range r.Proof.Path {
		if r.Proof.Leaf>>depth&1 == 0 {
			root = parentOf(root[:], sibling[:])
		} else {
			root = parentOf(sibling[:], root[:])
		}
	}
	name := nameOf(root, r.Proof.Seal)
	if !s.batches[name] && s.genuine(s.batchPart(root), r.Proof.Seal) {
		s.remember(name)
	}
	return s.batches[name]
}

func nameOf(root ring.ID, seal *wire.Seal) ring.ID {
	return ring.Hash(append(wire.Marshal(seal), root[:]...))
}

func (s *Sealer) remember(batch ring.ID) {
	if len(s.batches) >= maxBatches {
		clear(s.batches)
	}
	s.batches[batch] = true
}
