// Package ring is the geometry of the overlay: 128-bit identifiers on a circle,
// and sets of arcs of that circle.
package ring

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
)

// Digits is the number of hexadecimal digits in an ID.
const Digits = 32

// An ID is a point on the ring: a peer's identity, or a record's key.
type ID [16]byte

// Hash returns the point for some bytes. A peer's ID is the Hash of its public key.
func Hash(data []byte) ID {
	sum := sha256.Sum256(data)
	return ID(sum[:16])
}

func (a ID) String() string { return hex.EncodeToString(a[:]) }

func (a ID) words() (hi, lo uint64) {
	return binary.BigEndian.Uint64(a[:8]), binary.BigEndian.Uint64(a[8:])
}

func fromWords(hi, lo uint64) (a ID) {
	binary.BigEndian.PutUint64(a[:8], hi)
	binary.BigEndian.PutUint64(a[8:], lo)
	return a
}

// Compare orders IDs as numbers.
func (a ID) Compare(b ID) int {
	ahi, alo := a.words()
	bhi, blo := b.words()
	if ahi != bhi {
		return cmp.Compare(ahi, bhi)
	}
	return cmp.Compare(alo, blo)
}

// Minus returns the clockwise distance from b to a.
func (a ID) Minus(b ID) ID {
	ahi, alo := a.words()
	bhi, blo := b.words()
	lo, borrow := bits.Sub64(alo, blo, 0)
	return fromWords(ahi-bhi-borrow, lo)
}

// Plus returns the point b clockwise of a.
func (a ID) Plus(b ID) ID {
	ahi, alo := a.words()
	bhi, blo := b.words()
	lo, carry := bits.Add64(alo, blo, 0)
	return fromWords(ahi+bhi+carry, lo)
}

// Next returns the point just clockwise of a.
func (a ID) Next() ID { return a.Plus(ID{15: 1}) }

// Prev returns the point just counter-clockwise of a.
func (a ID) Prev() ID { return a.Minus(ID{15: 1}) }

// Midpoint returns the last point on the clockwise way from a to b that is
// Nearer to a than to b.
func Midpoint(a, b ID) ID {
	hi, lo := b.Minus(a).words()
	return a.Plus(fromWords(hi>>1, lo>>1|hi<<63))
}

// Nearer reports whether a is nearer to key than b is. Of two at one distance,
// the one before the key wins, so that all peers agree.
func Nearer(key, a, b ID) bool { return CompareDistance(key, a, b) < 0 }

// CompareDistance orders two points as Nearer does.
func CompareDistance(key, a, b ID) int {
	ahi, alo, aAfter := distance(key, a)
	bhi, blo, bAfter := distance(key, b)
	if ahi != bhi {
		return cmp.Compare(ahi, bhi)
	}
	return cmp.Or(cmp.Compare(alo, blo), aAfter-bAfter)
}

// distance is the shorter way round. after is 1 if that leads from key to a.
func distance(key, a ID) (hi, lo uint64, after int) {
	khi, klo := key.words()
	ahi, alo := a.words()
	lo, borrow := bits.Sub64(klo, alo, 0)
	if hi = khi - ahi - borrow; hi < 1<<63 {
		return hi, lo, 0
	}
	lo, borrow = bits.Sub64(0, lo, 0)
	return -hi - borrow, lo, 1
}

// Digit returns the i-th hexadecimal digit, from the most significant.
func (a ID) Digit(i int) int { return int(a[i/2]>>(4*(1-i%2))) & 0xf }

// WithDigit returns a with its i-th digit replaced.
func (a ID) WithDigit(i, digit int) ID {
	shift := 4 * (1 - i%2)
	a[i/2] = a[i/2]&^(0xf<<shift) | byte(digit)<<shift
	return a
}

// SharedDigits returns the length of the common prefix of a and b.
func SharedDigits(a, b ID) int {
	ahi, alo := a.words()
	bhi, blo := b.words()
	if ahi != bhi {
		return bits.LeadingZeros64(ahi^bhi) / 4
	}
	return Digits/2 + bits.LeadingZeros64(alo^blo)/4
}
