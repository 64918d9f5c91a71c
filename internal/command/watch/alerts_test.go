package watch

import (
	"fmt"
	"strings"
	"testing"
)

const past, future = "2001-01-01T00:00:00Z", "2201-01-01T00:00:00Z"

// alert has a title where tests look for one. It ends the one that it references.
func alert(id, kind, references, expires string) string {
	return fmt.Sprintf(`<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2"><identifier>%s</identifier><sender>s</sender>`+
		`<msgType>%s</msgType><references>s,%s,%s</references><info><title>%[1]s</title><expires>%[5]s</expires></info></alert>`,
		id, kind, references, past, expires)
}

var alertsOfADay = []string{
	alert("expired", "Alert", "", past), alert("open", "Alert", "", ""), alert("first", "Alert", "", future),
	alert("second", "Update", "first", future), alert("wrong", "Alert", "", future), alert("x", "Cancel", "wrong", ""),
}

func TestAFirstPollPublishesTheAlertsInForce(t *testing.T) {
	t.Run("in a feed", func(t *testing.T) {
		s := newSite(t)
		r := newRig(t, s.URL)
		flat := `<title>flat</title><c:expires xmlns:c="urn:oasis:names:tc:emergency:cap:1.1">` + future + `</c:expires>`
		s.serve(feedOf(append([]string{"<title>news</title>", flat}, alertsOfADay...)...))
		if r.expect("second", "open", "flat"); r.documents[0].Key != "s,second" {
			t.Errorf("its key is %q", r.documents[0].Key)
		}
		r.noted("skipped 5 items")
		r.expect()
	})
	t.Run("in a folder", func(t *testing.T) {
		r, write := watchFolder(t)
		for i, text := range alertsOfADay {
			write(fmt.Sprint(i, ".xml"), text)
		}
		r.expect("open", "second")
		r.source = newRig(t, r.source.String()).source // as in a new process
		r.expect()
	})
	t.Run("behind links", func(t *testing.T) {
		s := newSite(t)
		r := newRig(t, s.URL+"/feed")
		pages := map[string]string{}
		var items []string
		for i, text := range alertsOfADay {
			pages[fmt.Sprintf("/%d.xml", i)], items = text, append(items, fmt.Sprintf("<link>%d.xml</link>", i))
		}
		pages["/feed"] = feedOf(items...)
		s.serveAll(pages)
		r.expect("second", "open")
		r.noted("skipped 4 items")
		r.expect()
	})
}

func TestAnItemBringsTheAlertThatItLinksTo(t *testing.T) {
	for item, follows := range map[string]bool{
		"<link>a.cap</link>": true, "<link>/cap/1</link>": true, "<link>/alerts/1</link>": true,
		"<link>/1</link><category>Met</category>":                              true,
		`<link>/1.html</link><enclosure url="/1" type="application/cap+xml"/>`: true,
		"<link>/price-cap</link>":                                              false, "<link>/alerts/1.html</link>": false, "<link>file:///a.xml</link>": false,
	} {
		r, s := watchSite(t)
		s.serveAll(map[string]string{"/feed.xml": feedOf("<title>item</title>" + item), "": alert("flood", "Alert", "", future)})
		if !follows {
			r.expect("item")
		} else if r.expect("item", "flood"); r.documents[0].Key != r.documents[1].Key || !strings.HasPrefix(r.published[1], "<alert") {
			t.Errorf("%s: the alert does not take the item's place", item)
		}
		r.expect()
	}
}

func TestAnAlertThatIsLateIsAskedForAgain(t *testing.T) {
	r, s := watchSite(t)
	feed := feedOf("<title>item</title><link>a.xml</link>")
	s.serveAll(map[string]string{"/feed.xml": feed})
	r.expect("item")
	r.noted("404")
	r.expect()
	s.serveAll(map[string]string{"/feed.xml": feed, "/a.xml": alert("flood", "Alert", "", future)})
	r.expect("flood")
	r.expect()
}

func TestALinkToSomethingElseBringsNothing(t *testing.T) {
	for _, page := range []string{"<html><br></html>", "<order/>", feedOf(alert("flood", "Alert", "", future))} {
		r, s := watchSite(t)
		s.serveAll(map[string]string{"/feed.xml": feedOf("<title>item</title><link>a.xml</link>"), "/a.xml": page})
		r.expect("item")
		if r.expect(); s.asked("If-None-Match") == "" {
			t.Errorf("%s is asked for again", page)
		}
	}
}
