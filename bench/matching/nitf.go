package main

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"example.com/pathcast/bench/internal/cputime"
	"example.com/pathcast/nfa"
)

//go:embed lxml_loop.py
var lxmlLoop string

func nitf() {
	folder := filepath.Join(*shared, "nitf-bench")
	files := must(filepath.Glob(filepath.Join(folder, "docs", "*.xml")))
	if len(files) == 0 {
		log.Fatalf("there are no documents in %s", folder)
	}
	var documents [][]byte
	for _, name := range files {
		documents = append(documents, must(os.ReadFile(name)))
	}
	for _, set := range []struct {
		name   string
		target int
	}{{"paths", 430}, {"predicates", 140}} {
		packed := must(os.ReadFile(filepath.Join(folder, set.name+".txt.gz")))
		queries := strings.Fields(string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))))))
		lxml, counts := timeLXML(queries, files[:min(*lxmlDocuments, len(files))])
		fmt.Printf("nitf-bench, %d %s (targets: %d× lxml, 40 MB)\n", len(queries), set.name, set.target)
		fmt.Printf("  %-46s %8.1f ms a document\n", "lxml, each query in turn", milliseconds(lxml))
		measureSet(queries, documents, lxml, counts)
	}
}

func measureSet(queries []string, documents [][]byte, lxml time.Duration, counts []int) {
	m, before := nfa.NewMatcher(), liveHeap()
	building := cputime.Once(func() {
		for _, query := range queries {
			add(m, strings.Clone(query)) // so that the text counts towards the heap
		}
	})
	built := liveHeap()

	pass := func(between func()) func() {
		return func() {
			for i, document := range documents {
				between()
				if count := match(m, document); i < len(counts) && count != counts[i] {
					log.Fatalf("document %d matches %d queries, and %d by lxml", i+1, count, counts[i])
				}
			}
		}
	}
	report := func(what string, total time.Duration) {
		each := total / time.Duration(len(documents))
		fmt.Printf("  %-46s %8.3f ms a document %7.0f× lxml\n", what, milliseconds(each), ratio(lxml, each))
	}
	report("documents never seen, from an empty cache", cputime.Once(pass(func() {})))
	used := liveHeap()
	report("the same documents again", cputime.Mean(pass(func() {})))

	turn := 0
	replace := func() {
		turn = (turn + 7919) % len(queries)
		m.Remove(nfa.ID(turn))
		add(m, queries[turn])
	}
	report("again, with a query removed and added between", cputime.Mean(pass(replace)))
	fmt.Printf("  %-46s %8.1f µs\n", "compiling and adding a query", microseconds(building)/float64(len(queries)))
	fmt.Printf("  %-46s %8.1f µs\n", "removing one, and compiling and adding it", microseconds(cputime.Mean(replace)))
	fmt.Printf("  %-46s %8.1f MB, and %.1f MB with the cache\n", "heap", (built-before)/1e6, (used-before)/1e6)
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// timeLXML returns lxml's time for a document, and how many queries each one matches.
func timeLXML(queries, files []string) (each time.Duration, counts []int) {
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(python, "-c", "import lxml").Run() != nil {
			continue
		}
		cmd := exec.Command(python, append([]string{"-c", lxmlLoop}, files...)...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(queries, "\n")), os.Stderr
		fields := strings.Fields(string(must(cmd.Output())))
		for _, field := range fields[1:] {
			counts = append(counts, must(strconv.Atoi(field)))
		}
		return must(time.ParseDuration(fields[0]+"s")) / time.Duration(len(files)), counts
	}
	log.Fatal("this benchmark needs Python with lxml (Debian: python3-lxml)")
	return 0, nil
}
