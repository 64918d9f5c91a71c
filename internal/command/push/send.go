package push

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"example.com/pathcast/internal/command/web"
)

const (
	tries       = 8 // which take ten minutes
	longestWait = 10 * time.Minute
	timeout     = 30 * time.Second
)

var errPrivate = errors.New("it is not a public https address, which only --allow-private-push allows")

// deliver gives up in the end: the document is in the inbox all the same.
func (p *pusher) deliver(ctx context.Context, subscription string, m message) {
	var to webpush.Subscription
	err := json.Unmarshal([]byte(subscription), &to)
	endpoint, _ := url.Parse(to.Endpoint)
	if err != nil || endpoint == nil {
		p.keeper.DropPush(subscription)
		return
	}
	for try := 0; ctx.Err() == nil && m.lifetime() > 0; try++ {
		status, asked, err := p.send(ctx, &to, endpoint, m)
		switch {
		case errors.Is(err, errPrivate):
			p.Notef("no push to %s: %v", endpoint.Host, err)
			fallthrough
		case status == http.StatusNotFound, status == http.StatusGone:
			p.keeper.DropPush(subscription)
			return
		case err == nil:
			return
		case try == tries-1, status != 0 && !web.Passing(status):
			p.Notef("a push to %s has failed: %v", endpoint.Host, err)
			return
		}
		sleep(ctx, min(max(p.Pause<<try, asked), longestWait))
	}
}

// send returns no error that has the endpoint's path, which lets anybody push.
func (p *pusher) send(ctx context.Context, to *webpush.Subscription, endpoint *url.URL, m message) (status int, retryAfter time.Duration, err error) {
	if endpoint.Scheme != "https" && !p.AllowPrivate {
		return 0, 0, errPrivate
	}
	p.sending <- struct{}{}
	defer func() { <-p.sending }()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	visit := p.client.Visit(nil)
	visit.Public = !p.AllowPrivate
	response, err := webpush.SendNotificationWithContext(ctx, m.encode(), to, &webpush.Options{
		HTTPClient: &http.Client{Transport: visit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		Subscriber: "https://" + p.Contact, VAPIDPublicKey: p.Keys.Public, VAPIDPrivateKey: p.Keys.Private,
		TTL: int(m.lifetime().Seconds()), Urgency: webpush.UrgencyHigh,
	})
	withURL, sent := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, web.ErrPrivate):
		return 0, 0, errPrivate
	case sent:
		return 0, 0, withURL.Err
	case err != nil: // its keys are no keys
		return http.StatusGone, 0, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		err = fmt.Errorf("the answer was %d", response.StatusCode)
	}
	return response.StatusCode, web.RetryAfter(response.Header), err
}
