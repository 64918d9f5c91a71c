package querylist

import (
	"fmt"
	"strings"
)

// ParseBindings reads bindings of the form PREFIX=URI, or as a document writes them:
// xmlns:PREFIX="URI". Errors call the bindings by the name of their source.
func ParseBindings(source string, bindings []string) (map[string]string, error) {
	namespaces := map[string]string{}
	for _, binding := range bindings {
		prefix, uri, _ := strings.Cut(binding, "=")
		prefix, uri = strings.TrimPrefix(strings.TrimSpace(prefix), "xmlns:"), unquote(strings.TrimSpace(uri))
		if prefix == "" || uri == "" || strings.ContainsAny(prefix, ":/ '\"") || strings.ContainsAny(uri, `"<>“”‘’`) || uri[0] == '\'' {
			return nil, fmt.Errorf("%s %q: write PREFIX=URI, as in cap=urn:oasis:names:tc:emergency:cap:1.2", source, binding)
		}
		if earlier, ok := namespaces[prefix]; ok && earlier != uri {
			return nil, fmt.Errorf("%s binds %q to both %q and %q", source, prefix, earlier, uri)
		}
		namespaces[prefix] = uri
	}
	return namespaces, nil
}

// ParseVariables reads variables of the form NAME=VALUE. A value is all the text after the first "=", as it is.
func ParseVariables(source string, assignments []string) (map[string]any, error) {
	variables := map[string]any{}
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		if name = strings.TrimPrefix(strings.TrimSpace(name), "$"); name == "" || !found {
			return nil, fmt.Errorf("%s %q: write NAME=VALUE, as in who=Ann", source, assignment)
		}
		if earlier, ok := variables[name]; ok && earlier != value {
			return nil, fmt.Errorf("%s gives %q both %q and %q", source, name, earlier, value)
		}
		variables[name] = value
	}
	return variables, nil
}

func unquote(s string) string {
	if last := len(s) - 1; last > 0 && s[0] == s[last] && (s[0] == '"' || s[0] == '\'') {
		return s[1:last]
	}
	return s
}
