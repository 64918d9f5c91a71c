// Package e2e tests the pathcast binary and the page as users meet them: in
// real browsers, over real WebRTC.
//
// Tests run in parallel, except those that would starve the others with many
// tabs, or that need a fixed port or change the namespace's addresses.
package e2e

import (
	"flag"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
)

var long = flag.Bool("long", false, "run the long forms of the tests")

func TestMain(m *testing.M) { browsertest.Main(m) }
