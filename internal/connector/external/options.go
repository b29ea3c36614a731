package external

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/diag"
)

// Kind is what the options of one connector look like.
type Kind struct {
	// Schemes are those of its URLs. The first is also the connector's name.
	Schemes []string
	Port    string
	// Place is the option that says where in the server the rows are.
	Place string
	// ExampleURL and ExamplePlace are for remedies.
	ExampleURL, ExamplePlace string
}

// Server is a connector's options, checked.
type Server struct {
	// URL has a port, and the password if there is one. It is never shown.
	URL *url.URL
	// Place is the value of the option that Kind.Place names.
	Place string

	kind Kind
}

// Parse checks a connector's options. It does not touch the network.
func (k Kind) Parse(options map[string]string) (Server, error) {
	names := []string{"url", k.Place, "password"}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(names, name) && name != "connector" && name != "on_error" {
			return Server{}, diag.Errorf("the connector %s has no option %s", k.Schemes[0], name).
				Hintf("it connects with the options %s", diag.List(names)).Suggest(name, slices.Concat(names, readingOptions))
		}
	}
	for _, needed := range [][2]string{{"url", k.ExampleURL}, {k.Place, k.ExamplePlace}} {
		if options[needed[0]] == "" {
			return Server{}, diag.Errorf("the connector %s needs the option %s", k.Schemes[0], needed[0]).Hintf("add %s = '%s'", needed[0], needed[1])
		}
	}
	address, err := k.parseURL(options["url"])
	if password, given := options["password"]; given && err == nil {
		address.User = url.UserPassword(address.User.Username(), password)
	}
	return Server{URL: address, Place: options[k.Place], kind: k}, err
}

// parseURL quotes no part of a URL that it refuses, since any of them may be a password.
func (k Kind) parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err == nil && slices.Contains(k.Schemes, u.Scheme) && u.Hostname() != "" && !strings.Contains(u.EscapedPath()+u.RawQuery, "@") && u.Fragment == "" {
		port := cmp.Or(u.Port(), k.Port)
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
			u.Host = net.JoinHostPort(u.Hostname(), port)
			return u, nil
		}
	}
	return nil, diag.Errorf("the option url is not a %s URL", k.Schemes[0]).
		Hintf("write it like '%s'; a password with characters such as / ? # or %% goes into the option password", k.ExampleURL)
}

// Describe says where the rows are: "postgres table 'users' at db:5432".
func (s Server) Describe() string {
	return s.kind.Schemes[0] + " " + s.kind.Place + " " + diag.Quote(s.Place) + " at " + diag.Printable(s.URL.Host)
}
