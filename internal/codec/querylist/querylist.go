// Package querylist reads subscriptions from a file: the JSON that the page
// exports, or text with one query a line and # before a comment.
package querylist

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/pathcast/nfa/xpath"
)

// A List is what a file holds.
type List struct {
	Entries []Entry
	Export  bool // else it is lines of text
	Length  int  // in lines, or in entries of an export
}

// An Entry is one subscription, which has not been compiled.
type Entry struct {
	XPath      string
	Label      string
	Namespaces map[string]string
	Number     int // its line, or its place in an export, from 1
	Indent     int // the characters before it on its line
}

// Read takes UTF-8, or UTF-16 with a byte-order mark. Its errors leave it to the caller to name the file.
func Read(file io.Reader) (List, error) {
	text := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	start, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return List{}, err
	}
	if start = bytes.TrimSpace(start); len(start) > 0 && (start[0] == '{' || start[0] == '[') { // as no query does
		return readExport(text)
	}
	return readLines(text)
}

func readLines(text io.Reader) (list List, err error) {
	lines := bufio.NewScanner(text)
	lines.Split(scanLines)
	for lines.Scan() {
		list.Length++
		line := lines.Text()
		if query := strings.TrimSpace(line); query != "" && query[0] != '#' {
			indent, _, _ := strings.Cut(line, query)
			list.Entries = append(list.Entries, Entry{XPath: query, Number: list.Length, Indent: utf8.RuneCountInString(indent)})
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return List{}, fmt.Errorf("line %d is longer than a query's limit of %d KiB", list.Length+1, xpath.MaxLength>>10)
	}
	return list, lines.Err()
}

// scanLines is bufio.ScanLines for lines that may also end in a lone CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}
