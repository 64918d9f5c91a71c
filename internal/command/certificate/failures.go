package certificate

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// A witness carries requests to the authority, and logs those that fail. There
// is no other way to learn why a renewal did: autocert tries again in silence.
type witness struct{ log *slog.Logger }

// A verdict is where RFC 8555 puts the cause in an error, an order or an authorization.
type verdict struct {
	Type, Detail string
	Error        *verdict
	Challenges   []verdict
}

func (w witness) RoundTrip(request *http.Request) (*http.Response, error) {
	response, body, err := fetch(request)
	var cause string
	if err != nil {
		cause = err.Error()
	} else {
		cause = complaint(response, body)
	}
	if cause != "" {
		w.log.Error("cannot get or renew the certificate", "authority", request.URL.Host, "error", cause)
	}
	return response, err
}

// fetch returns the body, and leaves it in the response too.
func fetch(request *http.Request) (*http.Response, []byte, error) {
	const longestBody = 1 << 20
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, longestBody))
	if err != nil {
		return nil, nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, nil
}

func complaint(response *http.Response, body []byte) string {
	var v verdict
	_ = json.Unmarshal(body, &v) // a certificate or a proxy's page is no verdict
	if strings.HasSuffix(v.Type, ":badNonce") {
		return "" // routine, and repeated at once
	}
	if response.StatusCode >= http.StatusBadRequest {
		return strings.TrimSpace(response.Status + " " + v.Detail)
	}
	for _, part := range append(v.Challenges, v) {
		if part.Error != nil {
			return part.Error.Detail
		}
	}
	return ""
}

// An expiryWatch logs, at most hourly, that a certificate in use should have
// been renewed by now, whoever was to do it.
type expiryWatch struct {
	log    *slog.Logger
	hourly rate.Sometimes
}

func newExpiryWatch(log *slog.Logger) *expiryWatch {
	return &expiryWatch{log: log, hourly: rate.Sometimes{Interval: time.Hour}}
}

func (w *expiryWatch) check(certificate *tls.Certificate) {
	leaf := certificate.Leaf
	// Renewal is usual with a third of the lifetime left, or 30 days.
	if time.Until(leaf.NotAfter) < min(leaf.NotAfter.Sub(leaf.NotBefore)/3, 30*24*time.Hour)/2 {
		w.hourly.Do(func() { w.log.Error("the certificate has not been renewed", "expires", leaf.NotAfter) })
	}
}
