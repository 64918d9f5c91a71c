package gateway

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/internal/codec/querylist"
	"example.com/pathcast/peer"
)

const howToEncode = "as in curl -NG --data-urlencode 'xpath=/alert'"

// parameters refuses one that the route does not know, since a misspelt key or keep would go unnoticed.
func parameters(r *http.Request, known ...string) (url.Values, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("%w; percent-encode the query, %s", err, howToEncode)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) && (name != "token" || callerOf(r.Context()).token == "") {
			return nil, fmt.Errorf("%s has no parameter %q; it has %s", r.URL.Path, name, strings.Join(known, ", "))
		}
	}
	return values, nil
}

// queriesOf reads xpath, ns, var and since.
func queriesOf(values url.Values, least int) (queries []peer.Query, since time.Time, err error) {
	if count := len(values["xpath"]); count < least || count > maxStreamQueries {
		return nil, since, fmt.Errorf("give %d to %d xpath parameters, %s", least, maxStreamQueries, howToEncode)
	}
	if since, err = period.Ago(values.Get("since")); err != nil {
		return nil, since, fmt.Errorf("the parameter since: %w", err)
	}
	namespaces, err := querylist.ParseBindings("the ns parameter", values["ns"])
	if err != nil {
		return nil, since, err
	}
	variables, err := querylist.ParseVariables("the var parameter", values["var"])
	for _, xpath := range values["xpath"] {
		queries = append(queries, peer.Query{XPath: xpath, Namespaces: namespaces, Variables: variables})
	}
	return queries, since, err
}
