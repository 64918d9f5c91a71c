package watch

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"
)

const (
	statusName = "source-status.xml"
	// A source is announced as broken when this many polls in a row have failed.
	brokenAfter = 3
)

// statusChange returns a document for subscribers if a poll, which ended with
// err, has left the source broken or mended.
func statusChange(source Source, before, after sourceState, err error) (document []byte, changed bool) {
	broken := after.Failures >= brokenAfter
	if broken == (before.Failures >= brokenAfter) {
		return nil, false
	}
	state, since, cause := "working", time.Now(), ""
	if broken {
		state, since, cause = "broken", after.FailedSince, err.Error()
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s<source-status xmlns=\"urn:pathcast:watch\" state=%q>\n", xml.Header, state)
	for _, field := range [][2]string{
		{"source", source.public()}, {"title", after.Title}, {"since", since.UTC().Format(time.RFC3339)}, {"error", cause},
	} {
		if name, value := field[0], field[1]; value != "" {
			fmt.Fprintf(&out, "  <%s>", name)
			_ = xml.EscapeText(&out, []byte(value)) // a strings.Builder never fails
			fmt.Fprintf(&out, "</%s>\n", name)
		}
	}
	out.WriteString("</source-status>\n")
	return []byte(out.String()), true
}
