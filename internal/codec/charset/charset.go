// Package charset applies the charset of an HTTP header to an XML document.
package charset

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"regexp"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
)

var declaredEncoding = regexp.MustCompile(`^(\s*<\?xml\s[^>]*?encoding\s*=\s*["'])[^"']*`)

// Apply returns a document that reads on its own as body does under the
// charset of contentType. By RFC 7303 that overrules the declaration, and is
// overruled by a byte-order mark. If it changes nothing, the result is body.
func Apply(body []byte, contentType string) ([]byte, error) {
	_, parameters, _ := mime.ParseMediaType(contentType) // a garbled header names no charset
	charset := parameters["charset"]
	isUTF16 := bytes.IndexByte(body[:min(len(body), 4)], 0) >= 0 // which the reader sees for itself
	if charset == "" || isUTF16 || bytes.HasPrefix(body, []byte("\uFEFF")) {
		return body, nil
	}
	declaration := fmt.Sprintf("<?xml version=\"1.0\" encoding=%q?>\n", charset)
	text, err := xmldoc.Text(append([]byte(declaration), body...))
	if bad, ok := errors.AsType[*xmldoc.Error](err); ok {
		if bad.Line--; bad.Line == 0 {
			return body, nil // not the name of an encoding, such as "binary"
		}
		bad.Cause = fmt.Sprintf("the bytes here are not valid %s, the charset in the Content-Type header", charset)
		return nil, bad
	}
	text = strings.TrimPrefix(text, declaration)
	if own, err := xmldoc.Text(body); err == nil && own == text {
		return body, nil
	}
	return []byte(declaredEncoding.ReplaceAllString(text, "${1}UTF-8")), nil
}
