package web

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Validators describe the copy last fetched from URL, which is where redirects led.
// Their JSON is a stored format.
type Validators struct {
	URL          string `json:"url"`
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"lastModified,omitempty"`
}

// apply makes a request conditional, if it is for the same resource.
func (v Validators) apply(request *http.Request) {
	for name, value := range map[string]string{"If-None-Match": v.ETag, "If-Modified-Since": v.LastModified} {
		request.Header.Del(name)
		if value != "" && request.URL.Redacted() == v.URL {
			request.Header.Set(name, value)
		}
	}
}

// Refresh takes what an answer says, and keeps what it leaves out.
func (v Validators) Refresh(a *Answer) Validators {
	v.URL = a.URL.Redacted()
	if etag := a.Header.Get("ETag"); etag != "" {
		v.ETag = etag
	}
	if modified := a.Header.Get("Last-Modified"); modified != "" {
		v.LastModified = modified
	}
	// A date cannot tell this copy from one written later in the same second.
	if v.ETag == "" && v.LastModified == a.Header.Get("Date") {
		v.LastModified = ""
	}
	return v
}

// Passing reports whether the same request may fare better later than it has with a status.
func Passing(status int) bool {
	return status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooEarly || status == http.StatusTooManyRequests
}

// RetryAfter reads a number of seconds, or a date by the server's own clock.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	date, err := http.ParseTime(value)
	if err != nil {
		return seconds(value)
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(date.Sub(now), 0)
}

// MaxAge returns for how much longer the server says that its answer holds.
func (a *Answer) MaxAge() (age time.Duration) {
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(a.Header.Values("Cache-Control"), ",")), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-cache", "no-store":
			return 0
		case "max-age":
			age = seconds(strings.Trim(value, `"`))
		}
	}
	return max(age-seconds(a.Header.Get("Age")), 0)
}

func seconds(text string) time.Duration {
	count, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0
	}
	return time.Duration(count) * time.Second
}
