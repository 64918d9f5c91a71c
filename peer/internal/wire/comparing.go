package wire

import (
	"cmp"

	"example.com/pathcast/peer/internal/ring"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Place Stretch Summary Compare Compared Check Checked

const (
	// DigestSize is the length of a record's digest.
	DigestSize = 8
	// MaxSummaries is how many go in one Compare.
	MaxSummaries = 64
)

// A Place is where a record lies in the order of all: by key, and then by id.
type Place struct{ Key, ID ring.ID }

// A Stretch is the places from First to Last, both included. Unlike an arc, it
// can part the records of one key.
type Stretch struct{ First, Last Place }

// A Summary stands for the records that a peer has in a stretch.
type Summary struct {
	Stretch Stretch
	Count   uint32
	Sum     uint64 // of their digests
	Digests []byte // of each, if they are few
}

// Compare asks a neighbour where its records differ from the sender's.
type Compare struct {
	Announce  Announce
	Round     uint64
	Summaries []Summary
}

// Compared answers a Compare, from the last summary backwards.
type Compared struct {
	Announce  Announce
	Round     uint64
	Records   []Record  // those that lists of digests left out
	Lacking   []byte    // the listed digests that the answering peer did not find
	Differing []Summary // its own, where one did not match
	Empty     []Stretch // it has nothing in these
	// The page was full amid a list, and before so many of the first summaries.
	Unread  *Stretch
	Skipped uint8
}

// Check asks whether others have on disk just the records that the sender has in a stretch.
type Check struct {
	From    ring.ID
	To      *ring.ID // nil asks all the stretch's holders, through one that vouches
	Ticket  uint64
	Summary Summary
}

// Checked answers a Check.
type Checked struct {
	To      ring.ID
	Ticket  uint64
	Same    bool
	Count   uint32    // of the records that they may have there
	Vouched ring.Arcs // set if the stretch goes beyond these, and must be asked about in parts
}

// Place returns where the record lies.
func (r *Record) Place() Place { return Place{r.Key, r.ID} }

// Compare orders places.
func (p Place) Compare(q Place) int {
	if p.Key != q.Key {
		return p.Key.Compare(q.Key)
	}
	return p.ID.Compare(q.ID)
}

// Next returns the place after this one.
func (p Place) Next() Place {
	if p.ID = p.ID.Next(); p.ID == (ring.ID{}) {
		p.Key = p.Key.Next()
	}
	return p
}

// Prev returns the place before this one.
func (p Place) Prev() Place {
	if p.ID == (ring.ID{}) {
		p.Key = p.Key.Prev()
	}
	return Place{p.Key, p.ID.Prev()}
}

// StretchOf returns the places of all records whose keys are on an arc.
func StretchOf(arc ring.Arc) Stretch {
	return Stretch{Place{Key: arc.First}, Place{arc.Last, ring.ID{}.Prev()}}
}

// Arcs returns the keys that the stretch touches.
func (s Stretch) Arcs() ring.Arcs { return ring.Arcs{{First: s.First.Key, Last: s.Last.Key}} }

// Contains reports whether a place is in the stretch.
func (s Stretch) Contains(p Place) bool { return s.First.Compare(p) <= 0 && p.Compare(s.Last) <= 0 }

// Within returns the part of the stretch that lies on an arc, which it must touch.
func (s Stretch) Within(arc ring.Arc) Stretch {
	part := StretchOf(arc)
	if part.First.Compare(s.First) < 0 {
		part.First = s.First
	}
	if part.Last.Compare(s.Last) > 0 {
		part.Last = s.Last
	}
	return part
}

// Listed reports whether the summary has the digest of each record.
func (s *Summary) Listed() bool { return len(s.Digests) == DigestSize*int(s.Count) }

// Matches reports whether two summaries stand for the same records.
func (s *Summary) Matches(other Summary) bool { return s.Count == other.Count && s.Sum == other.Sum }

// Keys implements Routable.
func (m *Check) Keys() []ring.ID { return []ring.ID{*cmp.Or(m.To, &m.Summary.Stretch.First.Key)} }

// Draw implements Request.
func (m *Check) Draw() (uint64, bool) { return 0, m.To == nil }

func (m *Checked) Keys() []ring.ID     { return []ring.ID{m.To} }
func (m *Check) Part([]int) Routable   { return m }
func (m *Checked) Part([]int) Routable { return m }

func (s *Stretch) valid() bool { return s.First.Compare(s.Last) <= 0 }
func (s *Summary) valid() bool { return s.Stretch.valid() && (len(s.Digests) == 0 || s.Listed()) }
func (m *Checked) valid() bool { return len(m.Vouched) <= MaxArcs }
func (m *Check) valid() bool   { return m.Summary.valid() }

func (m *Compare) valid() bool {
	return m.Announce.valid() && len(m.Summaries) <= MaxSummaries && all(m.Summaries, (*Summary).valid)
}

func (m *Compared) valid() bool {
	return m.Announce.valid() && all(m.Records, (*Record).valid) && len(m.Lacking)%DigestSize == 0 &&
		len(m.Empty)+len(m.Differing) <= 3*MaxSummaries && all(m.Empty, (*Stretch).valid) && all(m.Differing, (*Summary).valid) &&
		(m.Unread == nil || m.Unread.valid())
}
