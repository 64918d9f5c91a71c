package e2e

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/servertest"
	"example.com/pathcast/signaling/server"
)

// The stores in testdata/first-release are as 519e89e left them, in one private network:
//
//   - away subscribed to /a, and left.
//   - member and the tab subscribed to /m. Each got handled.xml and waiting.xml, and
//     dealt with the first.
//   - Both hold the mail of away: mail-1.xml, mail-2.xml and pending.xml.
//   - member has pending.xml in its outbox still, and the tab has tab.xml.
type firstRelease struct {
	*testing.T
	server string
}

// newFirstRelease starts a server for which it is the day after, so that the mail never expires.
func newFirstRelease(t *testing.T) firstRelease {
	t.Parallel()
	netns.Require(t)
	back := time.Since(time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC))
	return firstRelease{t, servertest.StartWith(t, server.Config{Now: func() time.Time { return time.Now().Add(-back) }}).URL}
}

func (r firstRelease) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r firstRelease) unpack(name string) (folder string) {
	packed, err := os.Open(filepath.Join("testdata", "first-release", name+".db.gz"))
	r.must(err)
	defer packed.Close()
	reader, err := gzip.NewReader(packed)
	r.must(err)
	content, err := io.ReadAll(reader)
	r.must(err)
	folder = r.TempDir()
	r.must(os.WriteFile(filepath.Join(folder, "peer.db"), content, 0o600))
	return folder
}

func (r firstRelease) start(args ...string) *browsertest.Process {
	return browsertest.Start(r, append(args, "--json", "--network", r.server+"#secret")...)
}

// prints waits for documents, each given as its name and its text, and wants no others.
func (r firstRelease) prints(p *browsertest.Process, want ...string) {
	r.Helper()
	var got []string
	for _, line := range p.WaitLines(len(want)) {
		var n struct{ Name, Document string }
		r.must(json.Unmarshal([]byte(line), &n))
		got = append(got, n.Name+" "+n.Document)
	}
	if !slices.Equal(got, want) {
		r.Fatalf("got %q, want %q", got, want)
	}
}

var firstReleaseMail = []string{"mail-1.xml <a>café</a>", "mail-2.xml <a>2</a>", "pending.xml <a>pending</a>"}

// findsOnlyWhatIsNew publishes a document, which is then all that the network's history gives away.
func (r firstRelease) findsOnlyWhatIsNew(away *browsertest.Process, mail ...string) {
	r.Helper()
	const fresh = "new.xml <a>new</a>"
	if status := r.start("publish", scratchFile(r.T, "new.xml", "<a>new</a>")).Wait(); status != 0 {
		r.Fatalf("publish: exit status %d", status)
	}
	r.prints(away, append(slices.Clip(mail), fresh)...)
	search := r.start("search", "--all")
	search.Wait()
	r.prints(search, fresh)
	r.prints(r.start("subscribe", "--since", "7d", "/*"), fresh)
}

func TestAFolderOfTheFirstReleaseKeepsItsInboxOutboxAndMail(t *testing.T) {
	r := newFirstRelease(t)
	folder := r.unpack("member")
	member := r.start("subscribe", "--data", folder)
	r.prints(member, "waiting.xml <m>waiting</m>")
	member.WaitText("subscribed\n")
	member.Interrupt()

	// It is now of the new format, and has lost nothing by that.
	member = r.start("subscribe", "--data", folder)
	member.WaitText("subscribed\n")
	away := r.start("subscribe", "--data", r.unpack("away"))
	r.prints(away, firstReleaseMail...)
	r.findsOnlyWhatIsNew(away, firstReleaseMail...)
	r.prints(member)
}

func TestATabOfTheFirstReleaseKeepsItsInboxOutboxAndMail(t *testing.T) {
	r := newFirstRelease(t)
	stored, err := os.ReadFile(filepath.Join("testdata", "first-release", "tab.json"))
	r.must(err)
	_, err = download(http.DefaultClient, r.server+"pathcast.wasm") // it may have to be compiled
	r.must(err)
	tab := newPeople(t, r.server, 1)[0]
	tab.openTab("restore(" + strings.Replace(string(stored), "http://127.0.0.1:20001", strings.TrimSuffix(r.server, "/"), 1) + ")")
	got := browsertest.Eval[string](tab.Tab, `(async () => [
		...network.subscriptions().map((s) => [s.xpath, s.label]),
		...(await network.inbox()).map((n) => [n.name, n.document, n.read]),
		...(await Promise.all(network.resumed().map((r) => r.receipt))).map((r) => [r.name, r.stored > 0]),
	].join(" "))()`)
	if want := "/m,labelled handled.xml,<m>handled</m>,true waiting.xml,<m>waiting</m>,false tab.xml,true"; got != want {
		t.Fatalf("the tab has %q, want %q", got, want)
	}
	mail := append(slices.Clip(firstReleaseMail), "tab.xml <a>from the tab</a>")
	away := r.start("subscribe", "--data", r.unpack("away"))
	r.prints(away, mail...)
	r.findsOnlyWhatIsNew(away, mail...)
}
