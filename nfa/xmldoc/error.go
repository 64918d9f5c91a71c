package xmldoc

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/xmlchar"
)

// An Error says where and why a document was refused.
type Error struct {
	Line, Column int // from 1; columns count characters
	Cause        string
	Limit        bool // refused for its size or depth, not for a mistake
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// errorAfter returns an error at the place that follows the given text.
func errorAfter(before, format string, args ...any) *Error {
	return origin.after(before).errorf(format, args...)
}

// brief shortens a piece of the document for use in a message.
func brief(s string) string {
	const most = 60
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}

// describe names the character that s begins with.
func describe(s string) string {
	if s == "" {
		return "the end"
	}
	r, _ := utf8.DecodeRuneInString(s)
	return fmt.Sprintf("%q", r)
}

var otherFormats = []struct{ start, name string }{
	{"PK\x03\x04", "a zip archive"},
	{"PK\x05\x06", "a zip archive"},
	{"\x1f\x8b", "a gzip archive"},
	{"%PDF-", "a PDF file"},
	{"\x89PNG", "a PNG image"},
	{"\xff\xd8\xff", "a JPEG image"},
	{"GIF8", "a GIF image"},
	{`{\rtf`, "an RTF file"},
	{"{", "JSON"},
	{"[", "JSON"},
}

// nameFormat improves the cause of a refusal when the source is not XML at all.
func nameFormat(err *Error, source string) {
	source = xmlchar.TrimSpace(source)
	head := strings.ToLower(source[:min(len(source), 1024)])
	switch {
	case err.Limit:
	case source == "":
		err.Cause = "the document is empty"
	case source[0] != '<':
		err.Line, err.Column = 1, 1
		err.Cause = fmt.Sprintf(`this is not XML: it begins with %q, not with "<"`, brief(firstLine(source)))
		for _, format := range otherFormats {
			if strings.HasPrefix(source, format.start) {
				err.Cause = "this is " + format.name + ", not XML"
				break
			}
		}
	case isHTML(head):
		err.Cause = "this is an HTML page, not XML: " + err.Cause
	}
}

func firstLine(s string) string {
	if end := strings.IndexAny(s, "\r\n"); end >= 0 {
		return s[:end]
	}
	return s
}

// isHTML reports whether the first markup after any comments is that of a web page.
func isHTML(head string) bool {
	for strings.HasPrefix(head, "<!--") {
		_, head, _ = strings.Cut(head, "-->")
		head = xmlchar.TrimSpace(head)
	}
	return strings.HasPrefix(head, "<!doctype html") || strings.HasPrefix(head, "<html>") ||
		strings.HasPrefix(head, "<html ")
}
