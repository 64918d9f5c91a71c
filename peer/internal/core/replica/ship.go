package replica

import (
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// shipmentTries is how often one page is sent, which takes about a minute.
	shipmentTries = 6
	maxShipments  = 256
)

// A shipment takes records to one peer, a page at a time.
type shipment struct {
	to      ring.ID
	records []wire.Record
	then    func(arrived bool)
	page    *wire.Copy
	retry   turn.Retry
}

// ship sends records to a peer, and calls then when it has stored them or seems gone.
func (r *Replica) ship(to ring.ID, copies []wire.Record, then func(arrived bool)) {
	if len(copies) == 0 || len(r.shipments) >= maxShipments {
		then(len(copies) == 0)
		return
	}
	s := &shipment{to: to, records: copies, then: then}
	r.shipments = append(r.shipments, s)
	r.nextPage(s)
}

// supply is ship for records in some arcs that the peer may well have.
func (r *Replica) supply(to ring.ID, arcs ring.Arcs, copies []wire.Record, then func(arrived bool)) {
	r.sift(&to, arcs, copies, func(rest []wire.Record, silence bool) {
		if silence {
			then(false)
		} else {
			r.ship(to, rest, then)
		}
	})
}

// firstPage returns how many records make a page: at least one, however large.
func firstPage(copies []wire.Record) (count int) {
	for size := 0; count < len(copies); count++ {
		if size += copies[count].Size(); size > pageBytes && count > 0 {
			break
		}
	}
	return count
}

func (r *Replica) nextPage(s *shipment) {
	count := firstPage(s.records)
	if count == 0 {
		r.endShipment(s, true)
		return
	}
	s.page = &wire.Copy{From: r.t.ID(), To: s.to, Ticket: r.t.NewNumber(), Records: r.prove(s.records[:count])}
	s.records = s.records[count:]
	s.retry = turn.Retry{}
	r.sendPage(s)
}

func (r *Replica) sendPage(s *shipment) { r.sendCopy(s.page, &s.retry, func() { r.nextPage(s) }) }

func (r *Replica) endShipment(s *shipment, arrived bool) {
	r.copies.forget(s.page.Ticket)
	r.shipments = slices.DeleteFunc(r.shipments, func(other *shipment) bool { return other == s })
	s.then(arrived)
}

func (r *Replica) tickShipments() {
	for _, s := range slices.Clone(r.shipments) {
		switch {
		case !s.retry.Expired(r.t.Now()):
		case s.retry.Failures >= shipmentTries:
			r.endShipment(s, false)
		default:
			r.sendPage(s)
		}
	}
}
