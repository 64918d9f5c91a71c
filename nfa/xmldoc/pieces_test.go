package xmldoc_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/pathcast/nfa/xmldoc"
)

func never([]string) bool { return false }

// FuzzPieces cuts wherever it can, and demands the verdict and the text that Parse gives.
func FuzzPieces(f *testing.F) {
	for _, c := range contents {
		f.Add([]byte(c.source))
	}
	for _, r := range refusals {
		f.Add([]byte(r.source))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, wantErr := xmldoc.Parse(data)
		if bad, ok := errors.AsType[*xmldoc.Error](wantErr); ok && bad.Limit {
			return // each piece has limits of its own
		}
		var text strings.Builder
		var gotErr error
		for piece, err := range xmldoc.Pieces(bytes.NewReader(data), 1, never) {
			if gotErr = err; err == nil {
				checkTree(t, piece.Document)
				text.WriteString(piece.Value(0))
			}
		}
		if (gotErr == nil) != (wantErr == nil) || gotErr == nil && text.String() != whole.Value(0) {
			t.Fatalf("in pieces: %q, %v; whole: %v", text.String(), gotErr, wantErr)
		}
	})
}

func TestPiecesPassOnAFailedRead(t *testing.T) {
	var last error
	broken := io.MultiReader(strings.NewReader("<a><b/>"), iotest.ErrReader(io.ErrUnexpectedEOF))
	for _, err := range xmldoc.Pieces(broken, 1, never) {
		last = err
	}
	if !errors.Is(last, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", last)
	}
}

func TestAnElementNearTheLimitIsReadWhole(t *testing.T) {
	long := strings.Repeat("x", xmldoc.MaxSize-256<<10)
	source := "<a>" + "<b>" + long + "</b>" + strings.Repeat("<b/>", 100_000) + "</a>"
	found := 0
	for piece, err := range xmldoc.Pieces(strings.NewReader(source), 64<<10, func(names []string) bool { return len(names) == 2 }) {
		if err != nil {
			t.Fatal(err)
		}
		if piece.Value(0) == long {
			found++
		}
	}
	if found != 1 {
		t.Errorf("the long element was found %d times", found)
	}
}
