// Package charset applies an encoding that is named outside a document, as by an HTTP header.
package charset

import (
	"mime"
	"regexp"

	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/nfa/xmldoc"
)

var declaredEncoding = regexp.MustCompile(`^(\s*<\?xml\s[^>]*?encoding\s*=\s*["'])[^"']*`)

// Mender reads a body by the charset of contentType, if it has one. By RFC 7303 that overrules
// the declaration, and is overruled by a byte-order mark.
func Mender(contentType string) xmldoc.Mender {
	_, parameters, _ := mime.ParseMediaType(contentType) // a garbled header names no charset
	return xmldoc.Mender{Encoding: parameters["charset"], NamedBy: "the Content-Type header"}
}

// Apply returns a document that reads on its own as the tree that m made of body.
// If body does so, it is the result.
func Apply(m xmldoc.Mender, tree *xmldoc.Document, body []byte) ([]byte, error) {
	if tree.Mended() || m.Encoding == "" {
		return mend.Bytes(tree, body)
	}
	text, err := m.Text(body)
	if err != nil {
		return nil, err
	}
	if own, err := xmldoc.Text(body); err == nil && own == text {
		return body, nil
	}
	return []byte(declaredEncoding.ReplaceAllString(text, "${1}UTF-8")), nil
}
