package peer

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"testing"
)

func TestTheTypesOfJavaScriptDeclareAllOfAReceipt(t *testing.T) {
	declarations, err := os.ReadFile("../www/static/pathcast.d.ts")
	check(t, err)
	encoded, err := json.Marshal(Receipt{})
	check(t, err)
	names := func(pattern string, text []byte) []string {
		return convert(regexp.MustCompile(pattern).FindAllSubmatch(text, -1), func(match [][]byte) string { return string(match[1]) })
	}
	declared := regexp.MustCompile(`(?s)interface Receipt \{.*?\n\}`).Find(declarations)
	equal(t, names(`(?m)^  (\w+)\??:`, declared), fmt.Sprint(append(names(`"(\w+)":`, encoded), "trace")))
}
