package watch

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/pathcast/internal/kv"
)

// The file has a bucket for each network, named watch-1/NETWORK for the format's version.
const fileName, format = "watch.db", "watch-1"

// Records are what a data folder keeps of watching, for all networks.
type Records struct {
	dir  string
	file *kv.File // nil without a folder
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
	r := &Records{dir, file}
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

func (r *Records) Close() error {
	if r.file == nil {
		return nil
	}
	return storageError(r.dir, r.file.Close())
}
