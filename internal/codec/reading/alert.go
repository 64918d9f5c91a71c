package reading

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/nfa/xmldoc"
)

// A Notice is what an alert has to say besides its title and summary.
type Notice struct {
	Event       string
	Severity    string // Extreme, Severe, Moderate, Minor or Unknown, if the sender keeps to CAP
	Area        string
	Instruction string
	Expires     time.Time // of the part that is shown; zero if it does not say
	Status      string    // as in CAP: Actual, Exercise, System, Test or Draft
	Test        bool      // it has a status other than Actual: nobody should act on it
	Cancel      bool      // it calls off earlier alerts
}

// An alert is a CAP message, or a feed's item that has CAP's fields among its own.
type alert struct {
	element
	flat bool // the item is both the message and its one info block
}

func inCAP(e element) bool {
	namespace := e.namespace()
	return strings.HasPrefix(namespace, "urn:oasis:names:tc:emergency:cap:") || namespace == "http://www.incident.com/cap/1.0"
}

// soleAlert finds the one CAP message in e, which may be an envelope or the message itself.
func soleAlert(e element) (a alert, ok bool) {
	for found := range e.within("alert") {
		// Alerts that are written by hand often lack the namespace.
		if !inCAP(found) && !found.child("msgType").exists() && !found.child("info").child("severity").exists() {
			continue
		}
		if ok {
			return alert{}, false
		}
		a, ok = alert{element: found}, true
	}
	return a, ok
}

func alertOfItem(item element) (alert, bool) {
	if a, ok := soleAlert(item); ok {
		return a, true
	}
	for child := range item.children() {
		if inCAP(child) && !child.is("alert") {
			return alert{item, true}, true
		}
	}
	return alert{}, false
}

// field returns a child of the message or of one of its info blocks.
func (a alert) field(of element, name string) element {
	for child := range of.children(name) {
		if !a.flat || inCAP(child) {
			return child
		}
	}
	return element{}
}

func (a alert) header(name string) string { return a.field(a.element, name).value() }

func (a alert) infos() []element {
	if infos := slices.Collect(a.children("info")); len(infos) > 0 || !a.flat {
		return infos
	}
	return []element{a.element}
}

func (a alert) hasType(msgType string) bool {
	// Meteoalarm's feeds spell the field in their own way.
	return strings.EqualFold(cmp.Or(a.header("msgType"), a.header("message_type")), msgType)
}

func (a alert) isTest() bool {
	status := a.header("status")
	return status != "" && !strings.EqualFold(status, "Actual")
}

// expiry is zero unless the block has a time with a zone, as CAP demands.
func (a alert) expiry(info element) time.Time {
	t, err := time.Parse(time.RFC3339, a.field(info, "expires").value())
	if err != nil {
		return time.Time{}
	}
	return t.UTC()
}

// read shows the first info block that matched: blocks are translations, or bands of one hazard.
func (a alert) read(matched []xmldoc.Node) Reading {
	var info element
	if infos := a.infos(); len(infos) > 0 {
		info = infos[max(0, slices.IndexFunc(infos, func(e element) bool { return e.holdsAny(matched) }))]
	}
	notice := &Notice{
		Event:       a.field(info, "event").line(),
		Severity:    a.field(info, "severity").line(),
		Area:        a.area(info),
		Instruction: a.field(info, "instruction").prose(maxDetail),
		Expires:     a.expiry(info),
		Status:      line(a.header("status")),
		Test:        a.isTest(),
		Cancel:      a.hasType("Cancel"),
	}
	title := a.field(info, "headline").line()
	if title == "" {
		title = cmp.Or(notice.Event, "Alert from "+cmp.Or(a.source(), "an unnamed sender"))
		if notice.Area != "" {
			title += ": " + notice.Area
		}
	}
	web := a.field(info, "web")
	return Reading{
		Title:   a.label(line(title)),
		Summary: cmp.Or(a.field(info, "description").prose(maxSummary), a.field(a.element, "note").prose(maxSummary)),
		Link:    web.link(web.value(), ""),
		Matches: 1,
		Notice:  notice,
	}
}

// label keeps a title that is seen alone, as on a lock screen, from passing for a live warning.
func (a alert) label(title string) string {
	if a.hasType("Cancel") && !strings.Contains(strings.ToLower(title), "cancel") {
		title = "Cancelled: " + title
	}
	if !a.isTest() {
		return title
	}
	word := "Test"
	if strings.EqualFold(a.header("status"), "Exercise") {
		word = "Exercise"
	}
	if strings.HasPrefix(strings.ToLower(title), strings.ToLower(word)+":") {
		return title
	}
	return word + ": " + title
}

func (a alert) area(info element) string {
	var names []string
	seen := map[string]bool{"": true}
	for description := range info.within("areaDesc") {
		if name := description.value(); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return oneLine(strings.Join(names, "; "), maxSummary)
}

func (a alert) source() string {
	for _, info := range a.infos() {
		if name := a.field(info, "senderName").line(); name != "" {
			return name
		}
	}
	return line(a.header("sender"))
}
