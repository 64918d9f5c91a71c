package publisher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/internal/codec/split/stream"
	"example.com/pathcast/internal/command/folder"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

const stdinName = "stdin.xml"

// NameFor gives a name that nobody has chosen the ending that suits its document.
func NameFor(name string, document []byte) string {
	if mend.IsJSON(document) {
		return strings.TrimSuffix(name, ".xml") + ".json"
	}
	return name
}

// Files publishes files, folders and standard input.
type Files struct {
	Publisher  *Publisher
	Each       *xpath.Query // if set, selects the elements to publish in place of each file
	AllowEmpty bool         // Each may select nothing
	Stdin      io.Reader
	StdinName  string // empty for the usual one
	inFolder   bool
	Console    *terminal.Console
}

// Publish publishes what path names. A bad file is reported; an error means
// that no more can be published.
func (f Files) Publish(ctx context.Context, path string) error {
	if path == "-" {
		return f.publishFrom(ctx, cmp.Or(f.StdinName, stdinName), f.Stdin, 0)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return f.publishFile(ctx, path)
	}
	entries, err := folder.List(path)
	if err != nil {
		f.Publisher.Refuse(filepath.Base(path), err)
		return nil
	}
	skipped := 0
	f.inFolder = true
	for _, entry := range entries {
		if entry.Err != nil {
			f.Publisher.Refuse(filepath.Base(entry.Path), entry.Err)
		} else if !folder.MeantAsXML(entry.Path) {
			skipped++
			f.Console.Notef("%s: skipped, since it is not XML", entry.Path)
		} else if err := f.publishFile(ctx, entry.Path); err != nil {
			return err
		}
	}
	if skipped == len(entries) {
		f.Publisher.Refuse(filepath.Base(path), errors.New("the folder holds no XML file"))
	}
	return nil
}

func (f Files) publishFile(ctx context.Context, path string) error {
	name := folder.Unpacked(filepath.Base(path))
	file, err := folder.Open(path)
	if err != nil {
		f.Publisher.Refuse(name, err)
		return nil
	}
	defer file.Close()
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return f.publishFrom(ctx, name, file, folder.Size(path, info))
	}
	return f.publishFrom(ctx, name, terminal.Interruptible(ctx, file), 0)
}

// publishFrom takes a size of 0 as unknown.
func (f Files) publishFrom(ctx context.Context, name string, r io.Reader, size int64) error {
	if f.Each != nil {
		metered := f.Console.Meter(name, r, size)
		defer metered.Close()
		return f.publishEach(ctx, name, metered)
	}
	document, err := io.ReadAll(io.LimitReader(r, xmldoc.MaxSize+1))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	switch {
	case len(document) > xmldoc.MaxSize:
		err = fmt.Errorf("the document is over the limit of %d MiB; --each publishes a large file element by element", xmldoc.MaxSize>>20)
	case f.inFolder && mend.IsJSON(document):
		err = errors.New("this is JSON, which is published only when it is given by itself")
	case name == stdinName && f.StdinName == "":
		name = NameFor(name, document)
	}
	if err != nil {
		f.Publisher.Refuse(name, err)
		return nil
	}
	return f.Publisher.Publish(ctx, peer.Document{Name: name, Bytes: document})
}

func (f Files) publishEach(ctx context.Context, name string, r io.Reader) error {
	published := 0
	for part, err := range stream.Parts(r, f.Each, xmldoc.Mender{}) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			f.Publisher.Refuse(name, err)
			return nil
		}
		if err := f.publishPart(ctx, name, part); err != nil {
			return err
		}
		published += len(part.Elements)
	}
	if published == 0 && f.AllowEmpty {
		f.Console.Notef("%s: --each %s selects no element", name, f.Each)
	} else if published == 0 {
		f.Publisher.Refuse(name, fmt.Errorf("--each %s selects no element (--allow-empty lets that pass)", f.Each))
	}
	return nil
}

func (f Files) publishPart(ctx context.Context, name string, part stream.Part) error {
	for d := range Documents(name, part) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.Publisher.Publish(ctx, d); err != nil {
			return err
		}
	}
	return nil
}
