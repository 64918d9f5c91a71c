// Package folder finds the XML documents in a folder.
package folder

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Entry is a file, or a part of the folder that could not be read.
type Entry struct {
	Path string
	Info fs.FileInfo // nil if Err is set
	Err  error
}

// What editors, browsers and copying tools call a file that is not the real one.
var scratchSuffixes = []string{"~", "#", ".bak", ".crdownload", ".filepart", ".part", ".partial", ".swp", ".temp", ".tmp"}

// List returns the regular files in and below dir, sorted by path, without
// hidden and scratch files. It follows links to files, but none to folders.
func List(dir string) ([]Entry, error) {
	children, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, child := range children {
		if ignored(child.Name()) {
			continue
		}
		path := filepath.Join(dir, child.Name())
		if child.IsDir() {
			below, err := List(path)
			if err != nil {
				below = []Entry{{Path: path, Err: err}}
			}
			entries = append(entries, below...)
		} else if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
			entries = append(entries, Entry{Path: path, Info: info, Err: err})
		}
	}
	return entries, nil
}

func ignored(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.ContainsFunc(scratchSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// MeantAsXML reports whether a file is named as XML or a feed, or begins with a tag and is
// no web page: XML goes by too many extensions to list. A file that cannot be
// read counts, so that whoever opens it next reports why.
func MeantAsXML(path string) bool {
	switch strings.ToLower(filepath.Ext(Unpacked(path))) {
	case ".xml", ".rss", ".atom":
		return true
	case ".htm", ".html", ".md":
		return false
	}
	file, err := Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 512))
	const spaceOrMark = " \t\r\n\x00\xef\xbb\xbf\xfe\xff"
	for len(start) > 0 && strings.IndexByte(spaceOrMark, start[0]) >= 0 {
		start = start[1:]
	}
	return err != nil || bytes.HasPrefix(start, []byte("<"))
}
