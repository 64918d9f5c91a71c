package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

const noteName = "note.json"

// A Seat is the data folder of a peer.
type Seat struct {
	*Folder
	Note
}

// A Note tells other runs of a seat without their opening its store. Its JSON is a stored format.
type Note struct {
	Server     string   `json:"server"`            // that its peer was last opened with
	Sources    []string `json:"sources,omitempty"` // the keys of those that it last watched
	Unfinished bool     `json:"unfinished"`        // its outbox may hold something
}

// ForPublish takes the first seat that is free, so that runs which follow each other are one peer.
func (n *Network) ForPublish() (*Seat, error) {
	for number := 1; ; number++ {
		if seat, err := n.seat(fmt.Sprint("publish-", number)); !errors.Is(err, ErrTaken) {
			return seat, err
		}
	}
}

// ForWatch takes the seat that has watched one of these sources, since it may
// hold mail that no other peer has, or else a new one. It may return ErrTaken.
func (n *Network) ForWatch(keys []string) (*Seat, error) {
	for _, name := range subfolders(n.dir) {
		if slices.ContainsFunc(n.note(name).Sources, func(key string) bool { return slices.Contains(keys, key) }) {
			return n.seat(name)
		}
	}
	for number := 1; ; number++ {
		if name := fmt.Sprint("watch-", number); len(n.note(name).Sources) == 0 {
			if seat, err := n.seat(name); !errors.Is(err, ErrTaken) {
				return seat, err
			}
		}
	}
}

// Unfinished takes, one by one, the free seats whose outbox may hold something.
func (n *Network) Unfinished() iter.Seq[*Seat] {
	return func(yield func(*Seat) bool) {
		for _, name := range subfolders(n.dir) {
			if !n.note(name).Unfinished {
				continue
			}
			if seat, err := n.seat(name); err == nil && !yield(seat) {
				return
			}
		}
	}
}

func (n *Network) seat(name string) (*Seat, error) {
	folder, err := n.take(name)
	if err != nil {
		return nil, err
	}
	return &Seat{folder, n.note(name)}, nil
}

func (n *Network) note(name string) (note Note) {
	if text, err := os.ReadFile(filepath.Join(n.dir, name, noteName)); err == nil && json.Unmarshal(text, &note) != nil {
		return Note{Unfinished: true} // a power cut has emptied it
	}
	return note
}

// Save stores the seat's note.
func (s *Seat) Save() error {
	text, _ := json.Marshal(s.Note) // it has only strings and a flag
	path := filepath.Join(s.Dir, noteName)
	if err := os.WriteFile(path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
