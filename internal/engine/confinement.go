package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/diag"
)

// Confinement is what the clients of a server may reach and use. A nil one allows everything.
type Confinement struct {
	// Paths has the folders and files that may be read and written, but for those in Private. All are absolute.
	Paths, Private []string
	// Variables has the names that ${NAME} may read.
	Variables []string
	// MemoryLimit is the greatest memory_limit of a query or a job.
	MemoryLimit int64
}

func (d *database) confinementOf(origin catalog.Origin) *Confinement {
	if !origin.IsConfined {
		return nil
	}
	return d.config.Confinement
}

func (s *Session) confine() {
	c := s.config.Confinement
	if s.isConfined = true; len(c.Paths) > 0 {
		s.scripts.Dir = c.Paths[0]
	}
	s.settings.memoryLimit = min(cmp.Or(s.settings.memoryLimit, c.MemoryLimit), c.MemoryLimit)
	s.settings.ceiling = &ceiling{memoryLimit: c.MemoryLimit, parallelism: s.settings.parallelism}
}

// variable returns the value of an environment variable that an option uses.
func (c *Confinement) variable(option, name string) (string, error) {
	if c != nil && !slices.Contains(c.Variables, name) {
		return "", diag.Errorf("a network client may not use the environment variable %s", name).
			Hintf("start the server with --allow-env %s", name).OfKind(diag.Forbidden)
	}
	text, set := os.LookupEnv(name)
	if !set {
		return "", diag.Errorf("option %s uses the environment variable %s, which is not set", option, name)
	}
	return text, nil
}

// checkPath refuses a path that leads to what is not allowed. The error is the same whether or not that exists.
func (c *Confinement) checkPath(path string) error {
	// After a link, .. means one folder to the system and another to code that cleans the path first.
	if c == nil || c.allows(path) && c.allows(filepath.Clean(path)) {
		return nil
	}
	return diag.Errorf("a network client may not use the path %s", diag.Quote(path)).
		Hintf("clients reach only what the server's --allow-path names, and none of the server's own files").OfKind(diag.Forbidden)
}

func (c *Confinement) allows(path string) bool {
	target, ok := followLinks(path)
	holds := func(root string) bool {
		root, ok := followLinks(root)
		rest, err := filepath.Rel(root, target)
		return ok && err == nil && (rest == "." || filepath.IsLocal(rest))
	}
	return ok && slices.ContainsFunc(c.Paths, holds) && !slices.ContainsFunc(c.Private, holds)
}

// checkWritable is checkPath for a file to write. A script is refused wherever it lies, since the server may run it as its own.
func (c *Confinement) checkWritable(path string) error {
	if target, _ := followLinks(path); c != nil && slices.ContainsFunc([]string{path, target}, isScript) {
		return diag.Errorf("a network client may not write a .sql file").OfKind(diag.Forbidden)
	}
	return c.checkPath(path)
}

func isScript(path string) bool { return strings.EqualFold(filepath.Ext(path), ".sql") }

// followLinks returns the absolute path that a path leads to, of which the end need not exist.
// It fails at a link that leads nowhere, since writing there would create its target.
func followLinks(path string) (string, bool) {
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return "", false
		}
		path = dir + string(filepath.Separator) + path
	}
	for missing := ""; ; {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(target, missing), true
		}
		path = strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator))
		parent, last := filepath.Split(path)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || last == "" || last == ".." {
			return "", false
		}
		path, missing = parent, filepath.Join(last, missing)
	}
}

// checkOptions refuses the options of a connector if they name a file that is not allowed.
func (c *Confinement) checkOptions(options map[string]string, dir string) error {
	if c == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if name == "path" || slices.Contains(keyOptions, name) {
			if err := c.checkPath(resolve(dir, options[name])); err != nil {
				return err
			}
		}
	}
	if options["connector"] == "postgres" {
		return c.confinePostgres(options)
	}
	return nil
}

// confinePostgres rewrites the option url, since the driver takes what that leaves out from the environment
// and the home folder: a client could have the server's own password sent to a host of its choice.
func (c *Confinement) confinePostgres(options map[string]string) error {
	address, err := url.Parse(options["url"])
	if err != nil || address.Host == "" {
		return nil //nolint:nilerr // the connector refuses it, in better words
	}
	given, confined := address.Query(), url.Values{}
	for _, name := range []string{"sslcert", "sslkey", "sslrootcert"} {
		if confined.Set(name, given.Get(name)); given.Get(name) != "" {
			if err := c.checkPath(given.Get(name)); err != nil {
				return err
			}
		}
	}
	for _, name := range []string{"sslmode", "application_name", "connect_timeout", "search_path"} {
		if given.Has(name) {
			confined.Set(name, given.Get(name))
		}
	}
	for name := range given {
		if !confined.Has(name) {
			return diag.Errorf("a network client may not give the option url the parameter %s", diag.Quote(name)).OfKind(diag.Forbidden)
		}
	}
	confined.Set("passfile", "")
	if password, _ := address.User.Password(); password == "" && options["password"] == "" {
		confined.Set("password", "")
	}
	address.RawQuery = confined.Encode()
	options["url"] = address.String()
	return nil
}
