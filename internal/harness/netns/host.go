package netns

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
)

// A Host is a network namespace that stands for one machine or router.
type Host struct{ pid int }

// Local returns the host that the tests themselves run on.
func Local(tb testing.TB) Host {
	tb.Helper()
	Require(tb)
	return Host{os.Getpid()}
}

// NewHost returns a host with loopback alone, which lasts as long as the test.
func NewHost(tb testing.TB) Host {
	tb.Helper()
	Require(tb)
	// A namespace lives as long as a process is in it, and cat ends with its input.
	holder := exec.Command("cat")
	input, err := holder.StdinPipe()
	if err == nil {
		err = isolate(holder)
	}
	if err == nil {
		err = holder.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = input.Close()
		_ = holder.Wait()
	})
	host := Host{holder.Process.Pid}
	host.Shell(tb, "ip link set lo up")
	return host
}

// Command is exec.CommandContext on the host.
func (h Host) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	enter := []string{fmt.Sprintf("--net=/proc/%d/ns/net", h.pid), "--", name}
	return exec.CommandContext(ctx, "nsenter", append(enter, args...)...)
}

// Shell runs a script on the host and returns its output. An error fails the test.
func (h Host) Shell(tb testing.TB, script string) string {
	tb.Helper()
	output, err := h.Command(context.Background(), "sh", "-ec", shellPrelude+script).CombinedOutput()
	if err != nil {
		tb.Fatalf("%s\n%v: %s", script, err, output)
	}
	return string(output)
}

var cables atomic.Int32

// Connect runs a cable between two hosts, and gives each end an address such as
// "10.1.0.2/24". It returns the interface's name, which is the same on both.
func Connect(tb testing.TB, a Host, addressA string, b Host, addressB string) string {
	tb.Helper()
	name := fmt.Sprint("cable", cables.Add(1))
	a.Shell(tb, fmt.Sprintf("ip link add %[1]s type veth peer name %[1]s netns %[2]d", name, b.pid))
	const plug = raise + "ip addr add %s dev %[2]s; raise %[2]s"
	a.Shell(tb, fmt.Sprintf(plug, addressA, name))
	b.Shell(tb, fmt.Sprintf(plug, addressB, name))
	return name
}
