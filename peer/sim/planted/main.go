// Command planted shows that the simulator's checker can fail. It builds the
// simulator with each patch of the folder faults in turn, and looks for a seed
// on which the checker objects. The checkout is left as it is.
//
// Start it in the repository's root, with parts of the patches' names or none for all.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var seeds = flag.Int("seeds", 300, "how many seeds of each kind of network a fault may survive")

// A search is one of the simulator's tests, with so many seeds, or with none a folder of scripts.
type search struct {
	test  string
	seeds int
}

// searches are tried in order, the cheap ones first.
func searches() []search {
	return []search{
		{"TestMixedFaults", 10}, {"TestRules", 0}, {"TestPromise", 0}, {"TestGroups", 0}, {"TestDirectoryHidesNothing", 10},
		{"TestMixedFaults", *seeds}, {"TestMostlyAway", *seeds}, {"TestChordFaults", *seeds}, {"TestDirectoryHidesNothing", *seeds},
	}
}

// objection finds the test that failed, and the first of the checker's findings.
var objection = regexp.MustCompile(`--- FAIL: (\S+/\S+).*\n(?:.*, with -seed .*\n)?.*?VIOLATION: (.*)`)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := tryAll(ctx, flag.Args())
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "planted:", err)
		os.Exit(1)
	}
}

func tryAll(ctx context.Context, names []string) error {
	faults, err := readFaults(filepath.Join("peer", "sim", "planted", "faults"))
	if err != nil {
		return err
	}
	faults = slices.DeleteFunc(faults, func(f fault) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(part string) bool { return strings.Contains(f.name, part) })
	})
	if len(faults) == 0 {
		return fmt.Errorf("no fault is named like %q", names)
	}
	scratch, err := os.MkdirTemp("", "pathcast-planted")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	sound := simulator(filepath.Join(scratch, "sound.test"))
	if err := sound.compile(ctx); err != nil {
		return err
	}

	var uncaught []string
	for _, f := range faults {
		fmt.Printf("%s: %s\n", f.name, f.breaks)
		outcome, err := try(ctx, f, sound, scratch)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			outcome, uncaught = "NOT CAUGHT: "+err.Error(), append(uncaught, f.name)
		}
		fmt.Printf("\t%s\n", outcome)
	}
	if len(uncaught) > 0 {
		return fmt.Errorf("%d of %d faults were not caught: %s", len(uncaught), len(faults), strings.Join(uncaught, ", "))
	}
	fmt.Printf("The checker caught all %d.\n", len(faults))
	return nil
}

// try says where the checker caught a fault. The sound simulator must pass there.
func try(ctx context.Context, f fault, sound simulator, scratch string) (string, error) {
	patched, err := f.apply(ctx, ".", scratch)
	if err != nil {
		return "", err
	}
	overlay, err := json.Marshal(map[string]any{"Replace": patched})
	if err != nil {
		return "", err
	}
	overlayPath, broken := filepath.Join(scratch, "overlay.json"), simulator(filepath.Join(scratch, "broken.test"))
	if err := os.WriteFile(overlayPath, overlay, 0o600); err != nil {
		return "", err
	}
	if err := broken.compile(ctx, "-overlay", overlayPath); err != nil {
		return "", err
	}
	for _, s := range searches() {
		output, err := broken.test(ctx, s)
		if found := objection.FindStringSubmatch(output); found != nil {
			if _, err := sound.test(ctx, search{found[1], s.seeds}); err != nil {
				return "", fmt.Errorf("%s fails without it too", found[1])
			}
			return fmt.Sprintf("caught in %s: %.160s", found[1], found[2]), nil
		}
		if err != nil && s.seeds > 0 { // a wrong answer to a script's question does not count
			return "", fmt.Errorf("%s failed, but not by the checker:\n%.2000s", s.test, output)
		}
	}
	return "", errors.New("it survived")
}

// A simulator is the path of a binary of its tests.
type simulator string

func (s simulator) compile(ctx context.Context, flags ...string) error {
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-o", string(s)}, flags, []string{"./peer/sim"})
	if output, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("it does not compile: %w\n%s", err, output)
	}
	return nil
}

// test stops at the first seed that fails.
func (s simulator) test(ctx context.Context, what search) (string, error) {
	pattern := "^" + strings.ReplaceAll(what.test, "/", "$/^") + "$"
	cmd := exec.CommandContext(ctx, string(s), "-test.run", pattern, "-test.timeout", "20m",
		fmt.Sprint("-test.failfast=", what.seeds > 0), fmt.Sprint("-seeds=", what.seeds))
	cmd.Dir = filepath.Join("peer", "sim")
	output, err := cmd.CombinedOutput()
	return string(output), err
}
