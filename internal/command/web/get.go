package web

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const (
	maxRedirects = 10
	maxBody      = 1 << 30 // after decompression
	accepted     = "application/atom+xml, application/rss+xml, application/cap+xml, application/xml, text/xml, application/feed+json;q=0.9, */*;q=0.5"
)

// An Answer has any status. It must be closed.
type Answer struct {
	Status int
	Header http.Header
	URL    *url.URL // where redirects led
	// Moved is where permanent redirects led, if there were any before the first that was not.
	Moved       *url.URL
	MovedPublic bool // the visit's Public, on the way there
	Detoured    bool // some redirect was not permanent

	body  io.Reader
	read  int
	fail  func(error) error
	close func()
}

// Get asks only for a copy newer than the one that held describes.
func (v *Visit) Get(ctx context.Context, address *url.URL, held Validators) (*Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, v.client.Timeout)
	a := &Answer{fail: func(err error) error { return v.client.explain(ctx, err) }, close: cancel}
	if err := v.get(ctx, a, address, held); err != nil {
		defer a.Close()
		return nil, a.fail(err)
	}
	return a, nil
}

func (v *Visit) get(ctx context.Context, a *Answer, address *url.URL, held Validators) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", accepted)
	held.apply(request)
	client := http.Client{Transport: v, Jar: v.jar, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return Refusal(fmt.Sprintf("more than %d redirects", maxRedirects))
		}
		status := next.Response.StatusCode
		if a.Detoured = a.Detoured || status != http.StatusMovedPermanently && status != http.StatusPermanentRedirect; !a.Detoured {
			a.Moved, a.MovedPublic = next.URL, v.Public
		}
		held.apply(next)
		return nil
	}}
	response, err := client.Do(request) //nolint:bodyclose // the Answer does
	if err != nil {
		return err
	}
	cancel := a.close
	a.close = func() { response.Body.Close(); cancel() }
	a.Status, a.Header, a.URL = response.StatusCode, response.Header, response.Request.URL
	if !a.OK() {
		return nil
	}
	// net/http undoes Content-Encoding, but not the gzip of a file such as sitemap.xml.gz.
	buffered := bufio.NewReader(response.Body)
	magic, err := buffered.Peek(2)
	if a.body = buffered; string(magic) == "\x1f\x8b" {
		a.body, err = gzip.NewReader(buffered)
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// OK reports whether there is a body to read.
func (a *Answer) OK() bool {
	return a.Status == http.StatusOK || a.Status == http.StatusNonAuthoritativeInfo
}

func (a *Answer) Read(p []byte) (int, error) {
	n, err := a.body.Read(p)
	if a.read += n; a.read > maxBody {
		return n, Refusal(fmt.Sprintf("the answer is over the limit of %d GiB", maxBody>>30))
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, fmt.Errorf("reading the answer: %w", a.fail(err))
	}
	return n, err
}

func (a *Answer) Close() { a.close() }
