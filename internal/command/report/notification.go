package report

import (
	"fmt"
	"strings"
	"time"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer"
)

// A Notification is a document that a subscriber asked for.
type Notification struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	From      string    `json:"from"`
	Published time.Time `json:"published"`
	Matched   []string  `json:"matched"`
	Late      bool      `json:"late"`
	Document  string    `json:"document"`
	File      string    `json:"file,omitempty"` // where it was saved
}

// NewNotification decodes n's document to text.
func NewNotification(n peer.Notification) (Notification, error) {
	text, err := xmldoc.Text(n.Document)
	if err != nil {
		return Notification{}, fmt.Errorf("%s: %w", terminal.Line(n.Name), err)
	}
	return Notification{ID: n.ID, Name: n.Name, From: n.From, Published: n.Published.UTC(), Matched: n.Matched, Late: n.Late, Document: text}, nil
}

// Heading says, for a person, what arrived and why.
func (n Notification) Heading() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s  %s  from %.8s", n.Published.Format(time.RFC3339), terminal.Line(n.Name), n.From)
	if n.Late {
		out.WriteString("  (late)")
	}
	out.WriteByte('\n')
	for _, query := range n.Matched {
		fmt.Fprintf(&out, "  matched %s\n", terminal.Line(query))
	}
	if n.File != "" {
		fmt.Fprintf(&out, "  saved as %s\n", terminal.Line(n.File))
	}
	return out.String()
}

// A Gap tells a subscriber that it may have missed documents.
type Gap struct {
	Reason  string    `json:"reason"`
	From    string    `json:"from,omitempty"`
	Missing int       `json:"missing,omitzero"`
	Since   time.Time `json:"since,omitzero"`
	Until   time.Time `json:"until,omitzero"`
}

// A GapLine is a gap as it stands among notifications.
type GapLine struct {
	Gap Gap `json:"gap"`
}

// NewGap describes an entry of the inbox whose Gap is set.
func NewGap(n peer.Notification) GapLine {
	return GapLine{Gap{Reason: n.Gap.Reason, From: n.From, Missing: n.Gap.Missing, Since: n.Gap.Since.UTC(), Until: n.Gap.Until.UTC()}}
}

func (l GapLine) String() string {
	gap := l.Gap
	text := "gap: an unknown number of documents"
	if gap.Missing > 0 {
		text = "gap: " + terminal.Count(gap.Missing, "document")
	}
	if gap.From != "" {
		text += fmt.Sprintf(" from %.8s", gap.From)
	}
	text += " missed"
	if !gap.Since.IsZero() {
		text += " after " + gap.Since.Format(time.RFC3339)
	}
	if !gap.Until.IsZero() {
		text += " until " + gap.Until.Format(time.RFC3339)
	}
	return text + " (" + gap.Reason + ")"
}
