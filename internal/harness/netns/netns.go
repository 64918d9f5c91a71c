// Package netns runs a package's tests in a network namespace of their own, so
// that browsers and WebRTC find an ordinary interface and no packet leaves it.
//
//	func TestMain(m *testing.M) { netns.Main(m) }
//
//	func TestSomething(t *testing.T) {
//		netns.Require(t)
//		...
//	}
package netns

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
)

// Address is the namespace's address other than loopback.
const Address = "10.99.0.1"

// insideVariable is set for the tests, and so for all that they start.
const insideVariable = "PATHCAST_TEST_NAMESPACE"

// shellPrelude finds ip and nft also for users whose PATH leaves them out.
const shellPrelude = "PATH=$PATH:/usr/sbin:/sbin\n"

// raise is a shell function that brings an interface up without IPv6, if the
// kernel has any. A link-local address would appear a second or two later, and
// Chromium aborts its requests when the addresses change.
const raise = `raise() { ip link set "$1" addrgenmode none 2>/dev/null || :; ip link set "$1" up; }
`

// Browsers gather no candidates without a default route. This one leads nowhere.
const setup = shellPrelude + raise + `
ip link set lo up
ip link add v0 type veth peer name v1
ip addr add ` + Address + `/24 dev v0
raise v0
raise v1
ip route add default dev v0
`

var errUnavailable = errors.New("TestMain does not call netns.Main")

// Main runs the tests in a fresh namespace, and exits. Where it cannot make
// one, it runs them as they are, and Require stops those that need one.
func Main(m interface{ Run() int }) {
	if Inside() {
		os.Exit(m.Run())
	}
	if errUnavailable = probe(); errUnavailable != nil {
		os.Exit(m.Run())
	}
	tests := exec.Command("sh", append([]string{"-ec", setup + `exec "$0" "$@"`}, os.Args...)...)
	tests.Env = append(os.Environ(), insideVariable+"=1")
	tests.Stdin, tests.Stdout, tests.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := isolate(tests)
	if err == nil {
		err = tests.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tests in a network namespace:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func probe() error {
	trial := exec.Command("sh", "-ec", setup)
	if err := isolate(trial); err != nil {
		return err
	}
	if output, err := trial.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// Inside reports whether this process runs in a namespace that Main made.
func Inside() bool { return os.Getenv(insideVariable) != "" }

// Require skips the test, or fails it under CI=true, unless it is Inside.
func Require(tb testing.TB) {
	tb.Helper()
	if !Inside() {
		shareddata.Unavailable(tb, "no network namespace (it needs Linux, iproute2, and root or user namespaces): "+errUnavailable.Error())
	}
}
