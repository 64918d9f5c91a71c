package sink

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/template"
	"example.com/pathcast/internal/command/web"
)

// A Webhook is posted each notification. All of its address but the host is a secret, and is in no error.
type Webhook struct {
	address *url.URL
	shape   shape
	header  http.Header
	client  http.Client
}

// A Refusal is an answer other than success.
type Refusal struct {
	error
	ForGood    bool
	RetryAfter time.Duration
}

// NewWebhook tells the shape by the address, unless one is named.
func NewWebhook(address, shape string, header http.Header, timeout time.Duration) (*Webhook, error) {
	to, err := url.Parse(address)
	if err != nil || to.Host == "" || to.Scheme != "http" && to.Scheme != "https" {
		return nil, errors.New("--post needs an http or https address")
	}
	shape = cmp.Or(shape, shapeOf(to))
	if shapes[shape] == nil {
		return nil, fmt.Errorf("--post-as is slack, discord, ntfy or json, not %q", shape)
	} else if query := to.Query(); shape == "discord" && !query.Has("wait") { // else it says yes before it has looked
		query.Set("wait", "true")
		to.RawQuery = query.Encode()
	}
	// A redirect would turn the POST into a GET, which succeeds and posts nothing.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Webhook{to, shapes[shape], header, http.Client{Timeout: timeout, CheckRedirect: stay}}, nil
}

// Post takes nil pieces if there is no template.
func (w *Webhook) Post(ctx context.Context, n report.Notification, pieces []template.Piece) error {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"pathcast"}}
	body, err := encode(w.shape(n, pieces, header))
	if err != nil {
		return &Refusal{error: err, ForGood: true}
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, w.address.String(), bytes.NewReader(body)) // the address was checked
	request.Header = header
	maps.Copy(header, w.header)
	response, err := w.client.Do(request)
	if withURL, failed := errors.AsType[*url.Error](err); failed {
		return fmt.Errorf("%s: %w", w.address.Host, withURL.Err)
	}
	defer response.Body.Close()
	reason, _ := io.ReadAll(io.LimitReader(response.Body, 200))
	if response.StatusCode/100 == 2 {
		return nil
	}
	if w.address.Path != "" && w.address.Path != "/" {
		reason = bytes.ReplaceAll(reason, []byte(w.address.Path), []byte("/…"))
	}
	return &Refusal{
		error:   fmt.Errorf("%s answered %d %q", w.address.Host, response.StatusCode, bytes.TrimSpace(reason)),
		ForGood: !web.Passing(response.StatusCode), RetryAfter: web.RetryAfter(response.Header),
	}
}
