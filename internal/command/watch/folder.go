package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/pathcast/internal/command/folder"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xmldoc"
)

// A folderSource is a folder, or a single file.
type folderSource struct {
	given, path string
	// The files as they were when last dealt with, so that a poll opens no others.
	known map[string]fs.FileInfo
	// The last error of each path, which is not worth repeating at every poll.
	reported map[string]string
	// The files that are not XML, of which the user has been told.
	foreign map[string]bool
}

func (s *folderSource) String() string { return s.given }
func (s *folderSource) key() string    { return s.path }
func (s *folderSource) label() string  { return folderLabel }

func (s *folderSource) poll(ctx context.Context, p *poll) error {
	entries, err := s.list()
	if err != nil {
		return err
	}
	var changed []folder.Entry
	known, earlier := map[string]fs.FileInfo{}, s.reported
	s.reported = map[string]string{}
	complain := func(path string, err error) {
		if s.reported[path] = err.Error(); earlier[path] != err.Error() {
			p.cfg.Notef("%s: %v", filepath.Join(s.given, strings.TrimPrefix(path, s.path)), withoutPath(err))
		}
	}
	for _, entry := range entries {
		switch {
		case entry.Err != nil:
			complain(entry.Path, entry.Err)
		case unchanged(s.known[entry.Path], entry.Info):
			known[entry.Path] = entry.Info
		default:
			changed = append(changed, entry)
		}
	}
	s.known = known
	if len(changed) == 0 {
		return nil
	}

	if err := sleep(ctx, p.cfg.Settle); err != nil {
		return err
	}
	var foreign []string
	defer func() { s.noteForeign(p, foreign) }()
	for _, entry := range changed {
		if now, err := os.Stat(entry.Path); err != nil || !unchanged(entry.Info, now) {
			continue // still being written
		}
		if entry.Path != s.path && !folder.MeantAsXML(entry.Path) {
			known[entry.Path], foreign = entry.Info, append(foreign, entry.Path)
			continue
		}
		err := s.readFile(ctx, p, entry)
		if _, badFile := errors.AsType[sourceError](err); badFile {
			complain(entry.Path, err)
		} else if err != nil {
			return err
		}
		if _, unreadable := errors.AsType[*fs.PathError](err); !unreadable {
			known[entry.Path] = entry.Info
		}
	}
	return nil
}

func (s *folderSource) list() ([]folder.Entry, error) {
	info, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, plainFault("there is no such folder (a URL begins with http:// or https://)")
	}
	entries := []folder.Entry{{Path: s.path, Info: info}}
	if err == nil && !info.Mode().IsRegular() {
		entries, err = folder.List(s.path)
	}
	if err != nil {
		return nil, sourceError{error: withoutPath(err)}
	}
	return entries, nil
}

func (s *folderSource) noteForeign(p *poll, paths []string) {
	paths = slices.DeleteFunc(paths, func(path string) bool { return s.foreign[path] })
	if len(paths) > 0 {
		p.cfg.Notef("%s: skipped %s, such as %s, for not being XML", s, terminal.Count(len(paths), "file"), filepath.Base(paths[0]))
	}
	maps.DeleteFunc(s.foreign, func(path string, _ bool) bool { return s.known[path] == nil })
	for _, path := range paths {
		s.foreign[path] = true
	}
}

// readFile takes a.xml.gz for a.xml, so that packing a file does not publish it
// again. The two cannot both be that file, so the plain one counts.
func (s *folderSource) readFile(ctx context.Context, p *poll, entry folder.Entry) error {
	path := folder.Unpacked(entry.Path)
	if _, err := os.Stat(path); err == nil && path != entry.Path && entry.Path != s.path {
		beside := fmt.Errorf("skipped while %s lies beside it", filepath.Base(path))
		return sourceError{error: &fs.PathError{Op: "open", Path: entry.Path, Err: beside}}
	}
	file, err := folder.Open(entry.Path)
	if err != nil {
		return sourceError{error: err}
	}
	defer file.Close()
	from := origin{name: filepath.Base(path), path: filepath.ToSlash(folder.Unpacked(strings.TrimPrefix(entry.Path, s.path)))}
	if p.cfg.Each != nil && p.cfg.Meter != nil {
		file = p.cfg.Meter(from.name, file, folder.Size(entry.Path, entry.Info))
		defer file.Close()
	}
	in, err := p.open(from, file, xmldoc.Mender{})
	if err != nil {
		return sourceError{error: err}
	}
	return p.read(ctx, in)
}

func unchanged(before, now fs.FileInfo) bool {
	return before != nil && os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

func withoutPath(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}
