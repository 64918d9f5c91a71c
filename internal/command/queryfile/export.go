package queryfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"unicode/utf8"

	"example.com/pathcast/nfa/xpath"
)

// exportVersion is the newest form of the page's export that can be read.
const exportVersion = 1

// readExport reads the subscriptions that the page exports. An entry's own bindings overrule --ns.
func (l *loader) readExport(name string, input io.Reader) error {
	data, err := io.ReadAll(input)
	if err != nil {
		return err
	}
	if !utf8.Valid(data) { // encoding/json would quietly replace the bytes
		return fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	var export struct {
		Pathcast      json.Number `json:"pathcast"`
		Subscriptions []struct {
			XPath      string            `json:"xpath"`
			Namespaces map[string]string `json:"namespaces"`
		} `json:"subscriptions"`
	}
	err = json.Unmarshal(data, &export)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: line %d: this is not valid JSON: %w", name, 1+bytes.Count(data[:bad.Offset], []byte("\n")), err)
	}
	if version, _ := export.Pathcast.Float64(); version > exportVersion { // 0 if there is none
		return fmt.Errorf("%s was exported by a newer version of Pathcast", name)
	}
	if err != nil || export.Subscriptions == nil {
		return fmt.Errorf("%s is JSON, but not an export of subscriptions", name)
	}
	for _, entry := range export.Subscriptions {
		if len(l.mistakes) >= mostReported {
			break
		}
		namespaces := maps.Clone(l.namespaces)
		maps.Copy(namespaces, entry.Namespaces)
		l.number++
		l.add(entry.XPath, namespaces, Query{Number: l.number})
	}
	return nil
}

// SharedNamespaces returns one set of bindings under which every query keeps its meaning.
func SharedNamespaces(queries []Query) (map[string]string, error) {
	shared := map[string]string{}
	for _, q := range queries {
		maps.Copy(shared, q.Namespaces())
	}
	if len(shared) == 0 {
		return shared, nil
	}
	for _, q := range queries {
		if again, err := xpath.Compile(q.String(), shared); err != nil || !maps.Equal(again.Namespaces(), q.Namespaces()) {
			return nil, fmt.Errorf("query %d uses a prefix that another query binds differently; rename it in one of them", q.Number)
		}
	}
	return shared, nil
}
