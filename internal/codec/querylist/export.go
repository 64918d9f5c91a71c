package querylist

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// exportVersion is the newest form of the page's export that can be read.
const exportVersion = 1

// readExport reads {"pathcast": 1, "subscriptions": [{"name", "xpath", "namespaces"}]}.
func readExport(text io.Reader) (List, error) {
	data, err := io.ReadAll(text)
	if err != nil {
		return List{}, err
	}
	if !utf8.Valid(data) { // a JSON decoder would quietly replace the bytes
		return List{}, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	decoded, err := decodeJSON(data)
	if err != nil {
		return List{}, err
	}
	export, _ := decoded.(map[string]any)
	if version, _ := export["pathcast"].(float64); version > exportVersion {
		return List{}, errors.New("it was exported by a newer version of Pathcast")
	}
	subscriptions, ok := export["subscriptions"].([]any)
	if !ok {
		return List{}, errors.New("it is JSON, but not an export of subscriptions")
	}
	list := List{Export: true, Length: len(subscriptions)}
	for i, subscription := range subscriptions {
		entry, err := readEntry(subscription)
		if err != nil {
			return List{}, fmt.Errorf("entry %d: %w", i+1, err)
		}
		entry.Number = i + 1
		list.Entries = append(list.Entries, entry)
	}
	return list, nil
}

func readEntry(subscription any) (entry Entry, err error) {
	members, _ := subscription.(map[string]any)
	var ok bool
	if entry.XPath, ok = members["xpath"].(string); !ok {
		return Entry{}, errors.New(`it needs a string named "xpath"`)
	}
	if entry.Label, ok = members["name"].(string); !ok && members["name"] != nil {
		return Entry{}, errors.New(`its "name" must be a string`)
	}
	bindings, ok := members["namespaces"].(map[string]any)
	if !ok && members["namespaces"] != nil {
		return Entry{}, errors.New(`its "namespaces" must be an object of prefixes and their URIs`)
	}
	entry.Namespaces = map[string]string{}
	for prefix, uri := range bindings {
		if entry.Namespaces[prefix], ok = uri.(string); !ok {
			return Entry{}, fmt.Errorf("the URI of its prefix %q must be a string", prefix)
		}
	}
	return entry, nil
}
