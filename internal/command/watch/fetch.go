package watch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"example.com/pathcast/internal/codec/charset"
	"example.com/pathcast/internal/codec/split"
	"example.com/pathcast/internal/command/web"
	"example.com/pathcast/nfa/xmldoc"
)

type urlSource struct {
	address    *url.URL
	onlyPublic bool
}

func (s *urlSource) String() string { return s.address.Redacted() }

// A new password is not a new feed.
func (s *urlSource) key() string {
	address := *s.address
	address.User = nil
	return address.String()
}

func (s *urlSource) label() string { return s.address.Hostname() }

// A place is where a watched address has led. Its JSON is a stored format.
type place struct {
	URL    string `json:"url"`
	Public bool   `json:"public,omitzero"` // a public server named it, so it must be public too
}

func (s *urlSource) poll(ctx context.Context, p *poll) error {
	state := &p.source.state
	p.visit = p.client.Visit(s.address)
	// While the new place fails, every other try is at the address given, which may lead elsewhere by now.
	looksBack := state.Failures > 0 && state.Failures%2 == 0
	if moved, err := url.Parse(state.Moved.URL); err == nil && moved.Host != "" && !looksBack {
		p.visit.Public = state.Moved.Public
		return s.pollAt(ctx, p, moved, state.Moved, false)
	}
	p.visit.Public = p.visit.Public || s.onlyPublic
	// A page in the place of what was a feed is an error page, whatever it advertises.
	return s.pollAt(ctx, p, s.address, place{}, !state.Polled || state.IsSite)
}

// pollAt remembers that the feed has moved once it has been read there.
func (s *urlSource) pollAt(ctx context.Context, p *poll, address *url.URL, moved place, mayBePage bool) error {
	state := &p.source.state
	answer, err := p.visit.Get(ctx, address, state.Validators)
	if err != nil {
		return fetchFault(err)
	}
	defer answer.Close()
	if answer.Moved != nil {
		moved = p.placeOf(answer.Moved, answer.MovedPublic)
	}
	fresh := state.Validators.Refresh(answer)
	if answer.OK() {
		in, err := p.open(origin{address: answer.URL}, answer, charset.Mender(answer.Header.Get("Content-Type")))
		if err != nil {
			return fetchFault(err)
		}
		if feed := p.advertised(in, mayBePage); feed != nil {
			answer.Close()
			state.IsSite = true
			return s.pollAt(ctx, p, feed, p.placeOf(feed, p.visit.Public), false)
		}
		if err := p.read(ctx, in); err != nil && mayBePage && isWebPage(err) {
			return sourceError{error: fmt.Errorf("the page advertises no feed (%w)", err)}
		} else if err != nil {
			return err
		}
		fresh = web.Validators{}.Refresh(answer)
	} else if answer.Status != http.StatusNotModified {
		fault := statusFault(answer)
		isCurrent := state.Moved == place{} || address != s.address
		fault.gone = answer.Status == http.StatusGone && !answer.Detoured && isCurrent && (mayBePage || !state.IsSite)
		return fault
	}
	if p.owesAlerts {
		fresh = web.Validators{}
	}
	if moved != state.Moved && moved.URL != "" {
		to, _ := url.Parse(moved.URL) // it was written from a URL
		p.cfg.Notef("%s: the feed is at %s, where it is polled from now on", s, to.Redacted())
	}
	// Only now: the validators of a broken body would turn every retry into a quiet 304.
	state.Validators, state.Moved, p.maxAge = fresh, moved, answer.MaxAge()
	return nil
}

func (p *poll) placeOf(address *url.URL, public bool) place {
	kept := *address
	if p.visit.IsHome(address) {
		kept.User = nil // the visit adds today's password
	}
	return place{kept.String(), public}
}

// advertised returns the feed that is meant by a web page, unless --each means the page itself.
func (p *poll) advertised(in input, mayBePage bool) *url.URL {
	if !mayBePage {
		return nil
	}
	feed := web.Advertised(in.start, in.address)
	if feed != nil && p.cfg.Each != nil {
		if page, err := in.mender.Parse(in.start); err == nil {
			if elements, _ := split.Select(page, p.cfg.Each); len(elements) > 0 {
				return nil
			}
		}
	}
	return feed
}

func isWebPage(fault error) bool {
	malformed, ok := errors.AsType[*xmldoc.Error](fault)
	return ok && strings.Contains(malformed.Cause, "HTML page")
}

func statusFault(answer *web.Answer) sourceError {
	fault := plainFault(fmt.Sprintf("the server answered %d %s", answer.Status, http.StatusText(answer.Status)))
	fault.retryAfter = min(web.RetryAfter(answer.Header), maxRetryAfter)
	return fault
}

func fetchFault(err error) sourceError {
	if fault, ok := errors.AsType[sourceError](err); ok {
		return fault
	}
	fault := sourceError{error: err, public: "the server's answer cannot be used"}
	if refusal, ok := errors.AsType[web.Refusal](err); ok {
		fault.public = refusal.Error()
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		fault.public = "the server's certificate is not valid"
	} else if _, ok := errors.AsType[*net.OpError](err); ok {
		fault.public = "the server cannot be reached"
	}
	return fault
}
