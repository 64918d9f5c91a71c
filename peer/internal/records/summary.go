package records

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/peer/internal/wire"
)

// Two stores find their differences by narrowing them down. One sums up a
// stretch, the other answers where it differs, and the first sums up the parts
// of that. Where it has few records it lists them, and is sent the others.

const (
	maxListed = 128
	fanOut    = 16
)

// Digest tells two copies of a record apart if merging them would change one.
// It is mixed well, so that two changes do not cancel out in a sum.
func Digest(r *wire.Record) uint64 {
	digest := mix(uint64(r.Expires)<<16 | uint64(r.Rank())<<8 | uint64(r.Kind))
	for _, word := range [][]byte{r.Key[:8], r.Key[8:], r.ID[:8], r.ID[8:]} {
		digest = mix(digest + binary.BigEndian.Uint64(word))
	}
	return digest
}

// mix is a step of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Summarise counts and sums the records of a stretch.
func (s *Store) Summarise(stretch wire.Stretch) wire.Summary {
	summary := wire.Summary{Stretch: stretch}
	for it := range s.items(stretch) {
		summary.Count++
		summary.Sum += it.digest
	}
	return summary
}

// Sketch is Summarise, with a list if the records are few.
func (s *Store) Sketch(stretch wire.Stretch) wire.Summary {
	summary := s.Summarise(stretch)
	if summary.Count <= maxListed {
		for it := range s.items(stretch) {
			summary.Digests = binary.BigEndian.AppendUint64(summary.Digests, it.digest)
		}
	}
	return summary
}

// describe covers a stretch with one list, or with summaries of equally many records.
func (s *Store) describe(stretch wire.Stretch) []wire.Summary {
	whole := s.Sketch(stretch)
	if whole.Listed() {
		return []wire.Summary{whole}
	}
	parts := []wire.Summary{{Stretch: stretch}}
	for it := range s.items(stretch) {
		if full := &parts[len(parts)-1]; full.Count > whole.Count/fanOut {
			full.Stretch.Last = it.place.Prev()
			parts = append(parts, wire.Summary{Stretch: wire.Stretch{First: it.place, Last: stretch.Last}})
		}
		part := &parts[len(parts)-1]
		part.Count, part.Sum = part.Count+1, part.Sum+it.digest
	}
	return parts
}

// Answer holds another store's summaries against this one, until it has found about a page of records to send.
func (s *Store) Answer(summaries []wire.Summary, pageBytes int) *wire.Compared {
	answer := new(wire.Compared)
	for i, theirs := range slices.Backward(summaries) {
		if pageBytes <= 0 {
			answer.Skipped = uint8(i + 1)
			break
		}
		if theirs.Listed() {
			pageBytes = s.answerList(answer, &theirs, pageBytes)
		} else if !theirs.Matches(s.Summarise(theirs.Stretch)) {
			s.answerDifference(answer, theirs.Stretch)
		}
	}
	return answer
}

// answerDifference tells where this store's records begin and end, since that is often all the difference.
func (s *Store) answerDifference(answer *wire.Compared, stretch wire.Stretch) {
	var filled *wire.Stretch
	for it := range s.items(stretch) {
		if filled == nil {
			filled = &wire.Stretch{First: it.place}
		}
		filled.Last = it.place
	}
	if filled == nil {
		answer.Empty = append(answer.Empty, stretch)
		return
	}
	answer.Differing = append(answer.Differing, s.Summarise(*filled))
	if filled.First != stretch.First {
		answer.Empty = append(answer.Empty, wire.Stretch{First: stretch.First, Last: filled.First.Prev()})
	}
	if filled.Last != stretch.Last {
		answer.Empty = append(answer.Empty, wire.Stretch{First: filled.Last.Next(), Last: stretch.Last})
	}
}

func (s *Store) answerList(answer *wire.Compared, theirs *wire.Summary, room int) (left int) {
	unseen := digestSet(theirs.Digests)
	for it := range s.items(theirs.Stretch) {
		if unseen[it.digest] {
			delete(unseen, it.digest)
			continue
		}
		if room -= it.held.Size(); room < 0 && len(answer.Records) > 0 {
			answer.Unread = &wire.Stretch{First: it.place, Last: theirs.Stretch.Last}
			break
		}
		answer.Records = append(answer.Records, it.held.Record)
	}
	for digest := range slices.Chunk(theirs.Digests, wire.DigestSize) {
		if unseen[binary.BigEndian.Uint64(digest)] {
			answer.Lacking = append(answer.Lacking, digest...)
		}
	}
	return room
}

// Pursue returns the summaries that an answer calls for.
func (s *Store) Pursue(answer *wire.Compared) (next []wire.Summary) {
	for _, theirs := range answer.Differing {
		if !theirs.Matches(s.Summarise(theirs.Stretch)) {
			next = append(next, s.describe(theirs.Stretch)...)
		}
	}
	if answer.Unread != nil {
		next = append(next, s.describe(*answer.Unread)...)
	}
	return next
}

// Lacking returns the records that an answer to some of this store's summaries shows the other to lack.
func (s *Store) Lacking(answered []wire.Summary, answer *wire.Compared) (lacking []wire.Record) {
	for _, stretch := range answer.Empty {
		for it := range s.items(stretch) {
			lacking = append(lacking, it.held.Record)
		}
	}
	unseen := digestSet(answer.Lacking)
	for _, summary := range answered {
		if len(summary.Digests) == 0 {
			continue
		}
		for it := range s.items(summary.Stretch) {
			if unseen[it.digest] && (answer.Unread == nil || !answer.Unread.Contains(it.place)) {
				lacking = append(lacking, it.held.Record)
			}
		}
	}
	return lacking
}

func digestSet(digests []byte) map[uint64]bool {
	set := make(map[uint64]bool, len(digests)/wire.DigestSize)
	for digest := range slices.Chunk(digests, wire.DigestSize) {
		set[binary.BigEndian.Uint64(digest)] = true
	}
	return set
}
