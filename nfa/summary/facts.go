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
	gramSeed
)

// The weights are the bits that a fact sets: fewer for the kinds that come in great numbers.
const (
	nameWeight  = 8
	metaWeight  = 8
	valueWeight = 5
	wordWeight  = 5
	pairWeight  = 2
	stemWeight  = 2
	gramWeight  = 2
)

// A label is the hash of what a value goes by: the local name of an element or attribute, or the
// name of a meta string. Text goes by its element, and an instruction by its target.
type label uint64

func elementLabel(name string) label   { return label(hash(elementSeed, name)) }
func attributeLabel(name string) label { return label(hash(attributeSeed, name)) }
func metaLabel(name string) label      { return label(hash(metaSeed, name)) }

var documentLabel = elementLabel("/")

func (l label) occurs() fact { return newFact(mix(nameSeed, uint64(l)), nameWeight) }

func (l label) occursIn(parent label) fact {
	return newFact(mix(mix(childSeed, uint64(parent)), uint64(l)), nameWeight)
}

// hasValue looks only at the length and the ends of a long value, since values nest.
func (l label) hasValue(value string, weight int) fact {
	const end = 64
	seed := uint64(l)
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
		e.add(newFact(h, wordWeight))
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

// addGrams adds every four letters or digits in a row, whatever their case, or two of a script
// with thousands. So any part of a text has only grams that the text has.
func (e *edit) addGrams(text string) {
	const firstIdeograph, letterBits = 0x2e80, 16
	var gram uint64
	length := 0
	for _, r := range text {
		switch r = caseless(r); {
		case r >= firstIdeograph:
			gram, length = gram<<(2*letterBits)|uint64(r), length+2
		case r >= utf8.RuneSelf, 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			gram, length = gram<<letterBits|uint64(r), length+1
		default:
			length = 0
		}
		if length >= 4 {
			e.add(newFact(mix(gramSeed, gram), gramWeight))
		}
	}
}

// caseless is the same for a character and for what lower-case() and upper-case() make of it.
func caseless(r rune) rune {
	if r >= utf8.RuneSelf {
		return unicode.ToLower(unicode.ToUpper(r))
	}
	if 'A' <= r && r <= 'Z' {
		r += 'a' - 'A'
	}
	return r
}
