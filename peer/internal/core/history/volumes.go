package history

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

// The log is bound into volumes, each with a summary of its documents' names,
// words and values. Queries are tried on the summary before any of them is read.

const (
	volumePrefix  = turn.StatePrefix + "volume/" // + first position: wire.Volume
	summaryPrefix = "summary/"                   // + first position

	volumeDocuments = 256
	volumeBytes     = 1 << 20
	// quietTime keeps the binding out of the way of delivery.
	quietTime = 2 * time.Second
)

type volume struct {
	wire.Volume
	first uint64
}

func (v *volume) summaryKey() string { return turn.NumberKey(summaryPrefix, v.first) }

func (v *volume) full() bool {
	return v.Full || v.Documents >= volumeDocuments || v.Bytes >= volumeBytes
}

type volumes struct {
	t       *turn.Turn
	list    []*volume // by position
	binding bool
}

func (s *volumes) restore(stored turn.Stored) error {
	return stored.EachNumbered(volumePrefix, func(first uint64, value []byte) error {
		v := &volume{first: first}
		s.list = append(s.list, v)
		return wire.Unmarshal(value, &v.Volume)
	})
}

// of returns nil for an entry that no summary covers.
func (s *volumes) of(e *entry) *volume {
	i, _ := slices.BinarySearchFunc(s.list, e.position, func(v *volume, position uint64) int { return cmp.Compare(v.Last, position) })
	if i < len(s.list) && s.list[i].first <= e.position {
		return s.list[i]
	}
	return nil
}

// end returns the last position that is bound.
func (s *volumes) end() uint64 {
	if len(s.list) == 0 {
		return 0
	}
	return s.list[len(s.list)-1].Last
}

// dropEmpty follows the removal of entries.
func (s *volumes) dropEmpty(l *log) {
	s.list = slices.DeleteFunc(s.list, func(v *volume) bool {
		if rest := l.from(v.first); len(rest) > 0 && rest[0].position <= v.Last {
			return false
		}
		s.t.Erase(turn.NumberKey(volumePrefix, v.first))
		s.t.Erase(v.summaryKey())
		return true
	})
}

// advanceBinding adds the next documents to the last volume. A keeper is what others search, so it does not wait for quiet.
func (h *History) advanceBinding() {
	s := &h.log.volumes
	loose := h.log.from(s.end() + 1)
	busy := h.t.Now()-h.log.addedAt < quietTime && (!h.config.Keeper || len(loose) < volumeDocuments)
	if s.binding || len(loose) == 0 || busy || h.config.Guest {
		return
	}
	v := &volume{first: loose[0].position}
	if len(s.list) > 0 && !s.list[len(s.list)-1].full() {
		v = s.list[len(s.list)-1]
	}
	loose = firstBatch(loose[:min(len(loose), volumeDocuments-v.Documents)])
	s.binding = true
	h.log.read(loose, func(documents []wire.Kept, read []*entry) {
		summarise := func(begun [][]byte) {
			h.t.Run(job.Job{Kind: job.Summarise, Summaries: begun, Documents: envelopes(documents)}, func(result job.Result) {
				s.bind(v, loose, read, result)
			})
		}
		if v.Documents == 0 {
			summarise(nil)
		} else {
			h.t.Load([]string{v.summaryKey()}, summarise)
		}
	})
}

// bind takes the summary of a volume and of the first of some loose entries. Searches use it only once it is on disk.
func (s *volumes) bind(v *volume, loose, read []*entry, result job.Result) {
	count := 0
	for count < result.Summarised && loose[count] == read[count] {
		count++
	}
	bound, isNew := v.Volume, v.Documents == 0
	bound.Full = count < len(loose)
	if count == 0 && isNew { // it cannot be read here, and so gets a volume that may match anything
		count, result.Summary = 1, nil
	}
	for _, e := range loose[:count] {
		bound.Last, bound.Documents, bound.Bytes = e.position, bound.Documents+1, bound.Bytes+int(e.Size)
	}
	if isNew || slices.Contains(s.list, v) {
		s.t.Save(turn.NumberKey(volumePrefix, v.first), wire.Marshal(&bound))
		if count > 0 && result.Summary != nil {
			s.t.Save(v.summaryKey(), result.Summary)
		}
	}
	s.t.AfterWrite(func() {
		if v.Volume, s.binding = bound, false; isNew {
			s.list = append(s.list, v)
		}
		s.t.MarkDue()
	})
}

func envelopes(documents []wire.Kept) []wire.Envelope {
	all := make([]wire.Envelope, len(documents))
	for i := range documents {
		all[i] = documents[i].Envelope
	}
	return all
}
