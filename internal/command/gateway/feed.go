package gateway

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

// A feed has so many entries unless its request says, and never more than the most.
const usualEntries, maxEntries = 50, 1000

type atomFeed struct {
	XMLName  xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID       string      `xml:"id"`
	Title    string      `xml:"title"`
	Subtitle string      `xml:"subtitle,omitempty"`
	Updated  time.Time   `xml:"updated"`
	Entries  []atomEntry `xml:"entry"`
}

type atomEntry struct {
	ID      string    `xml:"id"`
	Title   string    `xml:"title"`
	Updated time.Time `xml:"updated"`
	Author  string    `xml:"author>name"`
	Link    *atomLink `xml:"link"`
	Content string    `xml:"content"`
}

type atomLink struct {
	Address string `xml:"href,attr"`
}

func newEntry(hit peer.Notification) (atomEntry, error) {
	n, err := report.NewNotification(hit)
	entry := atomEntry{ID: "urn:pathcast:document:" + n.ID, Title: n.Headline(), Updated: n.Published, Author: n.Source(), Content: n.Text()}
	if n.Link != "" {
		entry.Link = &atomLink{n.Link}
	}
	return entry, err
}

// feed answers with the hits as Atom. It has no Last-Modified, since an entry can also leave it.
func (g *gateway) feed(w http.ResponseWriter, r *http.Request) {
	s, err := parseSearch(r)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	s.limit = min(cmp.Or(s.limit, usualEntries), maxEntries)
	queries := strings.Join(r.URL.Query()["xpath"], ", ")
	id := sha256.Sum256([]byte(g.peer.Network() + queries))
	feed := atomFeed{ID: fmt.Sprintf("urn:pathcast:feed:%x", id[:16]), Title: "Pathcast: " + cmp.Or(queries, "everything"), Updated: time.Unix(0, 0).UTC()}
	err = g.find(r.Context(), s, func(hit peer.Notification) error {
		entry, err := newEntry(hit)
		feed.Entries, feed.Updated = append(feed.Entries, entry), later(feed.Updated, entry.Updated)
		return err
	})
	if e, ok := errors.AsType[*peer.Error](err); ok && e.Code == peer.CodePartial && len(feed.Entries) > 0 {
		feed.Subtitle, err = e.Message, nil
	}
	body := bytes.NewBufferString(xml.Header)
	if err = cmp.Or(err, xml.NewEncoder(body).Encode(feed)); err != nil {
		answer(w, statusOf(err, http.StatusBadRequest), report.NewFailure("", err))
		return
	}
	w.Header().Set("Content-Type", "application/atom+xml; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%.16x"`, sha256.Sum256(body.Bytes())))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body.Bytes()))
}
