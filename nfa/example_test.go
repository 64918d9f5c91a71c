package nfa_test

import (
	"fmt"
	"log"

	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

func ExampleMatcher() {
	matcher, queries := nfa.NewMatcher(), map[nfa.ID]*xpath.Query{}
	for _, text := range []string{"//item[price < 10]", "//item[price > 100]", "//title[contains(., 'boots')]"} {
		query, err := xpath.Compile(text, nil)
		if err != nil {
			log.Fatal(err)
		}
		queries[matcher.Add(query)] = query
	}

	document, err := xmldoc.Parse([]byte("<item><title>Rubber boots</title><price>8.50</price></item>"))
	if err != nil {
		log.Fatal(err)
	}
	for _, id := range matcher.Match(document).Matched {
		fmt.Println(queries[id])
	}
	// Output:
	// //item[price < 10]
	// //title[contains(., 'boots')]
}
