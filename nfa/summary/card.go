package summary

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/nfa/xmldoc"
)

// A card has one document's ranges and its chief facts: names, whole words and short values. Each
// fact is a place among 4,096 times as many, so about one in 4,096 is believed in vain. Written out
// it is the ranges, as in a summary, the number of places, and the gaps between those that are taken.
type card struct {
	ranges ranges
	places uint64
	taken  []uint32
}

const (
	placesPerFact = 1 << 12
	maxCardFacts  = 1 << 14
)

// Card describes a document with its meta strings, in about two bytes for each different word and at
// most 48 KiB. It is empty for a document that has too many, and then may match any query.
func Card(doc *xmldoc.Document) []byte {
	r := newReader(doc, new(filter))
	defer r.release()
	r.marks = map[uint32]bool{}
	if !r.read() || len(r.marks) > maxCardFacts {
		return nil
	}
	c := card{places: uint64(len(r.marks)) * placesPerFact}
	for _, m := range r.measures {
		c.ranges.add(m)
	}
	for mark := range r.marks {
		c.taken = append(c.taken, c.placeOf(mark))
	}
	slices.Sort(c.taken)
	data, last := binary.AppendUvarint(c.ranges.appendTo(nil), c.places), uint32(0)
	for _, place := range c.taken {
		data, last = binary.AppendUvarint(data, uint64(place-last)), place
	}
	return data
}

// BareCard is for a document that no query is to find. It gives nothing away.
func BareCard() []byte { return []byte{0, 0} }

// CardMayMatch is true if the document that a [Card] describes matches any of some queries, or if the card is damaged.
func CardMayMatch(data []byte, queries []Needs) bool {
	c := new(card)
	return !c.read(data) || len(c.taken) > 0 && slices.ContainsFunc(queries, func(n Needs) bool { return n.need.isMetBy(c) })
}

func (c *card) read(data []byte) bool {
	c.ranges, data = readRanges(data)
	places, size := binary.Uvarint(data)
	if size <= 0 || places > maxCardFacts*placesPerFact {
		return false
	}
	c.places, c.taken, data = places, make([]uint32, places/placesPerFact), data[size:]
	last := uint32(0)
	for i := range c.taken {
		gap, size := binary.Uvarint(data)
		if size <= 0 {
			return false
		}
		last += uint32(gap)
		c.taken[i], data = last, data[size:]
	}
	return len(data) == 0
}

func (c *card) placeOf(mark uint32) uint32 { return uint32(uint64(mark) * c.places >> 32) }

func (c *card) has(x fact) bool {
	_, found := slices.BinarySearch(c.taken, c.placeOf(x.mark))
	return found || x.mark == 0
}

func (c *card) spans() ranges { return c.ranges }
