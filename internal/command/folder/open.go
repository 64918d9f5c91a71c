package folder

import (
	"compress/gzip"
	"io"
	"os"
	"strings"
)

// Unpacked returns the path that a file would have if it were not gzipped.
func Unpacked(path string) string { return strings.TrimSuffix(path, ".gz") }

// Open reads a file, and unpacks one that is named *.gz.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	} else if Unpacked(path) == path {
		return file, nil
	}
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		file.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{unpacked, file}, nil
}

// Size returns how many bytes Open gives for a file of this size, or 0 if that is unknown.
func Size(path string, info os.FileInfo) int64 {
	if Unpacked(path) != path {
		return 0
	}
	return info.Size()
}
