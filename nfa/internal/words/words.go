// Package words brings texts and phrases into one form, in which a text mentions a phrase if it
// contains it:
//
//	Mayor’s plan for AT&T café    " mayor s plan for at & t cafe "
//	at&t                                           " at & t "
//	Caf*                                                  " caf"
//
// Each word stands between single spaces, with no case or accents. Punctuation is as space, except
// for the signs that tell "C++" from "C", which are words by themselves. So is each character of a
// script that is written without spaces.
package words

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// Pattern returns what the folded texts that mention a phrase contain, or "" if it has no word.
func Pattern(phrase string) string {
	phrase, anyEnding := strings.CutSuffix(strings.TrimSpace(phrase), "*")
	pattern := Fold(nil, []byte(phrase))
	if len(pattern) == 1 || anyEnding {
		pattern = bytes.TrimSuffix(pattern, []byte(" "))
	}
	return string(pattern)
}

// Fold appends the form of a text.
func Fold(folded, text []byte) []byte {
	f := folder{out: append(folded, ' ')}
	for i := 0; i < len(text); {
		if !f.alone {
			if i += f.plainWords(text[i:]); i == len(text) {
				break
			}
		}
		r, size := utf8.DecodeRune(text[i:])
		if r == '.' && startsName(text, i) {
			f.add(r, sign)
		} else {
			f.character(r, text[i:i+size])
		}
		i += size
	}
	f.endWord()
	return f.out
}

// startsName reports whether a point begins a name such as ".NET".
func startsName(text []byte, i int) bool {
	return (i == 0 || text[i-1] <= ' ' || text[i-1] == '(') && i+1 < len(text) && plain[text[i+1]] >= 'a'
}

type folder struct {
	out      []byte
	alone    bool // the last word is one character, which only marks may follow
	unspaced bool // and is of a script without spaces
	paused   bool // and punctuation has come since
}

// plain has the folded form of ASCII's letters, digits and plain separators, and else 0.
var plain = func() (table [256]byte) {
	for c := range byte(utf8.RuneSelf) {
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9':
			table[c] = c | 0x20
		case c != '.' && !strings.Contains(asciiSigns, string(c)):
			table[c] = ' '
		}
	}
	return table
}()

// plainWords folds as much of text as the table can, with no branch at the ends of words.
func (f *folder) plainWords(text []byte) (read int) {
	const stretch = 256
	for read < len(text) {
		part := text[read:min(read+stretch, len(text))]
		n := len(f.out)
		out := slices.Grow(f.out, len(part))[:n+len(part)]
		last := out[n-1]
		for i, c := range part {
			if c = plain[c]; c == 0 {
				f.out = out[:n]
				return read + i
			}
			out[n] = c
			if c|last != ' ' { // every other folded character has a bit that the space lacks
				n++
			}
			last = c
		}
		f.out, read = out[:n], read+len(part)
	}
	return read
}

func (f *folder) endWord() {
	if f.out[len(f.out)-1] != ' ' {
		f.out = append(f.out, ' ')
	}
}

func (f *folder) add(r rune, c class) {
	switch c {
	case ignored:
		return
	case space, punctuation:
		f.endWord()
		f.paused = f.paused || f.unspaced && c == punctuation
		return
	case mark:
		f.out = utf8.AppendRune(f.out, r)
		return
	case letter:
		if f.alone {
			f.endWord()
		}
		f.out = appendLetter(f.out, r)
	case sign, unspaced:
		if f.endWord(); f.paused && c == unspaced {
			f.out = append(f.out, ", "...) // no substring reaches across it
		}
		f.out = utf8.AppendRune(f.out, r)
	}
	f.alone, f.unspaced, f.paused = c != letter, c == unspaced, false
}
