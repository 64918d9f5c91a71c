package history

import "example.com/pathcast/peer/internal/wire"

// browse gives a page of the log.
func (h *History) browse(m *wire.Browse, page *wire.Reply) {
	copying := m.Room > 0
	suits := func(e *entry) bool {
		return e.StampUS >= m.SinceUS && m.Arcs.Contains(e.Shelf) && (copying || e.listed(h.t.WallMS()))
	}
	mark, entries := m.After, h.log.after(m.After)
	firstThatFits := newestThatFit(entries, m.Room, suits)
	for i, e := range entries {
		if page.More = len(page.Briefs) == wire.MaxBatch || len(page.Endings) == wire.MaxBatch; page.More {
			break
		}
		if i >= firstThatFits && suits(e) {
			page.Briefs = append(page.Briefs, e.brief())
		}
		// A subscriber may have had an earlier one of a key, though the publisher knew of none.
		if e.Label.MayEnd() && (e.Certain || !copying && len(m.Arcs) > 0 && e.StampUS >= m.SinceUS) {
			page.Endings = append(page.Endings, e.ending())
		}
		mark = e.mark()
	}
	if page.Mark = &mark; copying {
		page.Coverage = new(h.coverage)
	}
}

// newestThatFit returns the index from which the entries that suit fit in some room, where 0 is no limit.
func newestThatFit(entries []*entry, room int64, suits func(*entry) bool) int {
	for i := len(entries) - 1; room > 0 && i >= 0; i-- {
		if suits(entries[i]) {
			if room -= entries[i].bytes(); room <= 0 {
				return i + 1
			}
		}
	}
	return 0
}

// nextPage asks a peer for a page of its log, and learns of the endings on it. It calls then with nil if that peer seems absent.
func (h *History) nextPage(m wire.Question, then func(*wire.Reply)) {
	h.ask(m, func(page *wire.Reply) {
		if page == nil || page.Mark == nil {
			then(nil)
			return
		}
		h.learn(page.From, page.Endings)
		then(page)
	})
}
