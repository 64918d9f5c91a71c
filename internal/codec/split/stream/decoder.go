package stream

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

// A decoder turns a document into UTF-8 a block at a time. It gives each block
// to xmldoc.Text behind the document's own byte-order mark or declaration, so it
// takes the same encodings and refuses the same bytes.
type decoder struct {
	blocks *bufio.Scanner
	encoding
	begun bool
}

// An encoding is known by how it writes a few things.
type encoding struct {
	// The mark or the declaration, and a line break that keeps it out of an error's column.
	label  string
	tagEnd string
}

var declaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*>`)

func newDecoder(r io.Reader) *decoder {
	d := &decoder{blocks: bufio.NewScanner(r)}
	d.blocks.Buffer(make([]byte, pieceSize), xmldoc.MaxSize)
	d.blocks.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !d.begun && len(data) < 1024 && !atEOF {
			return 0, nil, nil
		}
		if !d.begun {
			d.encoding = encodingOf(data)
		}
		length := len(data)
		if !atEOF {
			length = d.wholeCharacters(data)
		}
		if length == 0 {
			return 0, nil, nil
		}
		return length, data[:length], nil
	})
	return d
}

func encodingOf(start []byte) encoding {
	begins := func(s string) bool { return bytes.HasPrefix(start, []byte(s)) }
	switch {
	case begins("\xff\xfe"), begins("<\x00"):
		return encoding{label: "\xff\xfe\n\x00", tagEnd: ">\x00"}
	case begins("\xfe\xff"), begins("\x00<"):
		return encoding{label: "\xfe\xff\x00\n", tagEnd: "\x00>"}
	}
	return encoding{label: string(declaration.Find(start)) + "\n", tagEnd: ">"}
}

// wholeCharacters returns how much of data can be decoded on its own.
func (e encoding) wholeCharacters(data []byte) int {
	// ISO-2022-JP uses any byte within a character, but begins afresh at each escape.
	if escape := bytes.LastIndexByte(data, '\x1b'); len(e.tagEnd) == 1 && escape >= 0 && !bytes.HasPrefix(data[escape:], []byte("\x1b(B")) {
		return escape
	}
	for {
		i := bytes.LastIndex(data, []byte(e.tagEnd))
		if i < 0 {
			return 0
		} else if i%len(e.tagEnd) == 0 {
			return i + len(e.tagEnd)
		}
		data = data[:i+1]
	}
}

// read returns at least least bytes of text, or else what there is and an error.
// The position of an *xmldoc.Error counts from the end of that text.
func (d *decoder) read(least int) (string, error) {
	var text strings.Builder
	for text.Len() < least {
		if !d.blocks.Scan() {
			err := d.blocks.Err()
			if errors.Is(err, bufio.ErrTooLong) {
				err = &xmldoc.Error{Line: 1, Column: 1, Limit: true, Cause: "the text that begins here is over the limit of 16 MiB"}
			} else if err == nil {
				err = io.EOF
			}
			return text.String(), err
		}
		block, err := d.decode(d.blocks.Bytes())
		if err != nil {
			return text.String(), err
		}
		text.WriteString(block)
	}
	return text.String(), nil
}

func (d *decoder) decode(block []byte) (string, error) {
	if !d.begun {
		d.begun = true
		return xmldoc.Text(block)
	}
	label, err := xmldoc.Text([]byte(d.label))
	if err != nil {
		return "", err
	}
	text, err := xmldoc.Text(append([]byte(d.label), block...))
	if bad, ok := errors.AsType[*xmldoc.Error](err); ok {
		bad.Line -= origin.after(label).line - 1
	}
	return strings.TrimPrefix(text, label), err
}
