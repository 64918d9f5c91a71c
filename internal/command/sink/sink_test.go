package sink

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/command/report"
)

func TestSafeNames(t *testing.T) {
	for name, want := range map[string]string{
		"alert.xml": "alert.xml", "Tour.GPX": "Tour.GPX", "天気.xml": "天気.xml",
		"../../up.xml": "up.xml", `C:\dir\a.xml`: "a.xml", "..": "document.xml", "": "document.xml", "dir/": "document.xml",
		".profile": "profile.xml", "-rf": "rf.xml", "a b;$(c)\x1b\x00.xml": "a_b___c___.xml",
		"run.bat": "run.bat.xml", "logo.svg": "logo.svg.xml",
		"x" + strings.Repeat("é", 500): "x" + strings.Repeat("é", 89) + ".xml",
	} {
		if stem, extension := safeName(name); stem+extension != want {
			t.Errorf("%q: got %q, want %q", name, stem+extension, want)
		}
	}
}

func TestSaveNeverOverwrites(t *testing.T) {
	dir, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "target")
	if err := os.WriteFile(filepath.Join(dir, "a.xml"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(elsewhere, filepath.Join(dir, "a-3.xml")); err != nil {
		t.Fatal(err)
	}
	folder, err := NewFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{"first", "second"} {
		if _, err := folder.Save("a.xml", []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{"a.xml": "mine", "a-2.xml": "first", "a-4.xml": "second"} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, want)
		}
	}
	if _, err := os.Stat(elsewhere); err == nil {
		t.Error("a link was followed")
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 4 {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}

func TestProgramGetsWordsAndNeverAShell(t *testing.T) {
	n := report.Notification{ID: "7", Name: "$(date)\x00.xml", Matched: []string{"/a", "/b"}}
	for command, want := range map[string]string{
		"cat":                                "<a/>",
		`echo 'two  words' $PATHCAST_ID * ;`: "two  words $PATHCAST_ID * ;\n",
		"printenv PATHCAST_NAME":             `$(date)\x00.xml` + "\n",
		"printenv PATHCAST_MATCHED":          "/a\n/b\n",
	} {
		var out strings.Builder
		program, err := NewProgram(command, &out, &out)
		if err != nil {
			t.Fatal(err)
		}
		if err := program.Run(t.Context(), n, []byte("<a/>")); err != nil || out.String() != want {
			t.Errorf("%s: got %q, %v, want %q", command, out.String(), err, want)
		}
	}
}

func TestOnlyAProgramsExitStatusCounts(t *testing.T) {
	unread := make([]byte, 1<<20)
	for command, wantSuccess := range map[string]bool{"true": true, "false": false} {
		program, err := NewProgram(command, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := program.Run(t.Context(), report.Notification{}, unread); (err == nil) != wantSuccess {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestABadCommandIsRefusedAtOnce(t *testing.T) {
	for _, command := range []string{" ", "cat 'open", "./no-such-program"} {
		if _, err := NewProgram(command, nil, nil); err == nil {
			t.Errorf("%q was accepted", command)
		}
	}
}
