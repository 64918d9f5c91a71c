package summary

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"
)

// Documents and queries both make their facts here. Any change to them needs a new version.

// Seeds keep the kinds of fact apart.
const (
	elementSeed = (iota + 1) * 0x632be59bd9b4e019 % (1 << 64)
	attributeSeed
	metaSeed
	nameSeed
	childSeed
	numberSeed
	dateSeed
	wordSeed
	stemSeed
	shortGramSeed
	longGramSeed
)

// The weights are the bits that a fact sets: fewer for the kinds that come in great numbers.
const (
	nameWeight  = 8
	metaWeight  = 8
	valueWeight = 5
	wordWeight  = 5
	pairWeight  = 2
	stemWeight  = 2
	gramWeight  = 1
)

// A label is the hash of what a value goes by: the local name of an element or attribute, or the
// name of a meta string. Text goes by its element, and an instruction by its target.
type label uint64

func elementLabel(name string) label   { return label(hash(elementSeed, name)) }
func attributeLabel(name string) label { return label(hash(attributeSeed, name)) }
func metaLabel(name string) label      { return label(hash(metaSeed, name)) }

var documentLabel = elementLabel("/")

func (l label) occurs() fact { return newChiefFact(mix(nameSeed, uint64(l)), nameWeight) }

func (l label) occursIn(parent label) fact {
	return newChiefFact(mix(mix(childSeed, uint64(parent)), uint64(l)), nameWeight)
}

// hasValue looks only at the length and the ends of a long value, since values nest.
func (l label) hasValue(value string, weight int) fact {
	const end, short = 64, 16
	seed := uint64(l)
	if len(value) <= short {
		return newChiefFact(hash(seed, value), weight)
	}
	if len(value) > 2*end {
		seed, value = hash(mix(seed, uint64(len(value))), value[:end]), value[len(value)-end:]
	}
	return newFact(hash(seed, value), weight)
}

func (l label) hasNumber(f float64) fact {
	if f == 0 {
		f = 0 // and not -0
	}
	return newFact(mix(mix(numberSeed, uint64(l)), math.Float64bits(f)), valueWeight)
}

// addWords takes a text or a pattern as package words folds it. A word with no space after it is
// only a beginning. Where each character is a word, it is pairs that tell texts apart.
func (e *edit) addWords(folded []byte) {
	const firstOfThreeBytes = 0xe0
	var before uint64
	for len(folded) > 0 {
		size := bytes.IndexByte(folded, ' ')
		if size < 0 {
			e.addStems(folded)
			return
		}
		word := folded[:size]
		folded = folded[size+1:]
		if size == 0 {
			continue
		}
		e.addStems(word)
		h := hash(wordSeed, word)
		e.add(newChiefFact(h, wordWeight))
		if word[0] < firstOfThreeBytes {
			h = 0
		} else if before != 0 {
			e.add(newFact(mix(before*spread, h), pairWeight))
		}
		before = h
	}
}

// addStems adds the first 4, 6 and 8 bytes of a word.
func (e *edit) addStems(word []byte) {
	start := head(word)
	for size := 4; size <= min(len(word), 8); size += 2 {
		e.add(newFact(mix(stemSeed, start<<(64-8*size)), stemWeight))
	}
}

// addGrams adds every four and every six letters or digits in a row, whatever their case. One of a
// script with thousands counts as two. So any part of a text has only grams that the text has.
func (e *edit) addGrams(text string) {
	const firstIdeograph, letterBits = 0x2e80, 10
	var latest uint64 // older letters are in higher bits
	length := 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			if r = rune(asciiLetters[r]); r == 0 {
				length = 0
				continue
			}
		} else if r = caseless(r); r >= firstIdeograph {
			latest, length = latest<<letterBits|uint64(r>>letterBits), length+1
		}
		latest, length = latest<<letterBits|uint64(r&(1<<letterBits-1)), length+1
		if length >= 4 {
			e.add(newFact(mix(shortGramSeed, latest<<(64-4*letterBits)), gramWeight))
		}
		if length >= 6 {
			e.add(newFact(mix(longGramSeed, latest<<(64-6*letterBits)), gramWeight))
		}
	}
}

// asciiLetters has the caseless form of ASCII's letters and digits, and else 0.
var asciiLetters = func() (table [utf8.RuneSelf]byte) {
	for _, c := range "0123456789abcdefghijklmnopqrstuvwxyz" {
		table[c], table[unicode.ToUpper(c)] = byte(c), byte(c)
	}
	return table
}()

// caseless is the same for a character and for what lower-case() and upper-case() make of it.
func caseless(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
