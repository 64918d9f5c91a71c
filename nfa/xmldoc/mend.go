package xmldoc

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"example.com/pathcast/internal/sorting"
)

// A Mender reads like [Parse] and [Pieces], but mends those slips of a feed or a test report that
// have one reading: their readers cannot ask for a better one. Other documents stay strict.
type Mender struct {
	// Encoding, if it is the name of one, overrules the declaration but not a byte-order mark.
	Encoding string
	// NamedBy says who named it, as in "the Content-Type header".
	NamedBy string
}

// Parse reads a document. Errors are of type [*Error].
func (m Mender) Parse(data []byte) (*Document, error) {
	if len(data) > MaxSize {
		return Parse(data)
	}
	in := intake{Mender: &m}
	mark, err := in.begin(data)
	if err != nil {
		return nil, err
	}
	source, err := in.admit(data[mark:])
	if err != nil {
		return nil, err
	}
	p := &parser{scanner: scanner{input: source}, size: len(data), repairs: in.repairs}
	d, err := p.read()
	if err != nil {
		nameFormat(err, source)
		return nil, err
	}
	return d, nil
}

// Pieces reads a document of any length. Each piece lists all that has been mended so far.
func (m Mender) Pieces(r io.Reader, size int, whole func(names []string) bool) iter.Seq2[Piece, error] {
	return pieces(blocks{r: r, intake: intake{Mender: &m}}, size, whole)
}

// Text is the function [Text], under m's encoding. It mends nothing.
func (m Mender) Text(data []byte) (string, error) {
	in := intake{Mender: &m}
	mark, err := in.begin(data)
	if err != nil {
		return "", err
	}
	return in.checkedText(data[mark:])
}

// KnowsEncoding reports whether a [Mender] can be told that a document is in this encoding.
func KnowsEncoding(label string) bool {
	_, known := namedEncoding(label)
	return known
}

// Mends says in words what a [Mender] did to read the document: each kind of slip, with the line
// where it first occurs, and an encoding that overruled the declared one.
func (d *Document) Mends() (mends []string) {
	if d.overruled != "" {
		mends = append(mends, d.overruled)
	}
	for _, s := range sorting.Of(slices.Values(d.slips), func(a, b slip) int { return a.line - b.line }) {
		mends = append(mends, fmt.Sprintf("line %d: %s", s.line, s.what))
	}
	return mends
}

// Mended reports whether the source had a slip, so that it must be written anew to be XML.
func (d *Document) Mended() bool { return len(d.slips) > 0 }

type slip struct {
	what string
	line int
}

// maxSlips bounds a list that has an entry for each undeclared prefix.
const maxSlips = 16

// repairs are what has been done to a document so far.
type repairs struct {
	lenient   bool // it is a feed or a report
	overruled string
	slips     []slip
}

// note asks for the line only of a slip that is the first of its kind, since that takes a search.
func (r *repairs) note(what string, line func() int) {
	if len(r.slips) < maxSlips && !slices.ContainsFunc(r.slips, func(s slip) bool { return s.what == what }) {
		r.slips = append(slices.Clip(r.slips), slip{what, line()}) // earlier pieces share the list
	}
}

// An intake makes text for the parser of a document's bytes, all at once or a part at a time.
type intake struct {
	*Mender // nil if nothing is to be mended
	encoding
	repairs
	begun bool
	lines int // before the next part
}

// begin judges a document by its start, and returns the length of its byte-order mark.
func (in *intake) begin(start []byte) (mark int, err *Error) {
	in.encoding, mark, err = encodingOf(start)
	if in.Mender == nil {
		return mark, err
	}
	head := string(start[mark:min(len(start), maxProlog)])
	if in.utf16 != nil {
		head, _ = in.replacing([]byte(head))
	}
	root := findRoot(head)
	if in.lenient = root >= 0; mark > 0 || in.utf16 != nil || strings.Contains(head[:min(len(head), 4)], "\x00") {
		return mark, err
	}
	if at := strings.Index(head[:max(root, 0)], "<?xml "); at > 0 {
		head = head[at:]
		in.encoding, _, err = encodingOf([]byte(head))
	}
	named, known := namedEncoding(in.Encoding)
	if !known {
		return 0, err
	}
	if declared, _, _ := declaredEncoding(head); declared != "" && !sameEncoding(declared, in.Encoding) {
		in.overruled = fmt.Sprintf("read as %s, as %s says, though it declares %s", in.Encoding, in.NamedBy, brief(declared))
	}
	in.encoding, in.namedBy = named, in.NamedBy
	return 0, nil
}

// admit takes whole characters.
func (in *intake) admit(data []byte) (string, *Error) {
	first := !in.begun
	in.begun = true
	if in.lenient {
		return in.mendText(data, first), nil
	}
	decoded, err := in.decode(data)
	if err != nil {
		return "", err
	}
	text, err := prepare(decoded)
	if err != nil && first {
		nameFormat(err, decoded)
	}
	return text, err
}

func (in *intake) mendText(data []byte, first bool) string {
	text, invalid := in.replacing(data)
	note := func(what string, offset int) {
		in.note(what, func() int { return in.lines + origin.after(text[:offset]).line })
	}
	if invalid >= 0 {
		note(fmt.Sprintf("bytes that are not valid %s, now U+FFFD", in.describe()), invalid)
	}
	if strings.Contains(text, "\r") {
		text = unifyLineEnds(text)
	}
	if first {
		if kept, dropped := withoutLeadingJunk(text); dropped {
			note("junk before the root element", 0)
			text = kept
		}
	}
	if !hasOnlyCharacters(text) {
		text = withoutControls(text, note)
	}
	in.lines += strings.Count(text, "\n")
	return text
}
