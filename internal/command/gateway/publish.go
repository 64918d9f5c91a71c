package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/charset"
	"example.com/pathcast/internal/command/publisher"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer"
)

var (
	errTooLarge = fmt.Errorf("the document is over the limit of %d MiB", xmldoc.MaxSize>>20)
	errAlone    = errors.New("the gateway has never met another member, and has no subscriber: check its network's link and secret (pathcast peer --alone publishes all the same)")
)

func (g *gateway) publish(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.URL.Query().Get("name"), "document.xml")
	d, err := parseDocument(r)
	if d.Name = name; err != nil {
		answer(w, http.StatusBadRequest, report.NewFailure(name, err))
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), g.Timeout)
	defer cancel()
	publication, status, err := g.enqueue(ctx, w, r, d)
	if err != nil {
		answer(w, status, report.NewFailure(name, err))
		return
	}
	receipt, err := publication.Wait(ctx)
	switch {
	case err == nil:
		answer(w, http.StatusOK, receipt)
	case errors.Is(err, context.DeadlineExceeded):
		answer(w, http.StatusGatewayTimeout, report.Failure{
			Name:  name,
			Error: fmt.Sprintf("no receipt within %v; the peer keeps trying to publish it as %s, so do not send it again", g.Timeout, publication.ID),
		})
	default:
		answer(w, statusOf(err, http.StatusRequestEntityTooLarge), report.NewFailure(name, err))
	}
}

func parseDocument(r *http.Request) (peer.Document, error) {
	values, err := parameters(r, "name", "key", "expires", "keep", "meta")
	if err != nil {
		return peer.Document{}, err
	}
	return publisher.Facts{Key: values.Get("key"), Expires: values.Get("expires"), Keep: values.Get("keep"), Meta: values["meta"]}.Parse("the parameter ")
}

// enqueue reads the body into the peer's outbox, or says with which status to fail.
func (g *gateway) enqueue(ctx context.Context, w http.ResponseWriter, r *http.Request, d peer.Document) (*peer.Publication, int, error) {
	if r.ContentLength > xmldoc.MaxSize {
		return nil, http.StatusRequestEntityTooLarge, errTooLarge
	}
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, http.StatusUnsupportedMediaType, errors.New("send the document itself, with no Content-Encoding")
	}
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/") {
		return nil, http.StatusUnsupportedMediaType, errors.New("send the document itself and not a form, as in curl --data-binary @FILE")
	}
	select {
	case g.uploads <- struct{}{}:
		defer func() { <-g.uploads }()
	case <-ctx.Done():
		return nil, http.StatusServiceUnavailable, errors.New("too many documents are being uploaded at once")
	}
	body, err := readBody(ctx, w, r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, http.StatusRequestEntityTooLarge, errTooLarge
	} else if err != nil {
		return nil, http.StatusBadRequest, fmt.Errorf("reading the document: %w", err)
	}
	body, mended, err := decodeBody(body, r.Header.Get("Content-Type"))
	if err != nil {
		return nil, statusOfFault(err), err
	}
	if !g.Alone && !g.peer.Status().Met {
		status, err := refuseAlone(body)
		return nil, status, err
	}
	d.Bytes, d.Mended = body, mended
	publication, err := g.peer.Enqueue(ctx, d)
	return publication, statusOf(err, http.StatusRequestEntityTooLarge), err
}

// decodeBody leaves a body that has no charset for the peer to read.
func decodeBody(body []byte, contentType string) (document []byte, mended []string, err error) {
	mender := charset.Mender(contentType)
	if mender.Encoding == "" {
		return body, nil, nil
	}
	tree, err := mender.Parse(body)
	if err != nil {
		return nil, nil, err
	}
	document, err = charset.Apply(mender, tree, body)
	return document, tree.Mends(), err
}

// refuseAlone names a fault of the document first, since sending that again would not help.
func refuseAlone(body []byte) (status int, err error) {
	if _, err := (xmldoc.Mender{}).Parse(body); err != nil {
		return statusOfFault(err), err
	}
	return http.StatusServiceUnavailable, errAlone
}

func statusOfFault(err error) int {
	if fault, ok := errors.AsType[*xmldoc.Error](err); ok && fault.Limit {
		return http.StatusRequestEntityTooLarge
	}
	return http.StatusBadRequest
}

func readBody(ctx context.Context, w http.ResponseWriter, r *http.Request) ([]byte, error) {
	controller := http.NewResponseController(w)
	deadline, _ := ctx.Deadline()
	if err := controller.SetReadDeadline(deadline); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, xmldoc.MaxSize))
	if err != nil {
		return nil, err
	}
	return body, controller.SetReadDeadline(time.Time{}) // or its passing would look like the client's leaving
}
