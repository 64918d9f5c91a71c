package nfa

import (
	"math/bits"
	"slices"
)

// A bitSet is a set of small numbers that is listed and emptied in time proportional to its
// members, however large they may be.
type bitSet[T ~uint32] struct {
	words []uint64
	used  []uint32 // the indexes of the words that are not 0
	count int
}

// fit makes room for the numbers below limit.
func (s *bitSet[T]) fit(limit int) {
	if missing := limit/64 + 1 - len(s.words); missing > 0 {
		s.words = append(s.words, make([]uint64, missing)...)
	}
}

func (s *bitSet[T]) has(n T) bool { return s.words[n/64]&(1<<(n%64)) != 0 }

// add reports whether n is new.
func (s *bitSet[T]) add(n T) bool {
	word, bit := &s.words[n/64], uint64(1)<<(n%64)
	if *word&bit != 0 {
		return false
	}
	if *word == 0 {
		s.used = append(s.used, uint32(n/64))
	}
	*word |= bit
	s.count++
	return true
}

// appendTo appends the members in ascending order.
func (s *bitSet[T]) appendTo(members []T) []T {
	if len(s.used) < len(s.words)/32 {
		slices.Sort(s.used)
	} else { // finding them again is quicker
		s.used = s.used[:0]
		for i, word := range s.words {
			if word != 0 {
				s.used = append(s.used, uint32(i))
			}
		}
	}
	members = slices.Grow(members, s.count)
	for _, i := range s.used {
		for word := s.words[i]; word != 0; word &= word - 1 {
			members = append(members, T(64*i)+T(bits.TrailingZeros64(word)))
		}
	}
	return members
}

func (s *bitSet[T]) reset() {
	for _, i := range s.used {
		s.words[i] = 0
	}
	s.used, s.count = s.used[:0], 0
}
