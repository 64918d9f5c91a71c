package terminal

import (
	"strings"
	"testing"
)

func TestControlCodesAreEscaped(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\x7f\u202e\x9b\r\n\tb\rü"
	if got, want := Line(hostile), `a\x1b[2J\u009b\x7f\u202e�\x0d\x0a\x09b\x0dü`; got != want {
		t.Errorf("Line: got %q, want %q", got, want)
	}
	if got, want := Text(hostile), `a\x1b[2J\u009b\x7f\u202e�`+"\n\t"+`b\x0dü`; got != want {
		t.Errorf("Text: got %q, want %q", got, want)
	}
}

func TestNoBarOffATerminal(t *testing.T) {
	var notes strings.Builder
	console := NewConsole(&notes, &notes)
	console.progress("big.xml", 1, 2)
	console.Notef("%s", "a\x1bb")
	console.endProgress()
	if got := notes.String(); got != `a\x1bb`+"\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheBarStaysBelowOtherLines(t *testing.T) {
	var screen strings.Builder
	console := &Console{results: &screen, notes: &screen, columns: 80, sharedScreen: true}
	console.progress("big.xml", 5e6, 20e6)
	if _, err := console.Write([]byte("receipt\n")); err != nil {
		t.Fatal(err)
	}
	console.endProgress()
	const bar = "[#####               ]  25%  5.0 MB  big.xml"
	if got, want := screen.String(), bar+eraseLine+"receipt\n"+bar+eraseLine; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheBarNeverWraps(t *testing.T) {
	if got, want := bar("日本語の名前.xml", 1e6, 0, 14), "1.0 MB  日本"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
