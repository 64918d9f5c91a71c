package watch

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func watchFolder(t *testing.T) (r *rig, write func(name, content string)) {
	t.Helper()
	dir := t.TempDir()
	var version atomic.Int64
	return newRig(t, dir), func(name, content string) {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Error(err)
		}
		// These tests write faster than a file system's clock ticks.
		if err := os.Chtimes(path, time.Time{}, time.Unix(version.Add(1), 0)); err != nil {
			t.Error(err)
		}
	}
}

func TestAFileIsNewWhenItsContentChanges(t *testing.T) {
	r, write := watchFolder(t)
	write("old.xml", "<old/>")
	write("notes.txt", "not XML")
	r.expect()
	r.noted("skipped 1 item ")
	write("a.xml", "<a>1</a>")
	write("b.xml.tmp", "<b/>")
	r.expect("<a>1</a>")
	write("a.xml", "<a>1</a>")
	r.expect()
	write("a.xml", "<a>2</a>")
	r.expect("<a>2</a>")
	write("a.xml", "<a>1</a>")
	r.expect("<a>1</a>")
	r.source = newRig(t, r.source.String()).source // as in a new process
	r.expect()
}

func TestAFeedInAFolderIsSplit(t *testing.T) {
	r, write := watchFolder(t)
	write("feed.rss", rss("a"))
	r.expect()
	write("feed.rss", rss("b", "a"))
	r.expect("b")
}

func TestAGzippedFileIsTheFileThatItPacks(t *testing.T) {
	r, write := watchFolder(t)
	r.expect()
	write("a.xml.gz", gzipped("<a/>"))
	write("b.xml", "<b/>")
	if r.expect("<a/>", "<b/>"); r.names[0] != "a.xml" {
		t.Errorf("it is named %q", r.names[0])
	}
	write("b.xml.gz", gzipped("<b/>"))
	if err := os.Remove(filepath.Join(r.source.String(), "b.xml")); err != nil {
		t.Fatal(err)
	}
	r.expect()
	write("a.xml", "<newer/>")
	r.expect("<newer/>")
	r.source = newRig(t, r.source.String()).source // as in a new process
	r.expect()
	r.noted("a.xml.gz: skipped while a.xml lies beside it")
}

func TestWhatIsNotXMLIsReportedOnce(t *testing.T) {
	r, write := watchFolder(t)
	write("a.json", "{}")
	write("b.log.gz", gzipped("text"))
	r.expect()
	r.noted("skipped 2 files, such as a.json")
	write("a.json", "{ }")
	if r.expect(); len(r.notes) > 0 {
		t.Errorf("noted again: %q", r.notes)
	}
}

func TestABadFileIsReportedOnce(t *testing.T) {
	r, write := watchFolder(t)
	r.expect()
	write("bad.xml", "<a>")
	write("good.xml", "<good/>")
	r.expect("<good/>")
	r.noted("bad.xml: line 1")
	if r.expect(); len(r.notes) > 0 {
		t.Errorf("noted again: %q", r.notes)
	}
	write("bad.xml", "<a></a>")
	r.expect("<a></a>")
}

func TestAFileBeingWrittenIsLeftUntilItSettles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, write := watchFolder(t)
		r.Settle = 2 * time.Second
		r.expect()
		write("a.xml", "<a>")
		time.AfterFunc(time.Second, func() { write("a.xml", "<a>half") })
		if r.expect(); len(r.notes) > 0 {
			t.Errorf("it was read: %q", r.notes)
		}
		write("a.xml", "<a>half and half</a>")
		r.expect("<a>half and half</a>")
	})
}
