package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer"
)

// A Notification is a document that a subscriber asked for.
type Notification struct {
	ID        string             `json:"id"`
	Name      string             `json:"name"`
	From      string             `json:"from"`
	Published time.Time          `json:"published"`
	Matched   []string           `json:"matched"`
	Late      bool               `json:"late"`
	Author    string             `json:"author"`
	Meta      map[string]string  `json:"meta"`
	Key       string             `json:"key"`
	Expires   *time.Time         `json:"expires"`
	State     peer.DocumentState `json:"state"`
	Replaces  []string           `json:"replaces"`
	Title     string             `json:"title"`
	Summary   string             `json:"summary"`
	Link      string             `json:"link"`
	Document  string             `json:"document"`
	Data      json.RawMessage    `json:"data,omitempty"` // the document, if it is JSON
	File      string             `json:"file,omitempty"` // where it was saved

	reading peer.Reading
	named   bool
}

// NewNotification decodes n's document to text.
func NewNotification(n peer.Notification) (Notification, error) {
	text, err := xmldoc.Text(n.Document)
	if err != nil {
		return Notification{}, fmt.Errorf("%s: %w", terminal.Line(n.Name), err)
	}
	notification := Notification{
		ID: n.ID, Name: n.Name, From: n.From, Published: n.Published.UTC(), Matched: append([]string{}, n.Matched...), Late: n.Late,
		Author: n.Author, Meta: n.Meta, Key: n.Key, State: n.State, Replaces: n.Replaces,
		Title: n.Title, Summary: n.Summary, Link: n.Link, Document: text, reading: n.Reading, named: n.Named,
	}
	if xmldoc.IsJSON(n.Document) {
		notification.Data = json.RawMessage(text)
	}
	if !n.Expires.IsZero() {
		notification.Expires = new(n.Expires.UTC())
	}
	return notification, nil
}

// Heading says what arrived and why, above a document.
func (n Notification) Heading() string {
	var out strings.Builder
	from := fmt.Sprintf("%.8s", n.From)
	if n.named {
		from = terminal.Line(n.Author)
	}
	fmt.Fprintf(&out, "%s  %s  from %s", n.Published.Format(time.RFC3339), terminal.Line(n.Name), from)
	if n.Late {
		out.WriteString("  (late)")
	}
	if n.State != peer.Current {
		fmt.Fprintf(&out, "  (%s)", n.State)
	}
	out.WriteByte('\n')
	for _, query := range n.Matched {
		fmt.Fprintf(&out, "  matched %s\n", terminal.Line(query))
	}
	for _, id := range n.Replaces {
		fmt.Fprintf(&out, "  replaces %s\n", id)
	}
	if n.File != "" {
		fmt.Fprintf(&out, "  saved as %s\n", terminal.Line(n.File))
	}
	return out.String()
}

// label is what a person must know before reading the title, or nothing.
func (n Notification) label() string {
	var labels []string
	if notice := n.reading.Notice; notice != nil && notice.Test {
		labels = append(labels, "Test")
	}
	switch {
	case n.State == peer.Withdrawn && (strings.HasPrefix(n.Title, "Cancelled: ") || strings.HasPrefix(n.Title, "Withdrawn: ")):
	case n.State == peer.Withdrawn:
		labels = append(labels, "Cancelled")
	case n.State == peer.Replaced:
		labels = append(labels, "Replaced")
	case n.State == peer.Expired:
		labels = append(labels, "Expired")
	case len(n.Replaces) > 0:
		labels = append(labels, "Update")
	}
	return strings.Join(labels, ", ")
}

// Source says in words where the document came from. Anybody can name a source, so in a group only the host's stands alone.
func (n Notification) Source() string {
	switch source := n.Meta["source"]; {
	case n.named && (source == "" || n.Author != string(peer.Host)):
		return strings.TrimSuffix(n.Author+", citing "+source, ", citing ")
	case source != "":
		return source
	}
	return fmt.Sprintf("%s from %.8s", n.Name, n.Author)
}

// Headline is the title with its label.
func (n Notification) Headline() string {
	if label := n.label(); label != "" {
		return "[" + label + "] " + n.Title
	}
	return n.Title
}

// Text is the summary and, of an alert, how severe it is, where, and what to do.
func (n Notification) Text() string {
	lines := []string{n.Summary}
	if notice := n.reading.Notice; notice != nil {
		lines = []string{strings.Trim(notice.Severity+": "+notice.Area, ": "), n.Summary, notice.Instruction}
	}
	return strings.Join(slices.DeleteFunc(slices.Compact(lines), func(line string) bool { return line == "" }), "\n")
}

// Card is the notification as a person reads it on a terminal.
func (n Notification) Card() string {
	const layout = "2 Jan 15:04"
	about := n.Published.Local().Format(layout) + "  " + terminal.Line(n.Source()) //nolint:gosmopolitan // it is for whoever sits here
	if n.Expires != nil && n.State == peer.Current {
		about += "  until " + n.Expires.Local().Format(layout) //nolint:gosmopolitan // likewise
	}
	if n.Late {
		about += "  (late)"
	}
	lines := slices.Concat([]string{terminal.Line(n.Headline()), about}, strings.Split(terminal.Text(n.Text()), "\n"), []string{terminal.Line(n.Link)})
	if n.File != "" {
		lines = append(lines, "saved as "+terminal.Line(n.File))
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n  ") + "\n\n"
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
