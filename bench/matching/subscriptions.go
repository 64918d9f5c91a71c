package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"example.com/pathcast/bench/internal/cputime"
	"example.com/pathcast/nfa"
)

// Subscription i asks about the number i, and a document holds numbers below 5, so the same
// few subscriptions match however many there are.
var subscriptionForms = []string{
	"/offers/item[@sku = 'S%d']",
	"/offers/item[price = %d]/title",
	"//item[price > %d]",
	"//item[price >= %d and price < %[1]d.9]",
	"//item[@sku = 'S%d'][contains(title, 'pump')]",
}

func subscriptions() {
	random := rand.New(rand.NewPCG(1, 1))
	documents := make([][]byte, 2000)
	for i := range documents {
		document := []byte("<offers>")
		for range 5 {
			n := random.IntN(5)
			document = fmt.Appendf(document, `<item sku="S%d"><title>pump %d</title><price>%[1]d</price></item>`, n, random.Int())
		}
		documents[i] = append(document, "</offers>"...)
	}

	fmt.Printf("subscriptions on one path, documents of %d bytes (target: at most 2×)\n", len(documents[0]))
	for _, form := range subscriptionForms {
		few, matchedFew := timeSubscriptions(form, 100, documents)
		many, matchedMany := timeSubscriptions(form, 100_000, documents)
		if matchedFew != matchedMany || matchedFew == 0 {
			log.Fatalf("%s: %d and %d matches", form, matchedFew, matchedMany)
		}
		fmt.Printf("  %-46s 100: %5.2f µs  100,000: %5.2f µs  %.2f×\n",
			fmt.Sprintf(form, 7), microseconds(few), microseconds(many), ratio(many, few))
	}
}

func timeSubscriptions(form string, count int, documents [][]byte) (each time.Duration, matched int) {
	m := nfa.NewMatcher()
	for i := range count {
		add(m, fmt.Sprintf(form, i))
	}
	total := cputime.Mean(func() {
		matched = 0
		for _, document := range documents {
			matched += match(m, document)
		}
	})
	return total / time.Duration(len(documents)), matched
}
