// Package catalog holds the definitions of streams, tables, views and jobs. It is not part of stsql's public API.
package catalog

import (
	"maps"
	"slices"
	"strings"

	"stsql/internal/diag"
)

// Object is a *Stream, a *Table, a *View, a *MaterializedView or a *Job.
type Object interface {
	ObjectName() string
	// Kind is the words after CREATE, in lower case.
	Kind() string
	// SQL returns the statement that creates the object.
	SQL() string
	// Needs has the names, in lower case, of the objects that this one reads or writes.
	Needs() []string
}

// Catalog is a set of objects. They share one namespace, which ignores case.
type Catalog struct{ objects map[string]Object }

// New returns an empty catalog.
func New() *Catalog { return &Catalog{objects: map[string]Object{}} }

// Lookup returns the object of that name, or nil.
func (c *Catalog) Lookup(name string) Object { return c.objects[strings.ToLower(name)] }

// Find is Lookup with an error that suggests the nearest name, among others too.
func (c *Catalog) Find(name string, others ...string) (Object, error) {
	if object := c.Lookup(name); object != nil {
		return object, nil
	}
	for _, object := range c.All() {
		others = append(others, object.ObjectName())
	}
	path := name
	if !strings.Contains(name, ".") {
		path += ".jsonl"
	}
	return nil, diag.Errorf("unknown stream, table or view %s", name).OfKind(diag.UnknownObject).
		Hintf("declare it with CREATE STREAM, or read a file by its path in single quotes, as in FROM '%s'", path).Suggest(name, others)
}

// Put adds an object, or replaces the one of its name.
func (c *Catalog) Put(object Object) { c.objects[strings.ToLower(object.ObjectName())] = object }

// Users returns the objects that need an object, directly or through views.
func (c *Catalog) Users(object Object) []Object {
	name := strings.ToLower(object.ObjectName())
	return slices.DeleteFunc(c.All(), func(other Object) bool { return !slices.Contains(other.Needs(), name) })
}

// Remove takes an object out.
func (c *Catalog) Remove(object Object) { delete(c.objects, strings.ToLower(object.ObjectName())) }

// Clone returns a catalog of the same objects, which can be changed without changing this one.
func (c *Catalog) Clone() *Catalog { return &Catalog{maps.Clone(c.objects)} }

// All lists the objects by name.
func (c *Catalog) All() []Object {
	var all []Object
	for _, name := range slices.Sorted(maps.Keys(c.objects)) {
		all = append(all, c.objects[name])
	}
	return all
}

// List names objects, each after its kind.
func List(objects []Object) string {
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = object.Kind() + " " + object.ObjectName()
	}
	return strings.Join(names, ", ")
}
