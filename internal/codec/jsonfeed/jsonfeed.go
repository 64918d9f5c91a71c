// Package jsonfeed turns JSON Feed, versions 1 and 1.1, into Atom.
package jsonfeed

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
)

type feed struct {
	credit
	Version, Title, Language string
	Home                     string `json:"home_page_url"`
	Items                    []item
}

type credit struct {
	Author  *person // version 1
	Authors []person
}

type person struct {
	Name string `xml:"name"`
	URL  string `xml:"uri,omitempty"`
}

type item struct {
	credit
	ID                                   scalar
	URL, Title, Summary, Image, Language string
	External                             string `json:"external_url"`
	HTML                                 string `json:"content_html"`
	Text                                 string `json:"content_text"`
	Published                            string `json:"date_published"`
	Modified                             string `json:"date_modified"`
	Tags                                 []scalar
	Attachments                          []struct {
		URL, Title string
		Type       string `json:"mime_type"`
		Size       scalar `json:"size_in_bytes"`
	}
}

// A scalar is a string or a number: feeds give either, whatever the format says.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*s = scalar(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

type atomFeed struct {
	XMLName  xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
	Language string   `xml:"xml:lang,attr,omitempty"`
	Title    string   `xml:"title"`
	Links    []link   `xml:"link"`
	Authors  []person `xml:"author"`
	Entries  []entry  `xml:"entry"`
}

type entry struct {
	Language   string     `xml:"xml:lang,attr,omitempty"`
	ID         scalar     `xml:"id,omitempty"`
	Title      string     `xml:"title,omitempty"`
	Links      []link     `xml:"link"`
	Published  string     `xml:"published,omitempty"`
	Updated    string     `xml:"updated,omitempty"`
	Authors    []person   `xml:"author"`
	Categories []category `xml:"category"`
	Summary    string     `xml:"summary,omitempty"`
	Content    *content   `xml:"content"`
}

type link struct {
	Relation string `xml:"rel,attr,omitempty"`
	Address  string `xml:"href,attr"`
	Type     string `xml:"type,attr,omitempty"`
	Title    string `xml:"title,attr,omitempty"`
	Length   scalar `xml:"length,attr,omitempty"`
}

type category struct {
	Term scalar `xml:"term,attr"`
}

type content struct {
	Type string `xml:"type,attr"`
	Text string `xml:",chardata"`
}

func trimStart(data []byte) []byte { return bytes.TrimLeft(data, "\uFEFF \t\r\n") }

// MayBe reports whether data begins as a JSON Feed does.
func MayBe(data []byte) bool { return bytes.HasPrefix(trimStart(data), []byte("{")) }

// ToAtom returns a document in UTF-8.
func ToAtom(data []byte) ([]byte, error) {
	var f feed
	err := json.Unmarshal(trimStart(data), &f)
	// A field of the wrong type is left empty, and is no reason to lose the rest.
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!ok || mistyped.Field == "Items") {
		return nil, fmt.Errorf("this is neither XML nor a JSON Feed: %w", err)
	}
	if !strings.Contains(f.Version, "jsonfeed.org/version/") || f.Items == nil {
		return nil, errors.New(`this is JSON, but without the "version" and "items" of a JSON Feed`)
	}
	atom := atomFeed{Language: f.Language, Title: f.Title, Links: links(link{Address: f.Home}), Authors: f.people()}
	for _, item := range f.Items {
		atom.Entries = append(atom.Entries, item.entry())
	}
	return xml.Marshal(atom)
}

func (c credit) people() []person {
	if len(c.Authors) == 0 && c.Author != nil {
		return []person{*c.Author}
	}
	return c.Authors
}

func links(all ...link) (given []link) {
	for _, l := range all {
		if l.Address != "" {
			given = append(given, l)
		}
	}
	return given
}

func (i item) entry() entry {
	e := entry{
		Language: i.Language, ID: i.ID, Title: i.Title, Summary: i.Summary, Authors: i.people(),
		Published: i.Published, Updated: cmp.Or(i.Modified, i.Published),
		Links: links(link{Address: cmp.Or(i.URL, i.External)}, link{Relation: "related", Address: i.External}, link{Relation: "preview", Address: i.Image}),
	}
	for _, a := range i.Attachments {
		e.Links = append(e.Links, links(link{"enclosure", a.URL, a.Type, a.Title, a.Size})...)
	}
	for _, tag := range i.Tags {
		e.Categories = append(e.Categories, category{tag})
	}
	if i.HTML != "" {
		e.Content = &content{"html", i.HTML}
	} else if i.Text != "" {
		e.Content = &content{"text", i.Text}
	}
	return e
}
