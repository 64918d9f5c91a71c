package gateway

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/charset"
	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/internal/codec/querylist"
	parts "example.com/pathcast/internal/codec/split/stream"
	"example.com/pathcast/internal/command/publisher"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

var (
	errTooLarge = refusal{fmt.Errorf("the document is over the limit of %d MiB", xmldoc.MaxSize>>20), http.StatusRequestEntityTooLarge}
	errAlone    = errors.New("the gateway has never met another member, and has no subscriber: check its network's link and secret (pathcast peer --alone publishes all the same)")
)

const defaultName = "document.xml"

// maxElements bounds the documents that each makes of one body.
const maxElements = 10_000

// A refusal is an error that has a status of its own.
type refusal struct {
	error
	status int
}

func (r refusal) Unwrap() error { return r.error }

// publish answers with a receipt for each document. The status is that of the first failure.
func (g *gateway) publish(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.URL.Query().Get("name"), defaultName)
	ctx, cancel := context.WithTimeout(r.Context(), g.Timeout)
	defer cancel()
	publications, err := g.enqueue(ctx, w, r, name)
	var lines []any
	var failure error
	for _, publication := range publications {
		receipt, err := publication.Wait(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			err = refusal{fmt.Errorf("no receipt within %v; the peer keeps trying to publish it as %s, so do not send it again", g.Timeout, publication.ID), http.StatusGatewayTimeout}
		}
		if failure = cmp.Or(failure, err); err != nil {
			lines = append(lines, report.NewFailure(name, err))
		} else {
			lines = append(lines, receipt)
		}
	}
	if failure = cmp.Or(failure, err); err != nil {
		lines = append(lines, report.NewFailure(name, err))
	}
	status := http.StatusOK
	if refused, ok := errors.AsType[refusal](failure); ok {
		status = refused.status
	} else if failure != nil {
		status = statusOf(failure, http.StatusRequestEntityTooLarge)
	}
	if w.Header().Set("Content-Type", "application/json"); r.URL.Query().Has("each") {
		w.Header().Set("Content-Type", "application/x-ndjson")
	}
	w.WriteHeader(status)
	for _, line := range lines {
		_ = report.WriteJSON(w, line) // a client that has gone needs no answer
	}
}

func parsePublish(r *http.Request) (facts peer.Document, each *xpath.Query, err error) {
	values, err := parameters(r, "name", "key", "expires", "keep", "meta", "each", "ns")
	if err != nil {
		return facts, nil, err
	}
	said := publisher.Facts{Key: values.Get("key"), Expires: values.Get("expires"), Keep: values.Get("keep"), Meta: values["meta"]}
	if facts, err = said.Parse("the parameter "); err != nil || !values.Has("each") {
		return facts, nil, err
	} else if facts.Key != "" {
		return facts, nil, errors.New("with key each element would replace the one before; leave out key or each")
	}
	namespaces, err := querylist.ParseBindings("the ns parameter", values["ns"])
	if err == nil {
		each, err = xpath.Compile(values.Get("each"), namespaces)
	}
	return facts, each, err
}

// enqueue reads the body into the peer's outbox. With an Idempotency-Key it goes on where an equal request has stopped.
func (g *gateway) enqueue(ctx context.Context, w http.ResponseWriter, r *http.Request, name string) ([]*peer.Publication, error) {
	facts, each, err := parsePublish(r)
	member := callerOf(ctx)
	switch encoding := r.Header.Get("Content-Encoding"); {
	case member.Role == peer.Reader:
		return nil, refusal{errors.New("a reader's token cannot publish"), http.StatusForbidden}
	case err != nil:
		return nil, refusal{err, http.StatusBadRequest}
	case r.ContentLength > xmldoc.MaxSize:
		return nil, errTooLarge
	case encoding != "" && encoding != "identity":
		return nil, refusal{errors.New("send the document itself, with no Content-Encoding"), http.StatusUnsupportedMediaType}
	case strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/"):
		return nil, refusal{errors.New("send the document itself and not a form, as in curl --data-binary @FILE"), http.StatusUnsupportedMediaType}
	}
	select {
	case g.uploads <- struct{}{}:
		defer func() { <-g.uploads }()
	case <-ctx.Done():
		return nil, errors.New("too many documents are being uploaded at once")
	}
	body, err := readBody(ctx, w, r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errTooLarge
	} else if err != nil {
		return nil, refusal{fmt.Errorf("reading the document: %w", err), http.StatusBadRequest}
	}
	documents, err := documentsOf(name, body, r.Header.Get("Content-Type"), each)
	if err != nil {
		return nil, refusal{err, statusOfFault(err)}
	} else if !g.Alone && !g.peer.Status().Met {
		status, err := refuseAlone(documents[0].Bytes)
		return nil, refusal{err, status}
	}
	request := sha256.Sum256(fmt.Append(nil, r.URL.Query(), sha256.Sum256(body)))
	a := g.attempts.of(member.Name, r.Header.Get("Idempotency-Key"), request, len(documents))
	if a.request != request {
		return nil, refusal{errors.New("that Idempotency-Key has been used for another request"), http.StatusUnprocessableEntity}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	facts.For = member.Name
	for _, d := range documents[min(len(a.publications), len(documents)):] {
		publication, err := g.peer.Enqueue(ctx, publisher.WithFacts(d, facts))
		if err != nil {
			return a.publications, err
		}
		a.publications = append(a.publications, publication)
	}
	return a.publications, nil
}

// documentsOf returns at least one document, or why there is none.
func documentsOf(name string, body []byte, contentType string, each *xpath.Query) (documents []peer.Document, err error) {
	if each == nil {
		document, mended, err := decodeBody(body, contentType)
		if name == defaultName {
			name = publisher.NameFor(name, body)
		}
		return []peer.Document{{Name: name, Bytes: document, Mended: mended}}, err
	}
	size := 0
	for part, err := range parts.Parts(bytes.NewReader(body), each, charset.Mender(contentType)) {
		if err != nil {
			return nil, err
		}
		for d := range publisher.Documents(name, part) {
			if documents, size = append(documents, d), size+len(d.Bytes); len(documents) > maxElements || size > 4*xmldoc.MaxSize {
				return nil, fmt.Errorf("each makes over %d documents or %d MiB; send the body in parts", maxElements, 4*xmldoc.MaxSize>>20)
			}
		}
	}
	if len(documents) == 0 {
		err = fmt.Errorf("each selects no element: %s", each)
	}
	return documents, err
}

// decodeBody leaves a body that has no charset for the peer to read.
func decodeBody(body []byte, contentType string) (document []byte, mended []string, err error) {
	mender := charset.Mender(contentType)
	if mender.Encoding == "" || mend.IsJSON(body) { // which is UTF-8, whatever is said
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
	if _, err := mend.Parse(body); err != nil {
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
