package reading

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/shareddata"
)

const capNamespace = "urn:oasis:names:tc:emergency:cap:1.2"

func capAlert(identifier, msgType, rest string) string {
	return `<alert xmlns="` + capNamespace + `"><identifier>` + identifier + `</identifier><sender>w@example.org</sender>` +
		`<status>Actual</status><msgType>` + msgType + `</msgType>` + rest + `</alert>`
}

func TestFacts(t *testing.T) {
	const (
		w          = "w@example.org"
		references = "<references>" + w + ",w1,2026-03-01T08:00:00-00:00\n  other,x,2026-03-01T09:00:00-00:00 " + w + ",w1,later</references>"
		early      = "<info><senderName>Weather office</senderName><expires>2026-03-01T10:00:00-07:00</expires></info>"
		late       = "<info><expires>2026-03-01T20:00:00+01:00</expires></info>"
	)
	earlier := []string{w + ",w1", "other,x"}
	for _, c := range []struct {
		name, document string
		want           Facts
	}{
		{"an Update", capAlert("w2", "Update", references), Facts{Key: w + ",w2", References: earlier, Source: w}},
		{"a Cancel", capAlert("w2", "Cancel", references), Facts{Key: w + ",w2", References: earlier, Cancel: true, Source: w}},
		{"an Ack ends nothing", capAlert("w2", "Ack", references), Facts{Key: w + ",w2", Source: w}},
		{"nor does it end itself", capAlert("w1", "Update", references), Facts{Key: w + ",w1", References: earlier[1:], Source: w}},
		{
			"a test ends only tests", strings.Replace(capAlert("w2", "Cancel", references), "Actual", "Test", 1),
			Facts{Key: "test:" + w + ",w2", References: []string{"test:" + w + ",w1", "test:other,x"}, Cancel: true, Source: w},
		},
		{"the last expiry", capAlert("w1", "Alert", late+early), Facts{Key: w + ",w1", Expires: time.Date(2026, 3, 1, 19, 0, 0, 0, time.UTC), Source: "Weather office"}},
		{"a block that does not expire", capAlert("w1", "Alert", early+"<info/>"), Facts{Key: w + ",w1", Source: "Weather office"}},
		{
			"embedded in an entry", atom("<entry><id>e</id><content>" + capAlert("w2", "Update", references) + "</content></entry>"),
			Facts{Key: w + ",w2", References: earlier, Source: w},
		},
		{
			"an entry's own fields", atom("<entry><id>https://w.example/urn:oid:2</id><cap:msgType>Cancel</cap:msgType><cap:references>s,urn:oid:1,t</cap:references></entry>"),
			Facts{Key: "https://w.example/urn:oid:2", References: []string{"s,urn:oid:1", "urn:oid:1", "https://w.example/urn:oid:1"}, Cancel: true, Source: "Town"},
		},
	} {
		if got, ok := Alert(parse(t, c.document)); !ok || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %v; want %+v", c.name, got, ok, c.want)
		}
	}
}

func TestOtherDocumentsHaveNoFacts(t *testing.T) {
	one := capAlert("w1", "Alert", "")
	for _, document := range []string{
		"<alert>Disk full</alert>", report, rss("<item><title>Fair</title></item>"),
		"<all>" + one + one + "</all>", atom("<entry>" + one + "</entry><entry>" + one + "</entry>"),
	} {
		if facts, ok := Alert(parse(t, document)); ok {
			t.Errorf("%s has %+v", document, facts)
		}
	}
}

func TestLongKeysStayApart(t *testing.T) {
	long := strings.Repeat("é", MaxKey)
	first, _ := Alert(parse(t, capAlert(long+"1", "Alert", "")))
	second, _ := Alert(parse(t, capAlert(long+"2", "Update", "<references>w@example.org,"+long+"1,t</references>")))
	if len(first.Key) > MaxKey || first.Key == second.Key || !slices.Equal(second.References, []string{first.Key}) {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestCancelWithoutInfo(t *testing.T) {
	warning, _ := Alert(parse(t, string(shareddata.Read(t, "cases", "cap-cancel-1.xml"))))
	cancel, _ := Alert(parse(t, string(shareddata.Read(t, "cases", "cap-cancel-2.xml"))))
	if warning.Key == "" || !cancel.Cancel || !slices.Equal(cancel.References, []string{warning.Key}) {
		t.Errorf("%+v does not end %+v", cancel, warning)
	}
}
