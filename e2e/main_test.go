// Package e2e tests the pathcast binary and the page as users meet them: in
// real browsers, over real WebRTC.
package e2e

import (
	"flag"
	"testing"

	"example.com/pathcast/internal/browsertest"
)

var long = flag.Bool("long", false, "run the long forms of the tests")

func TestMain(m *testing.M) { browsertest.Main(m) }
