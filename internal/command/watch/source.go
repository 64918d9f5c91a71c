package watch

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// A Source is a URL or a folder. Its String is for the user of this machine.
type Source interface {
	fmt.Stringer
	// key identifies it from one run to the next.
	key() string
	// label is all that other peers may learn of where it is.
	label() string
	poll(context.Context, *poll) error
}

// Sources reads URLs and paths, and leaves out repeats. Whether they exist is
// for the polls to find out.
func Sources(places []string) ([]Source, error) {
	var sources []Source
	known := map[string]bool{}
	for _, place := range places {
		source, err := parseSource(place)
		if err != nil {
			return nil, err
		}
		if !known[source.key()] {
			known[source.key()] = true
			sources = append(sources, source)
		}
	}
	return sources, nil
}

func parseSource(place string) (Source, error) {
	if strings.Contains(place, "://") {
		address, err := parseURL(place)
		return &urlSource{address: address}, err
	}
	if place == "-" || place == "" {
		return nil, fmt.Errorf("%q cannot be watched: give a URL or a folder", place)
	}
	absolute, err := filepath.Abs(place)
	return &folderSource{given: place, path: absolute, foreign: map[string]bool{}}, err
}

// Feed reads an address that somebody other than this machine's user has given.
// It is never a folder, and unless that is allowed it never reaches a private address.
func Feed(text string, allowPrivate bool) (Source, error) {
	address, err := parseURL(text)
	return &urlSource{address, !allowPrivate}, err
}

func parseURL(text string) (*url.URL, error) {
	// Feed readers write feed://host/path for HTTP, and feed:https://host/path.
	if rest, ok := strings.CutPrefix(text, "feed://"); ok {
		text = "http://" + rest
	}
	address, err := url.Parse(strings.TrimPrefix(text, "feed:"))
	if at := strings.LastIndex(text, "@"); err != nil && at >= 0 {
		// The parser's error would show the password.
		return nil, fmt.Errorf("the address of %s is malformed; in a password, write # as %%23, / as %%2F, ? as %%3F and %% as %%25", text[at+1:])
	} else if err != nil {
		return nil, err
	}
	if address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, fmt.Errorf("%s is not an http:// or https:// address", address.Redacted())
	}
	address.Fragment = ""
	return address, nil
}

// ReadOPML returns the feeds' URLs in an OPML list, and an error for each that
// cannot be used. A list never names a folder, since it may be someone else's.
func ReadOPML(data []byte) (urls []string, unusable []error, err error) {
	doc, err := xmldoc.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	query, err := xpath.Compile("/opml//outline/@*[lower-case(name()) = 'xmlurl'][normalize-space()]", nil)
	if err != nil {
		return nil, nil, err
	}
	attributes, err := query.Select(doc)
	if err != nil {
		return nil, nil, err
	}
	if len(attributes) == 0 {
		return nil, nil, errors.New("it lists no feed: there is no /opml//outline with an xmlUrl")
	}
	for _, attribute := range attributes {
		text := strings.TrimSpace(doc.Value(attribute))
		if address, err := parseURL(text); err != nil {
			unusable = append(unusable, err)
		} else {
			urls = append(urls, address.String())
		}
	}
	return urls, unusable, nil
}
