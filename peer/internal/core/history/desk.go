package history

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// deskRoom bounds a desk's memory. It does not speak for members whose lists do not fit.
	deskRoom = 16 << 20
	// A stock, a card without its facts, and a mention of it in a stock take about so many bytes.
	stockBytes, cardBytes, mentionBytes = 512, 128, 8
)

// A desk knows which documents each member of one section has, and has a card for each document. It is only in memory.
type desk struct {
	stocks  map[ring.ID]*stock
	cards   map[wire.Tag]*card
	bytes   int
	sweptAt time.Duration

	awake  bool      // it has called for lists, and fills its cards
	unread peerQueue // members that may have documents whose cards are blank
	busy   bool
}

// A stock is what a member has listed.
type stock struct {
	ticket, position uint64 // of its last page
	heardAt          time.Duration
	more, overflowed bool
	coverage         *wire.Coverage
	cards            []*card
}

func (s *stock) whole() bool { return s != nil && s.coverage != nil && !s.more && !s.overflowed }

// A card that is not filled may match any query, and end any document.
type card struct {
	wire.Brief
	asked, filled bool
	facts         []byte
	label         *wire.Label // if it may end others
}

func (c *card) bytes() int {
	if c.label == nil {
		return cardBytes + len(c.facts)
	}
	return cardBytes + len(c.facts) + c.label.Msgsize()
}

// followDesk opens or closes this peer's desk, and returns it if it is open. While a peer
// answers for a key, no neighbour has dropped it, so none that is further away can have kept that desk.
func (h *History) followDesk() *desk {
	self := h.t.ID()
	key := deskKey(self)
	nearer := func(n *overlay.Neighbour) bool { return ring.Nearer(key, n.ID, self) }
	if !h.holders.Answers(key) || !h.inDirectory() || slices.ContainsFunc(h.ring.Neighbours(), nearer) {
		h.desk = nil
	} else if h.desk == nil {
		h.desk = &desk{stocks: map[ring.ID]*stock{}, cards: map[wire.Tag]*card{}, sweptAt: h.t.Now()}
		h.listing.startOver()
		// A return must not cost more as the history grows, so then the desk waits for a search.
		if !h.rounds.justBack() {
			h.wakeDesk()
		}
	}
	return h.desk
}

func (h *History) wakeDesk() {
	if h.desk == nil || h.desk.awake {
		return
	}
	h.desk.awake = true
	call := &wire.Notice{Arcs: ring.Arcs{ring.Prefix(h.t.ID(), 1)}, NewDesk: true}
	h.passOn(call, call.Arcs)
	h.t.MarkDue()
}

// take adds a page to a member's stock. It returns how far it has that member's log, or nil if it does not take the page.
func (d *desk) take(m *wire.Question, now time.Duration) *wire.Mark {
	page, s := m.List, d.stocks[m.From]
	switch {
	case s != nil && m.Ticket <= s.ticket, s == nil && d.bytes > deskRoom:
		return nil
	case s == nil || page.After != s.position || page.After == 0 && page.Coverage != nil:
		s = new(stock)
		d.stocks[m.From], d.bytes = s, d.bytes+stockBytes
	}
	if s.ticket, s.heardAt, s.more = m.Ticket, now, true; page.After != s.position {
		return new(wire.Mark)
	}
	if s.position, s.more = page.Last, page.More; page.Coverage != nil {
		s.coverage = page.Coverage
	}
	for _, brief := range page.Briefs {
		if s.overflowed = s.overflowed || d.bytes > deskRoom; s.overflowed {
			break
		}
		c := d.cards[brief.Tag]
		if c == nil {
			c = &card{Brief: brief}
			d.cards[brief.Tag], d.bytes = c, d.bytes+cardBytes
		}
		c.StampUS = max(c.StampUS, brief.StampUS) // a publisher that is put back from a backup stamps it anew
		s.cards, d.bytes = append(s.cards, c), d.bytes+mentionBytes
	}
	d.unread.add(m.From)
	return &wire.Mark{Position: s.position}
}

// sweep forgets the members that have gone, and the cards that no stock has.
func (d *desk) sweep(now time.Duration) {
	d.cards, d.bytes, d.sweptAt = map[wire.Tag]*card{}, 0, now
	for id, s := range d.stocks {
		if now-s.heardAt > 3*relistInterval {
			delete(d.stocks, id)
			continue
		}
		d.bytes += stockBytes + mentionBytes*len(s.cards)
		for _, c := range s.cards {
			if d.cards[c.Tag] == nil {
				d.cards[c.Tag], d.bytes = c, d.bytes+c.bytes()
			}
		}
	}
}

// blanks returns the next cards for a member to fill.
func (s *stock) blanks() (tags []wire.Tag) {
	size := 0
	for _, c := range s.cards {
		if c.asked {
			continue
		}
		if size += int(c.Size); len(tags) == siftBatch || len(tags) > 0 && size > batchBytes {
			break
		}
		tags = append(tags, c.Tag)
	}
	return tags
}

// advanceDesk asks one member at a time, so that no card comes twice.
func (h *History) advanceDesk() {
	for d := h.desk; d != nil && d.awake && !d.busy && d.bytes < deskRoom; {
		id, found := d.unread.take(anyPeer)
		if !found {
			return
		}
		if s := d.stocks[id]; s != nil {
			h.fillCards(d, id, s.blanks())
		}
	}
}

func (h *History) fillCards(d *desk, member ring.ID, tags []wire.Tag) {
	if d.busy = len(tags) > 0; !d.busy {
		return
	}
	h.ask(wire.Question{To: member, Describe: tags}, func(reply *wire.Reply) {
		if d.busy = false; reply == nil || len(reply.Cards) != len(reply.Briefs) {
			return
		}
		for _, tag := range tags {
			c := d.cards[tag]
			if c == nil {
				continue
			}
			i := slices.IndexFunc(reply.Briefs, func(b wire.Brief) bool { return b.Tag == tag })
			if c.asked, c.filled = true, i >= 0; c.filled {
				c.facts = slices.Clone(reply.Cards[i])
			}
			if i = slices.IndexFunc(reply.Endings, func(e wire.Ending) bool { return e.Brief.Tag == tag }); i >= 0 {
				c.label = new(reply.Endings[i].Label)
			}
			d.bytes += c.bytes() - cardBytes
		}
		d.unread.add(member)
	})
}
