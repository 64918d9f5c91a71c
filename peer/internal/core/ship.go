package core

import (
	"slices"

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
	retry   retry
}

// ship sends records to a peer, and calls then when it has stored them or seems gone.
func (c *Core) ship(to ring.ID, copies []wire.Record, then func(arrived bool)) {
	if len(copies) == 0 || len(c.copying.shipments) >= maxShipments {
		then(len(copies) == 0)
		return
	}
	s := &shipment{to: to, records: copies, then: then}
	c.copying.shipments = append(c.copying.shipments, s)
	c.nextPage(s)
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

func (c *Core) nextPage(s *shipment) {
	count := firstPage(s.records)
	if count == 0 {
		c.endShipment(s, true)
		return
	}
	s.page = &wire.Copy{From: c.id, To: s.to, Ticket: c.newNumber(), Records: s.records[:count]}
	s.records = s.records[count:]
	s.retry.restart(c.now, sizeOfAll(s.page.Records))
	c.copying.onAck[s.page.Ticket] = func() { c.nextPage(s) }
	c.sendTo(s.to, s.page)
}

func (c *Core) endShipment(s *shipment, arrived bool) {
	delete(c.copying.onAck, s.page.Ticket)
	c.copying.shipments = remove(c.copying.shipments, s)
	s.then(arrived)
}

func (c *Core) tickShipments() {
	for _, s := range slices.Clone(c.copying.shipments) {
		switch {
		case !s.retry.expired(c.now):
		case s.retry.failures >= shipmentTries:
			c.endShipment(s, false)
		default:
			s.retry.start(c.now, sizeOfAll(s.page.Records))
			c.sendTo(s.to, s.page)
		}
	}
}
