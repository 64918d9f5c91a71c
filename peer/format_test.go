package peer

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/storage"
)

var newSample = flag.Bool("new-sample", false, "make the sample of the current stored format, if there is none")

// A sample is never changed: it is what some user has on disk.
func samplePath(format int) string { return fmt.Sprintf("testdata/format-%d.db.gz", format) }

const sampleXML = `<a xmlns="urn:x">café</a>`

func TestEveryStoredFormatOpens(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(samplePath(storage.Format)); err != nil && *newSample {
		makeSample(t)
	}
	for format := 1; format <= storage.Format; format++ {
		dir := unpackSample(t, format)
		p := joined(t, Config{Link: newNetwork(t) + "#sample", Data: dir})
		equal(t, convert(p.Subscriptions(), (*Subscription).Query), fmt.Sprint([]Query{{XPath: "/x:a", Namespaces: map[string]string{"x": "urn:x"}, Label: "labelled"}, {XPath: "/b"}}))

		// Later entries, such as the gap for a long absence, depend on today's date.
		for i, want := range []string{"handled true", "waiting false"} {
			n, err := p.Load(p.Inbox(0)[i].Index)
			check(t, err)
			equal(t, fmt.Sprint(n.Name, " ", n.Read), want)
			equal(t, []any{string(n.Document), n.Matched, n.From == p.Status().ID}, "["+sampleXML+" [/x:a] true]")
		}
		equal(t, receive(t, p).Name, "waiting")

		var receipts []string
		for _, u := range p.Resumed() {
			receipt, err := u.Wait(patient(t))
			check(t, err)
			receipts = append(receipts, fmt.Sprint(u.Name, " ", receipt.Delivered, " ", receipt.Stored))
		}
		equal(t, receipts, "[committed 0 1 unmatched 1 0]")

		untouched := storage.Place{Data: unpackSample(t, format), Network: p.place.Network}
		equal(t, heldRecords(t, untouched, p.Inbox(0)[0].Received), "9") // four subscriptions, their transitions, and mail
	}
}

// heldRecords counts a sample's records as of when it was made, since they expire.
func heldRecords(t *testing.T, place storage.Place, made time.Time) int {
	store, seed, err := storage.Open(place)
	check(t, err)
	defer store.Close()
	stored, err := store.Scan(core.StatePrefix)
	check(t, err)
	entries := convert(stored, func(e storage.Entry) core.Entry { return core.Entry(e) })
	c, err := core.New(core.Config{Seed: seed, LookAhead: pagelink.DefaultLookAhead}, entries, made)
	check(t, err)
	return c.Status().Records
}

func unpackSample(t *testing.T, format int) (dir string) {
	packed, err := os.ReadFile(samplePath(format))
	check(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	check(t, err)
	content, err := io.ReadAll(reader)
	check(t, err)
	dir = t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, storage.FileName), content, 0o600))
	return dir
}

// makeSample leaves a peer with something of each kind that is stored.
func makeSample(t *testing.T) {
	server, dir := newNetwork(t), t.TempDir()
	link := server + "#sample"
	p := joined(t, Config{Link: link, Data: dir})
	_, err := p.Subscribe(patient(t), Query{XPath: "/x:a", Namespaces: map[string]string{"x": "urn:x"}, Label: "labelled"}, nil)
	check(t, err)
	subscribe(t, p, "/b", nil)
	publish(t, p, "handled", sampleXML)
	publish(t, p, "waiting", sampleXML)
	p.MarkRead(true, receive(t, p).Index)

	absent := joined(t, Config{Link: link, Data: t.TempDir()})
	subscribe(t, absent, "/mail", nil)
	check(t, absent.Leave(patient(t)))
	equal(t, publish(t, p, "mail", "<mail/>"), "0 delivered, 1 stored")

	stuck, store := joinedWithFillingStore(t, link)
	subscribe(t, stuck, "/stuck", nil)
	store.full.Store(true)
	_, err = p.Enqueue(patient(t), Document{Name: "committed", Bytes: []byte("<stuck/>")})
	check(t, err)
	waitUntil(t, stuck, func(s Status) bool { return s.Trouble == CodeStorage })
	check(t, p.Leave(patient(t)))

	p = opened(t, Config{Link: server + "no/hub/here#sample", Data: dir})
	u, err := p.Enqueue(patient(t), Document{Name: "unmatched", Bytes: []byte("<b/>")})
	check(t, err)
	check(t, u.Accepted(patient(t)))
	check(t, p.Leave(patient(t)))

	content, err := os.ReadFile(filepath.Join(dir, storage.FileName))
	check(t, err)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(content)
	check(t, err)
	check(t, writer.Close())
	check(t, os.WriteFile(samplePath(storage.Format), packed.Bytes(), 0o600))
}
