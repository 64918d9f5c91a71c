//go:build !js

package querylist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

func decodeJSON(data []byte) (decoded any, err error) {
	err = json.Unmarshal(data, &decoded)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: this is not valid JSON: %w", 1+bytes.Count(data[:bad.Offset], []byte("\n")), err)
	}
	return decoded, err
}
