package summary

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// An empty summary is only its version. Any other goes on with:
//
//	1 byte    the number of ranges
//	20 each   series, least and most, little-endian
//	the rest  the filter's blocks or, if that is shorter, the gaps between its bits as varints
//
// The version also stands for how facts are made, down to how words are folded and dates are read.
const (
	version    = 2
	spanSize   = 4 + 8 + 8
	filterSize = filterBits / 8
)

var errDamaged = errors.New("the summary is damaged")

// Marshal returns at most 32 KiB. The same documents in the same order give the same bytes.
func (s *Summary) Marshal() []byte {
	data := []byte{version}
	if s.filter == nil {
		return data
	}
	data = s.ranges.appendTo(data)
	if s.filled < filterSize {
		if sparse := s.filter.appendGaps(data); len(sparse)-len(data) < filterSize {
			return sparse
		}
	}
	for _, block := range s.filter {
		data = binary.LittleEndian.AppendUint64(data, block)
	}
	return data
}

func (r ranges) appendTo(data []byte) []byte {
	data = append(data, byte(len(r)))
	for _, x := range r {
		data = binary.LittleEndian.AppendUint32(data, uint32(x.series))
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x.least))
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x.most))
	}
	return data
}

func (f *filter) appendGaps(data []byte) []byte {
	next := 0
	for i, block := range f {
		for ; block != 0; block &= block - 1 {
			bit := 64*i + bits.TrailingZeros64(block)
			data, next = binary.AppendUvarint(data, uint64(bit-next)), bit+1
		}
	}
	return data
}

// Unmarshal reads what [Summary.Marshal] wrote. If it cannot, summarise the documents anew.
func Unmarshal(data []byte) (*Summary, error) {
	switch {
	case len(data) == 0:
		return nil, errDamaged
	case data[0] != version:
		return nil, fmt.Errorf("the summary has version %d, and only %d is known", data[0], version)
	case len(data) == 1:
		return new(Summary), nil
	}
	s := &Summary{filter: new(filter)}
	if s.ranges, data = readRanges(data[1:]); len(data) == 0 || !s.filter.read(data) {
		return nil, errDamaged
	}
	s.filled = s.filter.count()
	return s, nil
}

// readRanges returns no rest if they are damaged.
func readRanges(data []byte) (r ranges, rest []byte) {
	if len(data) == 0 || data[0] > maxRanges+2 || len(data) <= int(data[0])*spanSize {
		return nil, nil
	}
	r, data = make(ranges, data[0]), data[1:]
	for i := range r {
		x := span{
			series(binary.LittleEndian.Uint32(data)),
			math.Float64frombits(binary.LittleEndian.Uint64(data[4:])),
			math.Float64frombits(binary.LittleEndian.Uint64(data[12:])),
		}
		if inOrder := x.least <= x.most && (i == 0 || r[i-1].series < x.series); !inOrder {
			return nil, nil
		}
		r[i], data = x, data[spanSize:]
	}
	return r, data
}

func (f *filter) read(data []byte) bool {
	if len(data) == filterSize {
		for i := range f {
			f[i] = binary.LittleEndian.Uint64(data[8*i:])
		}
		return true
	}
	for next := uint64(0); len(data) > 0; next++ {
		gap, size := binary.Uvarint(data)
		if size <= 0 || gap >= filterBits-next {
			return false
		}
		next, data = next+gap, data[size:]
		f[next/64] |= 1 << (next % 64)
	}
	return true
}
