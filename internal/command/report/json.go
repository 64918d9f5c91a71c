// Package report gives notifications, receipts and failures the forms in which
// commands print them and the HTTP gateway sends them.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"example.com/pathcast/internal/command/terminal"
)

// JSON returns v as one line that is safe to print on a terminal.
func JSON(v any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	// JSON lets DEL, the C1 codes and the direction overrides stand for themselves.
	line, start := make([]byte, 0, encoded.Len()), 0
	text := encoded.String()
	for i, r := range text {
		if r > '~' && terminal.IsControl(r) {
			line = fmt.Appendf(append(line, text[start:i]...), `\u%04x`, r)
			start = i + len(string(r))
		}
	}
	return append(line, text[start:]...), nil
}

// WriteJSON writes v's line in one piece.
func WriteJSON(w io.Writer, v any) error {
	line, err := JSON(v)
	if err == nil {
		_, err = w.Write(line)
	}
	return err
}
