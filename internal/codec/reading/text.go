package reading

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/pathcast/internal/codec/plaintext"
)

// wrapped is the length from which a line that stops in mid-sentence is taken to go on.
const wrapped = 40

// unprintable is true of control characters, and of those that turn the text after them around.
func unprintable(r rune) bool {
	return unicode.IsControl(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069' || r == '\ufeff'
}

// seen returns e's text without its HTML. Only Atom can say that it has none.
func (e element) seen() string {
	if kind := e.attribute("type"); !e.exists() || e.namespace() == atomNamespace && kind == "text" {
		return e.raw()
	}
	return string(plaintext.AppendNode(nil, e.doc, e.node))
}

func (e element) line() string { return line(e.seen()) }

// prose keeps paragraphs and lists, and joins lines that were only broken to fit a width.
func (e element) prose(limit int) string {
	var b strings.Builder
	var previous string
	var blank bool
	for text := range strings.Lines(e.seen()) {
		if text = oneLine(text, limit+1); text == "" {
			blank = true
			continue
		}
		switch {
		case previous == "":
		case blank:
			b.WriteString("\n\n")
		case strings.ContainsAny(text[:1], "),;"): // after a tag that was taken for a block
		case goesOn(previous, text):
			b.WriteByte(' ')
		default:
			b.WriteByte('\n')
		}
		b.WriteString(text)
		if previous, blank = text, false; b.Len() > limit {
			break
		}
	}
	return clip(b.String(), limit)
}

func goesOn(previous, next string) bool {
	initial, _ := utf8.DecodeRuneInString(next)
	if strings.ContainsRune("*-•", initial) || strings.ContainsAny(previous[len(previous)-1:], ".!?:") {
		return false
	}
	return len(previous) >= wrapped || unicode.IsLower(initial)
}

func line(text string) string { return oneLine(text, maxTitle) }

func oneLine(text string, limit int) string {
	b := make([]byte, 0, min(len(text), limit+utf8.UTFMax+1))
	var space bool
	for _, r := range text {
		switch {
		case len(b) > limit:
			return clip(string(b), limit)
		case ' ' < r && r < 0x7f && !space:
			b = append(b, byte(r))
		case unicode.IsSpace(r):
			space = len(b) > 0
		case !unprintable(r):
			if space {
				b, space = append(b, ' '), false
			}
			b = utf8.AppendRune(b, r)
		}
	}
	return clip(string(b), limit)
}

// verbatim keeps white space, but for empty lines at the start and all of it at the end.
func verbatim(text string, limit int) string {
	text = strings.TrimRightFunc(text, unicode.IsSpace)
	lead := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	var b []byte
	for _, r := range text[strings.LastIndexByte(text[:lead], '\n')+1:] {
		if len(b) > limit {
			break
		}
		if r == '\n' || r == '\t' || !unprintable(r) {
			b = utf8.AppendRune(b, r)
		}
	}
	return clip(string(b), limit)
}

// clip cuts between words if that loses little, and else between characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit
	for !utf8.RuneStart(text[end]) {
		end--
	}
	if space := strings.LastIndexAny(text[:end+1], " \n"); space > end-20 && space > 0 {
		end = space
	}
	return strings.TrimRight(text[:end], " \n…") + "…"
}
