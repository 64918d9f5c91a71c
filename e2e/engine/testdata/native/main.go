// Command probe prints the native answers to a JSON file of questions.
package main

import (
	"encoding/json"
	"log"
	"os"

	"example.com/pathcast/e2e/engine/internal/probe"
)

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var questions []struct {
		Document []byte
		Query    string
	}
	if err := json.NewDecoder(file).Decode(&questions); err != nil {
		log.Fatal(err)
	}
	answers := make([]string, len(questions))
	for i, q := range questions {
		answers[i] = probe.Answer(q.Document, q.Query)
	}
	if err := json.NewEncoder(os.Stdout).Encode(answers); err != nil {
		log.Fatal(err)
	}
}
