package postlink

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
)

// Each way in which the runtime comes back into the middle of a function is taken in the middle of a maze.
const mazeRunner = `package main

import "runtime"

//go:noinline
func deep(n int) int {
	var room [64]int
	if room[n%64] = n; n > 0 {
		return deep(n-1) + room[n%7]
	}
	return 1
}

//go:noinline
func stumble(n int) (result int) {
	defer func() { result += n; recover() }()
	for i := 0; i < n%3; i++ {
		defer func() { result *= 3 }()
	}
	var nothing *int
	return *nothing
}

//go:noinline
func stumbleOnce(n int) (result int) {
	defer func() { result = n + 1; recover() }()
	return []int{1, 2}[n%4]
}

func main() {
	sums := make([]chan int, len(mazes))
	for i, maze := range mazes {
		sums[i] = make(chan int)
		go func() { sums[i] <- maze(i) }()
	}
	runtime.GC()
	for _, sum := range sums {
		println(<-sum)
	}
	fall()
}

//go:noinline
func fall() { panic("the end") }
`

// mazes returns a program whose functions jump at random, also into the middle of loops.
func mazes(random *rand.Rand) string {
	var program strings.Builder
	program.WriteString(mazeRunner + "\nvar mazes = []func(int) int{\n")
	for range 150 {
		program.WriteString("func(x int) int {\nsum, fuel := 0, 500\n")
		labels := 2 + random.IntN(12)
		for label, target := range random.Perm(labels) {
			work := []string{"x++", "x ^= sum", "sum += x", "runtime.Gosched()", "x += deep(x % 40)", "x += stumble(x)", "x += stumbleOnce(x)"}
			fmt.Fprintf(&program, "l%d:\n%s\nx = (x*31 + %d) %% 1009\nsum = (sum*7 + x) %% 100003\n", label, work[random.IntN(3+4*random.IntN(2))], label)
			fmt.Fprintf(&program, "if fuel--; fuel > 0 && x%%%d != 0 { goto l%d }\n", 2+random.IntN(4), target)
			if random.IntN(3) == 0 {
				fmt.Fprintf(&program, "if fuel > 0 { goto l%d }\n", random.IntN(labels))
			}
		}
		program.WriteString("return sum\n},\n")
	}
	return program.String() + "}\n"
}

func TestImprovedProgramDoesTheSame(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		shareddata.Unavailable(t, "node is not installed")
	}
	dir := t.TempDir()
	must := func(output []byte, err error) []byte {
		t.Helper()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return output
	}
	source, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "main.wasm")
	must(nil, os.WriteFile(source, []byte(mazes(rand.New(rand.NewPCG(1, 1)))), 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-race=false", "-o", program, source)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	must(build.CombinedOutput())
	root := string(bytes.TrimSpace(must(exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output())))
	run := func() (sums, trace string) {
		cmd := exec.CommandContext(t.Context(), "node", filepath.Join(root, "lib", "wasm", "wasm_exec_node.js"), program)
		cmd.Env = []string{}
		output, _ := cmd.CombinedOutput() // it ends in a panic
		sums, trace, _ = strings.Cut(string(output), "panic: the end")
		return sums, trace
	}

	want, _ := run()
	linked := must(os.ReadFile(program))
	improved := Improve(linked)
	must(nil, os.WriteFile(program, improved, 0o600))
	if got, trace := run(); got != want || strings.Count(got, "\n") != 150 || !strings.Contains(trace, "main.fall(") {
		t.Errorf("it prints %.500q and then %.500q, want %.500q", got, trace, want)
	}
	if read, unread := countForms(linked); read < 1000 || unread > 0 {
		t.Errorf("%d functions with jumps are understood, and %d are not: has Go's form of them changed?", read, unread)
	}
}

func countForms(wasm []byte) (read, unread int) {
	editSection(wasm, codeSection, func(section []byte) []byte {
		rest := bytes.NewBuffer(section)
		for range readNumber(rest) {
			if body := rest.Next(readNumber(rest)); readFunction(body) != nil {
				read++
			} else if bytes.Contains(body, []byte{opLoop, noResult, opBlock, noResult, opBlock}) {
				unread++
			}
		}
		return section
	})
	return read, unread
}
