// Package mend writes anew what a [xmldoc.Mender] had to mend, so that all that is published is XML.
package mend

import (
	"bytes"
	"errors"
	"fmt"

	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/nfa/xmldoc"
)

// Bytes returns data, from which tree was read, unless it had a slip. Errors are of type [*xmldoc.Error].
func Bytes(tree *xmldoc.Document, data []byte) ([]byte, error) {
	if !tree.Mended() {
		return data, nil
	}
	if data = split.Root(tree).Document(); len(data) > xmldoc.MaxSize {
		cause := fmt.Sprintf("with its slips mended, the document is larger than the limit of %d MiB", xmldoc.MaxSize>>20)
		return nil, &xmldoc.Error{Line: 1, Column: 1, Cause: cause, Limit: true}
	}
	return data, nil
}

// Parse reads whatever may be published: XML, a feed or a report with slips, or JSON.
func Parse(data []byte) (*xmldoc.Document, error) {
	if !xmldoc.IsJSON(data) {
		return xmldoc.Mender{}.Parse(data)
	}
	tree, err := xmldoc.ParseJSON(data)
	if fault, failed := errors.AsType[*xmldoc.Error](err); failed && !fault.Limit && !bytes.HasPrefix(bytes.TrimSpace(data), []byte(`{"`)) {
		if report, err := (xmldoc.Mender{}).Parse(data); err == nil { // it began with a line such as [INFO]
			return report, nil
		}
	}
	return tree, err
}

// Read returns a document's tree, which lists the mends, and its [Bytes].
func Read(data []byte) (*xmldoc.Document, []byte, error) {
	tree, err := Parse(data)
	if err != nil {
		return nil, nil, err
	}
	data, err = Bytes(tree, data)
	return tree, data, err
}

// IsJSON reports whether [Parse] takes data for JSON.
func IsJSON(data []byte) bool {
	if !xmldoc.IsJSON(data) {
		return false
	}
	tree, err := Parse(data)
	return err != nil || !tree.Mended()
}
