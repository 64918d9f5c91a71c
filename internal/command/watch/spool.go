package watch

import (
	"errors"
	"fmt"
	"os"
)

// maxSpooled is how much a spool holds in memory.
const maxSpooled = 4 << 20

// A spool holds the items of a document until their turn, and those of a long one in a temporary file.
type spool struct {
	file    *os.File
	written int64
	tail    []byte
}

// An extent is a place in a spool.
type extent struct {
	offset int64
	length int
}

func (s *spool) add(document []byte) (e extent, err error) {
	if len(s.tail) > maxSpooled {
		if err := s.spill(); err != nil {
			return e, sourceError{error: fmt.Errorf("its items cannot be put aside: %w", err)}
		}
	}
	e = extent{s.written + int64(len(s.tail)), len(document)}
	s.tail = append(s.tail, document...)
	return e, nil
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "pathcast-items-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that a crash leaves nothing, where the system allows it
	}
	n, err := s.file.Write(s.tail)
	s.written, s.tail = s.written+int64(n), s.tail[:0]
	return err
}

func (s *spool) read(e extent) ([]byte, error) {
	document := make([]byte, e.length)
	if e.offset >= s.written {
		copy(document, s.tail[e.offset-s.written:])
		return document, nil
	}
	_, err := s.file.ReadAt(document, e.offset)
	return document, err
}

func (s *spool) close() {
	if s.file != nil {
		_ = errors.Join(s.file.Close(), os.Remove(s.file.Name())) // it is gone already, except on Windows
	}
}
