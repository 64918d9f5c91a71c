package replica

import (
	"example.com/pathcast/peer/internal/wire"
)

// A Notary is who may write what. [job.Sealer] describes all but its last method.
type Notary interface {
	Prove([]*wire.Record)
	Proven(*wire.Record) bool
	Seal(wire.Message) *wire.Seal
	Genuine(wire.Message, *wire.Seal) bool
	// Payer returns the member whose quota a record counts against. All that no member answers for share the zero one's.
	Payer(*wire.Record) [32]byte
}

// prove completes the proofs of this peer's own records.
func (r *Replica) prove(copies []wire.Record) []wire.Record {
	each := make([]*wire.Record, len(copies))
	for i := range copies {
		each[i] = &copies[i]
	}
	r.notary.Prove(each)
	return copies
}

// genuine lets pass without a proof only what can displace nothing: mail, and the records of format 1.
func (r *Replica) genuine(record *wire.Record) bool {
	return record.Proof == nil && record.Kind != wire.Tombstone || r.notary.Proven(record)
}
