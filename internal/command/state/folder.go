package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// The time of this file says when its folder was last in use.
	lockName = "lock"
	// maxIdle is well past the life of all that a peer holds for others.
	maxIdle    = 90 * 24 * time.Hour
	touchEvery = time.Hour
	retryEvery = 50 * time.Millisecond
)

// ErrTaken says that another run has a folder.
var ErrTaken = errors.New("another run has it")

// A Folder is this run's until it is released.
type Folder struct {
	Dir      string
	lock     *flock.Flock
	released chan struct{}
}

// Source takes the folder of a watched source, or returns ErrTaken.
func (n *Network) Source(key string) (*Folder, error) { return n.take("source-" + key) }

func (n *Network) take(name string) (*Folder, error) {
	dir := filepath.Join(n.dir, name)
	f := &Folder{Dir: dir, lock: flock.New(filepath.Join(dir, lockName)), released: make(chan struct{})}
	err := n.exclusively(func() error {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if locked, err := f.lock.TryLock(); locked || err != nil {
			return err
		}
		return ErrTaken
	})
	if err != nil {
		return nil, err
	}
	f.touch()
	go f.keepFresh()
	return f, nil
}

// keepFresh is for a run that is killed after months.
func (f *Folder) keepFresh() {
	for {
		select {
		case <-time.After(touchEvery):
			f.touch()
		case <-f.released:
			return
		}
	}
}

func (f *Folder) touch() {
	_ = os.Chtimes(f.lock.Path(), time.Time{}, time.Now()) // the stores beside it report a failing disk
}

// Release lets other runs have the folder.
func (f *Folder) Release() {
	close(f.released)
	_ = f.lock.Unlock() // at the latest, exit does it
}

// exclusively keeps a folder from being removed between its making and its locking.
func (n *Network) exclusively(work func() error) error {
	lock := flock.New(filepath.Join(n.root, lockName))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(work(), lock.Unlock())
}

// Sweep removes, in all networks, the folders that have long been idle.
func (n *Network) Sweep() error {
	return n.exclusively(func() (failure error) {
		for _, network := range subfolders(n.root) {
			for _, name := range subfolders(filepath.Join(n.root, network)) {
				if dir := filepath.Join(n.root, network, name); abandoned(dir) {
					failure = errors.Join(failure, os.RemoveAll(dir))
				}
			}
			_ = os.Remove(filepath.Join(n.root, network)) // only if it is empty
		}
		return failure
	})
}

func abandoned(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName))
	if info, err := os.Stat(lock.Path()); err != nil || time.Since(info.ModTime()) < maxIdle {
		return false
	}
	locked, _ := lock.TryLock()
	return locked && lock.Unlock() == nil
}

func subfolders(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // a new network has no folder yet
	for _, e := range entries {
		if e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names
}

// Await repeats take for as long as it returns ErrTaken and ctx lasts. It calls waiting before the first pause.
func Await[T any](ctx context.Context, take func() (T, error), waiting func()) (T, error) {
	for first := true; ; first = false {
		taken, err := take()
		if !errors.Is(err, ErrTaken) {
			return taken, err
		} else if first {
			waiting()
		}
		select {
		case <-time.After(retryEvery):
		case <-ctx.Done():
			return taken, err
		}
	}
}
