// Package rogue writes what a member of a group would send if its program ignored
// the rules. Tests put that on the links of a peer, in the simulator and over WebRTC.
package rogue

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A Member signs with the keys of one device and its person. Of another, it uses only what is public.
type Member struct {
	network, seed, device [32]byte
	author                *wire.Author
	person                wire.Person
	sealer                *job.Sealer
	runner                *job.Runner
	count                 uint32
}

// New takes a device's seed, and the pass in its person's link.
func New(network, seed [32]byte, pass wire.Pass) *Member {
	device := [32]byte(ed25519.NewKeyFromSeed(seed[:])[ed25519.SeedSize:])
	author := job.Adopt(network, pass.Seed, device)
	return &Member{
		network: network, seed: seed, device: device, author: author, person: pass.Chain[len(pass.Chain)-1].Person(),
		sealer: job.NewSealer(network, seed, author), runner: job.NewRunner(),
	}
}

func (m *Member) id() ring.ID { return ring.Hash(m.device[:]) }

// next counts from far above the numbers of the device's own core.
func (m *Member) next() uint32 {
	m.count++
	return 1<<31 + m.count
}

// Frame makes a message fit for any link, whose other end will route it on.
func (m *Member) Frame(message wire.Routable) []byte {
	return wire.Append(nil, &wire.Routed{Serial: m.next(), Hops: 1, Body: message})
}

// Publish sends a document to some peers' inboxes and histories in a member's name. For another's
// it tries more and more of what that member's documents show: the name, the adoption, and the device's key.
func (m *Member) Publish(name, document string, as *Member, now time.Time, to []ring.ID) (messages []wire.Routable) {
	claims := []struct{ adoption, device *Member }{{m, m}, {as, m}, {as, as}}
	for _, claim := range slices.Compact(claims) {
		draft := wire.Envelope{PublicKey: claim.device.device, Number: uint64(now.UnixMicro()) + uint64(m.next()), Name: name, PublishedMS: now.UnixMilli()}
		draft.Facts = wire.Facts{Author: claim.adoption.author, Person: &as.person}
		envelope := m.runner.Run(job.Job{Kind: job.Prepare, Network: m.network, Seed: m.seed, Document: []byte(document), Envelope: draft}).Envelope
		kept := wire.Kept{Envelope: envelope, StampUS: now.UnixMicro(), Expires: wire.LastDay(&envelope.Facts, now.UnixMicro(), false)}
		for _, peer := range to {
			messages = append(messages,
				&wire.Delivery{Envelope: envelope, Recipients: []wire.Recipient{{Subscriber: peer, Sequence: 1, Settled: true}}},
				&wire.Keep{From: m.id(), Key: peer, Ticket: uint64(m.next()), Copy: true, Documents: []wire.Kept{kept}})
		}
	}
	return messages
}

// Overwrite tries to delete another's record, and to put a useless subscription in its place:
// with no proof, with this member's, and with the record's own.
func (m *Member) Overwrite(victim wire.Record, holders []ring.ID) []wire.Routable {
	var useless wire.Subscription
	_ = wire.Unmarshal(victim.Value, &useless) // mail names no subscriber
	useless.Query, useless.Structural = wire.Query{Text: "/useless"}, false
	var forged []wire.Record
	for _, record := range []wire.Record{{Kind: wire.Tombstone}, {Kind: wire.SubscriptionRecord, Value: wire.Marshal(&useless)}} {
		record.Key, record.ID, record.Expires = victim.Key, victim.ID, victim.Expires+9
		own, stolen := record, record
		if own.Proof, stolen.Proof = new(wire.Proof), victim.Proof; victim.Proof != nil {
			own.Proof.Number = victim.Proof.Number
		}
		m.sealer.Prove([]*wire.Record{&own})
		forged = append(forged, record, own, stolen)
	}
	return m.plant(forged, holders)
}

// Flood writes about so many bytes of records at a holder's own key: half of them with
// no proof, and half well signed, each in the place of a small one that went before.
func (m *Member) Flood(holder ring.ID, bytes int) (messages []wire.Routable) {
	const recordBytes = wire.MaxQuery - 100
	large := func() wire.Record {
		state := fmt.Sprint("/", m.id(), m.next(), strings.Repeat("x", recordBytes))
		return wire.Record{Key: holder, ID: wire.StateKey(state), Expires: 1 << 20, Value: []byte(state)}
	}
	for ; bytes > 0; bytes -= 2 * recordBytes {
		signed, unsigned := large(), large()
		small := signed
		small.Value, signed.Proof = nil, new(wire.Proof)
		m.sealer.Prove([]*wire.Record{&signed})
		messages = append(messages, m.plant([]wire.Record{small, signed, unsigned}, []ring.ID{holder})...)
	}
	return messages
}

// plant sends records both as writes and as copies.
func (m *Member) plant(records []wire.Record, holders []ring.ID) (messages []wire.Routable) {
	for _, record := range records {
		messages = append(messages, &wire.Put{Origin: m.id(), Writes: []wire.Write{{Ticket: uint64(m.next()), Record: record}}})
	}
	for _, holder := range holders {
		messages = append(messages, &wire.Copy{From: m.id(), To: holder, Records: records})
	}
	return messages
}

// Acknowledge says that another member has a document: with no seal, with this member's, and with one that is renamed.
func (m *Member) Acknowledge(id wire.PublicationID, as *Member) []wire.Routable {
	plain := wire.DeliveryAck{Publisher: id.Publisher, Numbers: []uint64{id.Number}, Outcome: wire.Delivered}
	unsealed, own, renamed := plain, plain, plain
	unsealed.About, own.Seal, renamed.Seal = new(as.id()), m.sealer.Seal(&plain), m.sealer.Seal(&plain)
	renamed.Seal.Device = as.device
	return []wire.Routable{&unsealed, &own, &renamed}
}
