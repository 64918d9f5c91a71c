package automaton

import (
	"crypto/sha256"
	"iter"
	"maps"
	"slices"

	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/wire"
)

// Keyword subscriptions all have the same few triggers, so by those they would all lie at the
// same few keys. They are stored by their words instead, at states that follow Start and that
// only a document's words can activate. Each word belongs to one of them, by its hash.
// More states would spread the load further, and each costs a publish a step.

const hashSize = 3

// WordHashes holds some words of one state: a few bytes of each one's hash.
// Should two words share those, a publisher evaluates a query in vain.
type WordHashes = []byte

// IsWordState reports whether a state is activated by words, and not by an outline.
func IsWordState(state string) bool { return slices.Contains(wire.WordStates[:], state) }

// SplitWords sorts words into their states.
func SplitWords(words []string) map[string]WordHashes {
	split := map[string]WordHashes{}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		hash := sha256.Sum256([]byte(word))
		state := wire.WordStates[int(hash[hashSize])%len(wire.WordStates)]
		split[state] = append(split[state], hash[:hashSize]...)
	}
	return split
}

// A WordHash is one of some WordHashes.
type WordHash [hashSize]byte

// EachWord yields the hashes one by one.
func EachWord(hashes WordHashes) iter.Seq[WordHash] {
	return func(yield func(WordHash) bool) {
		for len(hashes) >= hashSize && yield(WordHash(hashes)) {
			hashes = hashes[hashSize:]
		}
	}
}

// A Way leads to one of the states at which a query is stored.
type Way struct {
	Stations []string   // where a publish stops, from Start to that state
	Words    WordHashes // at a word state, those of which a matching document has one
}

// Ways returns where a query is stored. If it is structural, to reach any of those states is a match.
func Ways(query *xpath.Query, lookAhead int) (ways []Way, structural bool) {
	if split := SplitWords(query.Keywords()); len(split) > 0 {
		for _, state := range slices.Sorted(maps.Keys(split)) {
			ways = append(ways, Way{[]string{Start, state}, split[state]})
		}
		return ways, false
	}
	triggers, structural := query.Triggers()
	for _, trigger := range triggers {
		ways = append(ways, Way{Stations: Stations(trigger, lookAhead)})
	}
	return ways, structural
}
