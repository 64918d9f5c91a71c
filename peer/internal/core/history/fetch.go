package history

import (
	"cmp"
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// fetchTries is how often one peer is asked for a document.
const fetchTries = 2

// Fetch finds a document, and calls then with it or nil. It asks this peer's own
// log, then the sources, then the holders of the shelf, if that is known, and the keepers.
func (h *History) Fetch(wanted wire.Brief, shelf *ring.ID, sources []ring.ID, then func(*wire.Kept)) {
	keys := append([]ring.ID{h.t.ID()}, sources...)
	if shelf != nil {
		keys = append(keys, *shelf)
		for _, k := range h.ring.Keepers() {
			keys = append(keys, k.ID)
		}
	}
	asked := map[ring.ID]bool{}
	var next func()
	next = func() {
		if keys = slices.DeleteFunc(keys, func(key ring.ID) bool { return asked[key] }); len(keys) == 0 {
			then(nil)
			return
		}
		key := keys[0]
		asked[key] = true
		h.fetchFrom(key, []wire.Brief{wanted}, func(m *wire.Fetched) {
			if len(m.Documents) > 0 && m.Documents[0].Envelope.ID().Tag() == wanted.Tag {
				// Its source may leave before the shelf has been copied.
				if key != h.t.ID() && !h.config.Guest && h.shelves().Contains(m.Documents[0].Shelf()) {
					h.store(m.Documents[:1], func([]uint8) {})
				}
				then(&m.Documents[0])
				return
			}
			if asked[m.From] = true; shelf != nil && key == *shelf {
				keys = append(keys, m.Others...)
			}
			next()
		})
	}
	next()
}

// fetchFrom asks the peer nearest to a key. No answer counts as an empty one from nobody.
func (h *History) fetchFrom(key ring.ID, briefs []wire.Brief, then func(*wire.Fetched)) {
	m, size := &wire.Fetch{From: h.t.ID(), Key: key, Ticket: h.t.NewNumber()}, 0
	for _, brief := range briefs {
		m.Tags, size = append(m.Tags, brief.Tag), size+int(brief.Size)
	}
	h.requests.start(m.Ticket, &request{send: func() { h.ring.Route(m) }, bytes: size, tries: fetchTries, answer: func(answer wire.Message) {
		fetched, _ := answer.(*wire.Fetched)
		then(cmp.Or(fetched, new(wire.Fetched)))
	}})
}
