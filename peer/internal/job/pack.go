package job

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"example.com/pathcast/nfa/xmldoc"
)

// A compressor has a megabyte of tables, which small documents cannot pay for each time.
var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.DefaultCompression) // fails only for an unknown level
	return w
}}

type decompressor interface {
	io.Reader
	flate.Resetter
}

var decompressors = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// Pack compresses a document: its length as a varint, then raw DEFLATE.
// Packed documents are stored, so this format may never change.
func Pack(document []byte) []byte {
	packed := bytes.NewBuffer(binary.AppendUvarint(nil, uint64(len(document))))
	w, _ := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(packed)
	_, _ = w.Write(document) // a bytes.Buffer does not fail
	_ = w.Close()
	return packed.Bytes()
}

// Unpack is the inverse of Pack. It never inflates more than a document may hold.
func Unpack(packed []byte) ([]byte, error) {
	size, header := binary.Uvarint(packed)
	const bestRatio = 1032 // that DEFLATE can reach
	if header <= 0 || size > xmldoc.MaxSize || size > uint64(len(packed))*bestRatio {
		return nil, errors.New("the packed document has an impossible length")
	}
	document := make([]byte, size)
	r, _ := decompressors.Get().(decompressor)
	defer decompressors.Put(r)
	source := bytes.NewReader(packed[header:])
	defer source.Reset(nil)  // or the pool would keep the document alive
	_ = r.Reset(source, nil) // it never fails
	if _, err := io.ReadFull(r, document); err != nil {
		return nil, fmt.Errorf("the packed document is damaged: %w", err)
	}
	return document, nil
}

func unpackedSize(packed []byte) uint64 {
	size, _ := binary.Uvarint(packed)
	return size
}
