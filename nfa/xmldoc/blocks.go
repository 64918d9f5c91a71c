package xmldoc

import (
	"bytes"
	"errors"
	"io"
)

// declarationRoom is how much is read before the encoding is judged.
const declarationRoom = 1024

// blocks decodes a document a part at a time.
type blocks struct {
	r     io.Reader
	raw   []byte // read, and not yet decoded
	ended bool
	intake
}

// next reads size bytes more, and returns as much text as is ready for the parser, which may be
// none. The position of an *Error counts from the end of the text before.
func (b *blocks) next(size int) (string, error) {
	if len(b.raw) > MaxSize {
		return "", limitAt(origin, "the text that begins here")
	}
	if !b.begun {
		size = max(size, declarationRoom)
	}
	buffer := bytes.NewBuffer(b.raw)
	_, err := io.CopyN(buffer, b.r, int64(size))
	if b.raw, b.ended = buffer.Bytes(), errors.Is(err, io.EOF); err != nil && !b.ended {
		return "", err
	}
	text, bad := b.take()
	if bad != nil {
		return "", bad
	}
	return text, nil
}

func (b *blocks) take() (text string, err *Error) {
	if !b.begun {
		mark, err := b.begin(b.raw)
		if err != nil {
			return "", err
		}
		b.raw = b.raw[mark:]
	}
	length := len(b.raw)
	if !b.ended {
		length = b.wholeCharacters(b.raw)
	}
	text, err = b.admit(b.raw[:length])
	b.raw = append(b.raw[:0], b.raw[length:]...)
	return text, err
}

// wholeCharacters returns how much of data can be decoded on its own: up to its last ">".
func (e encoding) wholeCharacters(data []byte) int {
	if e.utf16 != nil {
		length := len(data) &^ 1
		for length > 0 && e.utf16.Uint16(data[length-2:]) != '>' {
			length -= 2
		}
		return length
	}
	// ISO-2022-JP uses any byte within a character, but begins afresh at each escape.
	if escape := bytes.LastIndexByte(data, '\x1b'); e.legacy != nil && escape >= 0 && !bytes.HasPrefix(data[escape:], []byte("\x1b(B")) {
		return escape
	}
	return bytes.LastIndexByte(data, '>') + 1
}
