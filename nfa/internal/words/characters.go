package words

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A class is what a character does to words.
type class uint8

const (
	ignored class = iota // an accent, or something invisible
	space
	punctuation
	letter   // or a digit
	mark     // one that makes another letter, as a vowel does in Hindi
	sign     // a word by itself
	unspaced // a letter of a script that is written without spaces
)

const asciiSigns = "&+#$%@"

// character adds r, taken apart into its letters and accents.
func (f *folder) character(r rune, encoded []byte) {
	if t := traitsOf(r); !t.hasParts {
		f.add(t.folded, t.class)
		return
	}
	for _, part := range string(norm.NFKD.Properties(encoded).Decomposition()) {
		t := traitsOf(part)
		f.add(t.folded, t.class)
	}
}

type traits struct {
	folded   rune
	class    class
	hasParts bool
}

// knownTraits spare a search in several of Unicode's tables for each character. A block is worked out when it is first met.
var knownTraits [(unicode.MaxRune + 1) / 128]atomic.Pointer[[128]traits]

func traitsOf(r rune) traits {
	block := knownTraits[r/128].Load()
	if block == nil {
		block = new([128]traits)
		for i := range block {
			block[i] = lookUp(r&^127 + rune(i))
		}
		knownTraits[r/128].Store(block)
	}
	return block[r&127]
}

func lookUp(r rune) traits {
	t := traits{folded: r, class: classOf(r)}
	if t.class == letter {
		t.folded = unicode.ToLower(unicode.ToUpper(r)) // which makes one letter of σ and ς
	}
	if isWideASCII := '！' <= r && r <= '～'; t.class == letter || t.class == unspaced || t.class == mark || isWideASCII {
		t.hasParts = norm.NFKD.Properties([]byte(string(r))).Decomposition() != nil
	}
	return t
}

func classOf(r rune) class {
	switch {
	case unicode.IsSpace(r), r == '\u200b':
		return space
	case r < utf8.RuneSelf && plain[r] > ' ':
		return letter
	case r < utf8.RuneSelf && strings.ContainsRune(asciiSigns, r):
		return sign
	case r < utf8.RuneSelf, strings.ContainsRune("ʹʻʼʽˈꞌ®©™", r):
		return punctuation
	case r == 'ـ': // it only stretches Arabic words
		return ignored
	case unicode.IsLetter(r), unicode.IsNumber(r):
		if r >= 'ก' && (unicode.In(r, unspacedScripts...) || r == 'ー' || r == 'ｰ') {
			return unspaced
		}
		return letter
	case unicode.Is(unicode.Cf, r):
		return ignored
	case unicode.IsMark(r):
		if isAccent(r) {
			return ignored
		}
		return mark
	case r != utf8.RuneError && unicode.In(r, unicode.Sc, unicode.So):
		return sign
	}
	return punctuation
}

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

// isAccent reports whether writers may leave a mark out: those of the alphabets up to Arabic, and
// those that belong to no script, but for the two that voice kana.
func isAccent(r rune) bool {
	return r < 0x900 || unicode.Is(unicode.Inherited, r) && r != '\u3099' && r != '\u309a'
}

// respelt has the letters whose accent Unicode does not take apart.
var respelt = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'ħ': "h", 'ŧ': "t"}

func appendLetter(word []byte, r rune) []byte {
	if 'ß' <= r && r <= 'ŧ' && respelt[r] != "" {
		return append(word, respelt[r]...)
	}
	if '\u1161' <= r && r <= '\u11c2' {
		last, size := utf8.DecodeLastRune(word)
		if syllable, ok := joinHangul(last, r); ok {
			word, r = word[:len(word)-size], syllable
		}
	}
	return utf8.AppendRune(word, r)
}

// joinHangul makes a syllable of the parts in which some systems store Korean.
func joinHangul(a, b rune) (syllable rune, ok bool) {
	const vowels, finals = 21, 28
	switch {
	case '\u1100' <= a && a <= '\u1112' && b < '\u1161'+vowels:
		return '가' + ((a-'\u1100')*vowels+b-'\u1161')*finals, true
	case '가' <= a && a <= '힣' && (a-'가')%finals == 0 && b > '\u11a7':
		return a + b - '\u11a7', true
	}
	return 0, false
}
