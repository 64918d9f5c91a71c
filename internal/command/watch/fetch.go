package watch

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/charset"
	"example.com/pathcast/nfa/xmldoc"
)

const (
	maxRedirects  = 10
	maxRetryAfter = 24 * time.Hour
)

type urlSource struct{ address *url.URL }

func (s *urlSource) String() string { return s.address.Redacted() }

// A new password is not a new feed.
func (s *urlSource) key() string {
	address := *s.address
	address.User = nil
	return address.String()
}

func (s *urlSource) label() string { return s.address.Hostname() }

func (s *urlSource) poll(ctx context.Context, p *poll) error {
	body, fresh, err := p.fetch(ctx, s.address, p.source.state.Validators)
	if err != nil {
		return err
	}
	if body != nil {
		if err := p.read(ctx, origin{address: s.address}, bytes.NewReader(body)); err != nil {
			return err
		}
	}
	// Only now: the validators of a broken body would turn every retry into a quiet 304.
	p.source.state.Validators = fresh
	return nil
}

// validators describe the copy last fetched from URL, which is where redirects led.
type validators struct {
	URL          string `json:"url"`
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"lastModified,omitempty"`
}

// apply makes a request conditional, if it is for the same resource.
func (v validators) apply(request *http.Request) {
	for name, value := range map[string]string{"If-None-Match": v.ETag, "If-Modified-Since": v.LastModified} {
		request.Header.Del(name)
		if value != "" && request.URL.Redacted() == v.URL {
			request.Header.Set(name, value)
		}
	}
}

// refresh takes what a response says, and keeps what it leaves out.
func (v validators) refresh(response *http.Response) validators {
	v.URL = response.Request.URL.Redacted()
	if etag := response.Header.Get("ETag"); etag != "" {
		v.ETag = etag
	}
	if modified := response.Header.Get("Last-Modified"); modified != "" {
		v.LastModified = modified
	}
	// A date cannot tell this copy from one written later in the same second.
	if v.ETag == "" && v.LastModified == response.Header.Get("Date") {
		v.LastModified = ""
	}
	return v
}

// fetch returns a nil body if the copy that held describes is still current.
func (w *watcher) fetch(ctx context.Context, address *url.URL, held validators) ([]byte, validators, error) {
	select {
	case w.fetches <- struct{}{}:
		defer func() { <-w.fetches }()
	case <-ctx.Done():
		return nil, held, ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	response, err := get(ctx, address, held)
	if err != nil {
		return nil, held, w.fetchError(ctx, err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusNotModified:
		return nil, held.refresh(response), nil
	case http.StatusOK, http.StatusNonAuthoritativeInfo:
		body, err := readBody(response)
		if err != nil {
			return nil, held, w.fetchError(ctx, err)
		}
		return body, validators{}.refresh(response), nil
	default:
		fault := plainFault(fmt.Sprintf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
		fault.retryAfter = retryAfter(response.Header)
		return nil, held, fault
	}
}

func get(ctx context.Context, address *url.URL, held validators) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "pathcast (feed watcher)")
	request.Header.Set("Accept", "application/atom+xml, application/rss+xml, application/xml, text/xml, */*;q=0.5")
	held.apply(request)
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return plainFault(fmt.Sprintf("more than %d redirects", maxRedirects))
		}
		next.Header.Del("Referer") // it would pass on a key in the query
		held.apply(next)
		return nil
	}}
	return client.Do(request)
}

func (w *watcher) fetchError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return plainFault(fmt.Sprintf("no complete answer within %v", w.Timeout))
	}
	if fault, ok := errors.AsType[sourceError](err); ok {
		return fault
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the note names the source already
	}
	fault := sourceError{error: err, public: "the server's answer cannot be used"}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		fault.public = "the server's certificate is not valid"
	} else if _, ok := errors.AsType[*net.OpError](err); ok {
		fault.public = "the server cannot be reached"
	}
	return fault
}

func readBody(response *http.Response) ([]byte, error) {
	tooLarge := plainFault(fmt.Sprintf("the answer is over the limit of %d MiB", xmldoc.MaxSize>>20))
	if response.ContentLength > xmldoc.MaxSize {
		return nil, tooLarge
	}
	// net/http undoes Content-Encoding, but not the gzip of a file such as sitemap.xml.gz.
	buffered := bufio.NewReader(response.Body)
	var source io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if source, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	body, err := io.ReadAll(io.LimitReader(source, xmldoc.MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading the answer: %w", err)
	} else if len(body) > xmldoc.MaxSize {
		return nil, tooLarge
	}
	mender := charset.Mender(response.Header.Get("Content-Type"))
	tree, err := mender.Parse(body)
	if err != nil {
		return nil, sourceError{error: err}
	}
	return charset.Apply(mender, tree, body)
}

// retryAfter reads a number of seconds, or a date by the server's own clock.
func retryAfter(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(date.Sub(now), 0), maxRetryAfter)
}
