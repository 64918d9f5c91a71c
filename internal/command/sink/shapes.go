package sink

import (
	"cmp"
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/template"
	"example.com/pathcast/internal/command/terminal"
)

// A shape writes a message as one service wants it. Without a template, pieces is nil.
type shape func(n report.Notification, pieces []template.Piece, header http.Header) (body any)

var shapes = map[string]shape{"slack": slack, "discord": discord, "ntfy": ntfy, "json": wholeJSON}

// shapeOf goes by the services' own addresses. Those that people host themselves mostly keep the name.
func shapeOf(address *url.URL) string {
	switch host := "." + strings.ToLower(address.Hostname()); {
	case strings.HasSuffix(host, ".slack.com"), strings.HasSuffix(host, ".slack-gov.com"):
		return "slack"
	case strings.HasSuffix(host, ".discord.com"), strings.HasSuffix(host, ".discordapp.com"):
		return "discord"
	case strings.HasPrefix(host, ".ntfy."):
		return "ntfy"
	}
	return "json"
}

// usual is a message with no template. Its summary is cut short, so that its link stays.
func usual(lines ...string) (pieces []template.Piece) {
	for _, line := range lines {
		if line != "" {
			pieces = append(pieces, template.Piece{Text: clip(line, 800), Foreign: true}, template.Piece{Text: "\n"})
		}
	}
	return pieces[:max(0, len(pieces)-1)]
}

func orUsual(pieces []template.Piece, n report.Notification) []template.Piece {
	if pieces == nil {
		return usual(n.Headline(), n.Source(), n.Text(), n.Link)
	}
	return pieces
}

// fit writes the pieces in at most so many bytes, and never as nothing, which no service takes.
// It shortens values before it escapes them, so that no escape is cut in two.
func fit(pieces []template.Piece, most int, escape func(string) string) string {
	for each := most; ; each = each * 3 / 4 {
		text := template.Join(pieces, func(value string) string { return escape(terminal.Text(clip(value, each))) })
		if len(text) <= most || each < 8 {
			return cmp.Or(strings.TrimSpace(clip(text, most)), "(empty)")
		}
	}
}

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most-len("…")], "") + "…"
}

func asItIs(text string) string { return text }

// Slack's mentions and links are all between < and >. Its other markup has no escape, and is turned off.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func slack(n report.Notification, pieces []template.Piece, _ http.Header) any {
	return map[string]any{
		"text":   fit(orUsual(pieces, n), 4000, slackEscaper.Replace),
		"mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false,
	}
}

var (
	bareLink      = regexp.MustCompile(`^https?://[^\s<>\\"` + "`" + `]+$`)
	discordMarkup = regexp.MustCompile("[\\\\*_~`|>#<@:\\[\\]()-]")
)

func discord(n report.Notification, pieces []template.Piece, _ http.Header) any {
	const suppressEmbeds = 4
	content := fit(orUsual(pieces, n), 2000, func(value string) string {
		if bareLink.MatchString(value) { // a backslash would become part of it
			return "<" + value + ">"
		}
		return discordMarkup.ReplaceAllString(value, `\$0`)
	})
	return map[string]any{"content": content, "allowed_mentions": map[string]any{"parse": []string{}}, "flags": suppressEmbeds}
}

// ntfy takes plain text, and makes an attachment of more than 4,096 bytes.
func ntfy(n report.Notification, pieces []template.Piece, header http.Header) any {
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("X-Title", mime.BEncoding.Encode("UTF-8", strings.ReplaceAll(terminal.Line(clip(n.Headline(), 200)), "=?", "= ?")))
	if link, err := url.Parse(n.Link); err == nil && n.Link != "" {
		header.Set("X-Click", link.String())
	}
	if pieces == nil {
		pieces = usual(n.Text(), n.Source())
	}
	return fit(pieces, 4000, asItIs)
}

func wholeJSON(n report.Notification, pieces []template.Piece, header http.Header) any {
	header.Set("Idempotency-Key", n.ID)
	return struct {
		report.Notification
		Text string `json:"text"`
	}{n, template.Join(orUsual(pieces, n), asItIs)}
}

func encode(body any) ([]byte, error) {
	if text, plain := body.(string); plain {
		return []byte(text), nil
	}
	return json.Marshal(body)
}
