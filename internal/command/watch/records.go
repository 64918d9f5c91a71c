package watch

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/pathcast/internal/kv"
	"example.com/pathcast/nfa/xpath"
)

// The file has a bucket for each network, named watch-1/NETWORK for the format's version.
const fileName, format = "watch.db", "watch-1"

// Records are what is kept of watching: in one data folder for all sources and
// networks or, by Add, in a folder for each source.
type Records struct {
	dir   string
	file  *kv.File            // nil without a folder
	apart map[string]*Records // by the source's key
}

// Add opens the folder of the source with one of the [Keys].
func (r *Records) Add(key, dir string) error {
	own, err := OpenRecords(dir)
	if err != nil {
		return err
	}
	if r.apart == nil {
		r.apart = map[string]*Records{}
	}
	r.apart[key] = own
	return nil
}

// Keys returns, sorted, the names under which sources are remembered. They do not give an address away.
func Keys(sources []Source, each *xpath.Query) []string {
	keys := make([]string, len(sources))
	for i, source := range sources {
		keys[i] = digest(scopeOf(source, each))
	}
	slices.Sort(keys)
	return keys
}

// stores returns a network's stores by the source's key, or its one store under "".
func (r *Records) stores(network string) (all stores, err error) {
	parts := r.apart
	if parts == nil {
		parts = map[string]*Records{"": r}
	}
	all = stores{}
	for key, part := range parts {
		if all[key], err = part.store(network); err != nil {
			return nil, err
		}
	}
	return all, nil
}

type stores map[string]store

func (s stores) of(scope string) store {
	if shared, ok := s[""]; ok {
		return shared
	}
	return s[digest(scope)]
}

func (s stores) inOrder() (all []store) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		all = append(all, s[key])
	}
	return all
}

// OpenRecords opens those of a folder or, if dir is empty, ones that keep
// nothing. It must come before the folder's peer is opened.
func OpenRecords(dir string) (*Records, error) {
	if dir == "" {
		return &Records{}, nil
	}
	file, err := kv.OpenFile(filepath.Join(dir, fileName))
	if err != nil {
		return nil, storageError(dir, err)
	}
	r := &Records{dir: dir, file: file}
	if err := r.checkFormat(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Records) checkFormat() error {
	buckets, err := r.file.Buckets()
	if err != nil {
		return storageError(r.dir, err)
	}
	for _, bucket := range buckets {
		if version, _, _ := strings.Cut(bucket, "/"); version != format {
			return storageError(r.dir, errors.New("a newer version of Pathcast has written "+fileName))
		}
	}
	if slices.Contains(buckets, unfiledBucket) {
		return r.nameHeirs()
	}
	return nil
}

// store returns one network's records, so that what was queued for one never reaches another.
func (r *Records) store(network string) (store, error) {
	if r.file == nil {
		return store{values: kv.Memory()}, nil
	}
	if inherited, err := r.inherit(network); inherited || err != nil {
		return r.bucket(unfiledBucket), err
	}
	return r.bucket(format + "/" + network), nil
}

func (r *Records) bucket(name string) store { return store{r.file.Bucket(name), r.dir} }

func (r *Records) Close() (err error) {
	for _, part := range r.apart {
		err = errors.Join(err, part.Close())
	}
	if r.file == nil {
		return err
	}
	return storageError(r.dir, r.file.Close())
}
