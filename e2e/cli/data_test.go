package cli

import (
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/servertest"
)

// openNetwork is the open network of another server, with the same folder.
func (n network) openNetwork() network {
	n.link = servertest.Start(n).URL
	return n
}

func (n network) withLink(link string) network {
	n.link = link
	return n
}

// unpackFirstRelease makes dir a data folder as the first release left it, in
// an open network. The peer has the subscription /a, and waiting.xml unhandled.
// The watcher has seen the items "seen" and "queued" at privateFeed, and has
// queued the latter, an item of a second feed, a status and a folder's file.
func (n network) unpackFirstRelease(dir string) {
	n.Helper()
	for _, name := range []string{"peer.db", "watch.db"} {
		packed, err := os.Open(filepath.Join("testdata", "first-release", name+".gz"))
		n.must(err)
		defer packed.Close()
		reader, err := gzip.NewReader(packed)
		n.must(err)
		content, err := io.ReadAll(reader)
		n.must(err)
		n.write(filepath.Join(dir, name), string(content))
	}
}

const privateHost, privateFeed = "127.0.0.1:19999", "http://" + privateHost + "/private/TOKEN"

func TestAFolderStaysWithItsServersOpenNetwork(t *testing.T) {
	first := newNetwork(t).openNetwork()
	second := first.openNetwork()
	keeper := first.keeper("--data", "keeper")
	first.interrupt(first.subscribe("--data", "away", "/a"))
	first.counts(first.publish("mail.xml", "<a/>"), 0, 1)
	first.interrupt(keeper)

	for _, args := range [][]string{{"peer"}, {"watch", "."}, {"peer", "--moved-from", "http://elsewhere.example"}} {
		second.contains(second.run(2, append(args, "--data", "keeper")...).Stderr(), first.link, "--moved-from")
	}
	respelt := first.withLink(strings.Replace(first.link, "127.0.0.1", "LocalHost", 1) + "index.html")
	respelt.interrupt(respelt.keeper("--data", "keeper"))

	second.interrupt(second.keeper("--data", "keeper", "--moved-from", first.link))
	first.contains(first.run(2, "peer", "--data", "keeper").Stderr(), second.link)
	second.keeper("--data", "keeper")
	second.prints(second.subscribe("--data", "away", "--moved-from", first.link), "mail.xml")
}

func TestAFolderOfTheFirstReleaseOpensWholeAndLeaksNothing(t *testing.T) {
	private := newNetwork(t)
	n := private.openNetwork()
	n.unpackFirstRelease("d")
	listener, err := net.Listen("tcp", privateHost)
	n.must(err)
	defer listener.Close()
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { // until the listener closes
			fmt.Fprint(w, feed("News", "new", "queued", "seen"))
		}))
	}()
	n.write("reports/report.xml", "not read")
	args := []string{"watch", "--data", "d", "--settle", "1h", privateFeed, "reports"}

	stranger := private.subscribe("/*")
	watcher := private.start(args...)
	watcher.WaitText("skipped 3 items")
	private.interrupt(watcher)
	private.lines(stranger, 0)

	subscriber := n.subscribe("/*")
	watcher = n.start(args...)
	got := n.prints(subscriber, "News", "document.xml", "source-status.xml", "report.xml", "News")
	for i, want := range []string{">queued<", "of a dropped source", "<source>127.0.0.1</source>", "<report/>", ">new<"} {
		n.contains(got[i].Document, want)
	}
	n.lacks(subscriber.Stdout(), "TOKEN", "19999")
	n.interrupt(watcher)
	n.prints(n.run(0, "subscribe", "--json", "--data", "d", "--count", "1"), "waiting.xml")
	other := n.openNetwork()
	other.contains(other.run(2, "subscribe", "--data", "d").Stderr(), "--moved-from")
}

func TestADamagedStoreIsRefusedAndLeftAsItIs(t *testing.T) {
	n := newNetwork(t).openNetwork()
	const page = 4096
	for _, file := range []string{"peer.db", "watch.db"} {
		for _, damage := range []func(string) string{
			func(string) string { return "" },
			func(whole string) string { return whole[:4*page] },
			func(whole string) string { return whole[:2*page] + strings.Repeat("\xff", len(whole)-2*page) },
		} {
			n.unpackFirstRelease("d")
			damaged := damage(n.read("d/" + file))
			n.write("d/"+file, damaged)
			n.contains(n.run(2, "watch", "--data", "d", "--timeout", "1s", ".").Stderr(), "cannot use the data folder d: "+file+" is damaged")
			if n.read("d/"+file) != damaged {
				t.Errorf("%s was changed", file)
			}
		}
	}
}
