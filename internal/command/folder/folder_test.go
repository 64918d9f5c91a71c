package folder_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/pathcast/internal/command/folder"
)

func TestDocumentsAreFoundByNameOrContent(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a.XML": "not yet", "b/route.gpx": "\xef\xbb\xbf\n<gpx/>", "c": "\xfe\xff\x00<",
		"README": "text", "empty": "", "index.html": "<p>", ".d.xml": "<d/>", ".git/e.xml": "<e/>", "f.xml.part": "<f/>", "g.xml~": "<g/>",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"loop": ".", "link.xml": "a.XML"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	entries, err := folder.List(dir)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, entry := range entries {
		if folder.MeantAsXML(entry.Path) {
			got = append(got, filepath.ToSlash(entry.Path[len(dir)+1:]))
		}
	}
	if want := []string{"a.XML", "b/route.gpx", "c", "link.xml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
