package config

import (
	"cmp"
	"net/url"
	"strings"

	"stsql/internal/diag"
)

// Registry is where the schemas of Avro records are.
type Registry struct {
	// URL has no credentials, so it may be shown. It is empty if there is no registry.
	URL      string
	Username string
	Password Secret
	// CA is a PEM file with the authority that signed its certificate.
	CA string
}

// setURL leaves credentials that other options have given.
func (r *Registry) setURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(u.Path, "@,") || u.RawQuery != "" || u.Fragment != "" {
		// The value is not shown, since it may hold a password.
		return diag.Errorf("the option schema_registry is one URL such as 'http://localhost:8081'").
			Hintf("give credentials as schema_registry_username and schema_registry_password")
	}
	password, _ := u.User.Password()
	r.Username, r.Password = cmp.Or(r.Username, u.User.Username()), cmp.Or(r.Password, Secret(password))
	u.User = nil
	r.URL = strings.TrimSuffix(u.String(), "/")
	return nil
}

// settleFormat gives the format its default, and refuses the options that it does not have.
func (c *Config) settleFormat() error {
	if c.Format == "" && c.Registry.URL != "" {
		c.Format = Avro
	}
	c.Format = cmp.Or(c.Format, JSON)
	only := func(option string, format Format) error {
		return diag.Errorf("the option %s does not apply to the format %s", option, c.Format).Hintf("it goes with format = '%s'", format)
	}
	switch {
	case c.Format == Avro && c.Registry.URL == "":
		return diag.Errorf("the format avro needs the option schema_registry").Hintf("add schema_registry = 'http://localhost:8081'")
	case c.Format != Avro && c.Registry != Registry{}:
		return only("schema_registry", Avro)
	case c.Format != Avro && c.KeyFormat != "":
		return only("key_format", Avro)
	case c.Format != Debezium && c.Decimals != "":
		return only("decimal_handling", Debezium)
	case c.Format == CSV:
		c.Delimiter = cmp.Or(c.Delimiter, ',')
	case c.Format == TSV:
		c.Delimiter = cmp.Or(c.Delimiter, '\t')
	case c.Delimiter != 0:
		return only("delimiter", CSV)
	}
	return nil
}
