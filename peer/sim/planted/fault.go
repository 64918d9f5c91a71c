package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A fault is a patch whose first line says what it breaks.
type fault struct{ name, breaks, patch string }

var patchedFile = regexp.MustCompile(`(?m)^--- a/(\S+)`)

func readFaults(folder string) ([]fault, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var faults []fault
	for _, entry := range entries {
		patch, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		breaks, _, _ := strings.Cut(string(patch), "\n")
		faults = append(faults, fault{strings.TrimSuffix(entry.Name(), ".patch"), breaks, string(patch)})
	}
	return faults, nil
}

// apply patches copies of the files in a scratch folder, and returns each by its path in the repository.
func (f fault) apply(ctx context.Context, root, scratch string) (patched map[string]string, err error) {
	patched = map[string]string{}
	for _, header := range patchedFile.FindAllStringSubmatch(f.patch, -1) {
		path, copied := header[1], filepath.Join(scratch, header[1])
		source, err := os.ReadFile(filepath.Join(root, path))
		if err == nil {
			err = os.MkdirAll(filepath.Dir(copied), 0o700)
		}
		if err == nil {
			err = os.WriteFile(copied, source, 0o600)
		}
		if err != nil {
			return nil, fmt.Errorf("it does not apply: %w", err)
		}
		patched[path] = copied
	}
	git := exec.CommandContext(ctx, "git", "apply")
	git.Dir, git.Stdin = scratch, strings.NewReader(f.patch)
	git.Env = append(os.Environ(), "GIT_DIR="+scratch) // no repository, even if one lies above
	if output, err := git.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("it does not apply: %w\n%s", err, output)
	}
	return patched, nil
}
