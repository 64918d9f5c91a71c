package postlink

import (
	"strings"
	"testing"
)

func TestSegmentsAreMerged(t *testing.T) {
	const before, after = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01", "\x00\x02\x01n"   // a memory; a custom section
	const scattered = "\x0b\x11\x02" + "\x00\x41\xc0\x00\x0b\x03xyz" + "\x00\x41\x01\x0b\x02ab" // at 64, and at 1
	merged := "\x0b\x49\x01" + "\x00\x41\x00\x0b\x43" + "\x00ab" + strings.Repeat("\x00", 61) + "xyz"
	const passive, counted = "\x0b\x05\x01\x01\x02ab", "\x0c\x01\x02" + scattered
	for data, want := range map[string]string{scattered: merged, merged: merged, passive: passive, counted: counted, "": ""} {
		if got := string(mergeSegments([]byte(before+data+after), func([]byte) {})); got != before+want+after {
			t.Errorf("%q became %q", data, got)
		}
	}
}
