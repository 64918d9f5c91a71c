package push

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

const (
	// maxMessage fits the 4,096 bytes that every push service takes, with their header.
	maxMessage = 3900
	// An id is cut to so many digits, and a summary names so many. The tab may ring again for the rest.
	idDigits = 16
	maxIDs   = 64
	longest  = 7 * 24 * time.Hour
)

// A message is an Announcement of www/static/service-worker.js.
type message struct {
	ID       string   `json:"id"`
	Replaces []string `json:"replaces"`
	Ended    string   `json:"ended"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Tab      string   `json:"tab"`
	// A summary stands for so many more documents, of which these are the latest.
	More    int      `json:"more,omitzero"`
	MoreIDs []string `json:"moreIds,omitzero"`

	expires time.Time
}

func newMessage(p peer.Push) message {
	m := message{ID: p.ID, Replaces: []string{}, Title: clip(p.Title, 200), Tab: p.Subscriber, expires: p.Expires}
	for _, id := range p.Replaces[max(0, len(p.Replaces)-16):] {
		m.Replaces = append(m.Replaces, id[:idDigits])
	}
	text := p.Summary
	if p.Notice != nil {
		text = cmp.Or(p.Notice.Instruction, text)
	}
	if p.State == peer.Withdrawn {
		m.Ended, m.expires, text = "Cancelled", time.Time{}, ""
	}
	told, _ := report.NewNotification(p.Notification) // with no document, nothing can fail to decode
	m.Body = strings.TrimSpace(clip(told.Source(), 100) + "\n" + clip(text, 240))
	return m
}

func clip(text string, runes int) string {
	if all := []rune(text); len(all) > runes {
		return string(all[:runes-1]) + "…"
	}
	return text
}

// after makes m stand for an earlier message too.
func (m message) after(earlier message) message {
	m.More, m.MoreIDs = earlier.More+1, slices.Concat(earlier.MoreIDs, []string{earlier.ID[:idDigits]})
	m.MoreIDs = m.MoreIDs[max(0, len(m.MoreIDs)-maxIDs):]
	m.expires = time.Time{} // the others may outlast it
	return m
}

// encode gives up words until the message fits, since JSON may spell a character in six bytes.
func (m message) encode() []byte {
	for {
		text, _ := json.Marshal(m) // strings and numbers cannot fail
		if len(text) <= maxMessage {
			return text
		}
		m.Title, m.Body = clip(m.Title, len([]rune(m.Title))*3/4+1), clip(m.Body, len([]rune(m.Body))/2+1)
	}
}

// lifetime is how long a push service may hold it for a phone that is off.
func (m message) lifetime() time.Duration {
	if m.expires.IsZero() {
		return longest
	}
	return min(time.Until(m.expires), longest)
}
