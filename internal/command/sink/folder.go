// Package sink hands received documents to a folder, a program or a webhook. Their names
// come from other peers, so they are never trusted as paths or as commands.
package sink

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/pathcast/nfa/xmldoc"
)

const (
	maxStemBytes  = 180 // leaves room for a number and an extension in 255
	maxRemembered = 10_000
)

// Extensions under which a double click runs nothing. Any other gets .xml added.
var inertExtensions = []string{".atom", ".cap", ".gpx", ".json", ".kml", ".opml", ".pom", ".rdf", ".rss", ".xml", ".xsd"}

// A Folder saves documents, and never overwrites a file.
type Folder struct {
	dir string
	// The last number used for a name, since all items of a feed share one.
	last map[string]int
}

// NewFolder creates dir if need be, and checks that it can be written.
func NewFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, last: map[string]int{}}
	probe, err := f.writeHidden(nil)
	if err != nil {
		return nil, err
	}
	return f, os.Remove(probe)
}

// Save writes a document under a safe form of name, numbered if that is taken,
// and returns its path. The file appears whole or not at all.
func (f *Folder) Save(name string, document []byte) (string, error) {
	hidden, err := f.writeHidden(document)
	if err != nil {
		return "", err
	}
	defer os.Remove(hidden)
	if len(f.last) >= maxRemembered {
		clear(f.last)
	}
	stem, extension := safeName(name)
	if xmldoc.IsJSON(document) {
		extension = ".json"
	}
	for n := f.last[stem+extension] + 1; ; n++ {
		path := filepath.Join(f.dir, stem+extension)
		if n > 1 {
			path = filepath.Join(f.dir, fmt.Sprintf("%s-%d%s", stem, n, extension))
		}
		if err := claim(hidden, path); !errors.Is(err, fs.ErrExist) {
			f.last[stem+extension] = n
			return path, err
		}
	}
}

func (f *Folder) writeHidden(document []byte) (string, error) {
	path := filepath.Join(f.dir, ".pathcast-"+rand.Text())
	file, err := create(path)
	if err != nil {
		return "", err
	}
	_, err = file.Write(document)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

// claim gives the hidden file a name that nothing else has.
func claim(hidden, path string) error {
	if err := os.Link(hidden, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Memory sticks and network shares have no hard links.
	reserved, err := create(path)
	if err != nil {
		return err
	}
	return errors.Join(reserved.Close(), os.Rename(hidden, path))
}

// safeName makes a name that is visible, stays in its folder on every system,
// and needs no quoting in a shell.
func safeName(name string) (stem, extension string) {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	stem = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name)
	if extension = filepath.Ext(stem); slices.Contains(inertExtensions, strings.ToLower(extension)) {
		stem = strings.TrimSuffix(stem, extension)
	} else {
		extension = ".xml"
	}
	stem = strings.Trim(stem, ".-")
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "")
	if stem == "" {
		return "document", extension
	}
	if device, _, _ := strings.Cut(stem, "."); !filepath.IsLocal(device) { // NUL, COM1 and the like, on Windows
		stem = "_" + stem
	}
	return stem, extension
}
