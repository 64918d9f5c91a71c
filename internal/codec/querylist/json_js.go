package querylist

import (
	"fmt"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
)

// decodeJSON uses the browser's decoder, which spares every visitor the download of encoding/json.
func decodeJSON(data []byte) (any, error) {
	var decoded js.Value
	if err := jsutil.Try(func() { decoded = js.Global().Get("JSON").Call("parse", string(data)) }); err != nil {
		return nil, fmt.Errorf("this is not valid JSON: %w", err)
	}
	const exportDepth = 5 // the export, its list, an entry, its bindings, a URI
	return fromJS(decoded, exportDepth), nil
}

// fromJS gives what encoding/json would, down to a depth.
func fromJS(value js.Value, depth int) any {
	switch kind := value.Type(); {
	case depth == 0 || kind == js.TypeNull:
		return nil
	case kind == js.TypeString:
		return value.String()
	case kind == js.TypeNumber:
		return value.Float()
	case kind == js.TypeBoolean:
		return value.Bool()
	case value.InstanceOf(js.Global().Get("Array")):
		items := make([]any, value.Length())
		for i := range items {
			items[i] = fromJS(value.Index(i), depth-1)
			if i%1000 == 999 {
				jsutil.Yield()
			}
		}
		return items
	}
	members, names := map[string]any{}, js.Global().Get("Object").Call("keys", value)
	for i := range names.Length() {
		name := names.Index(i).String()
		members[name] = fromJS(value.Get(name), depth-1)
	}
	return members
}
