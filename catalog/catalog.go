// Package catalog holds the definitions of streams and views. It is not part of stsql's public API.
package catalog

import (
	"maps"
	"slices"
	"strings"

	"stsql/internal/diag"
)

// Object is a *Stream or a *View.
type Object interface {
	ObjectName() string
	// Kind is "stream" or "view".
	Kind() string
	// SQL returns the statement that creates the object.
	SQL() string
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
	return nil, diag.Errorf("unknown stream or view %s", name).
		Hintf("declare it with CREATE STREAM, or read a file by its path in single quotes, as in FROM '%s'", path).Suggest(name, others)
}

// Put adds an object, or replaces the one of its name.
func (c *Catalog) Put(object Object) { c.objects[strings.ToLower(object.ObjectName())] = object }

// Users returns the views that read an object, directly or through others.
func (c *Catalog) Users(object Object) []*View {
	var users []*View
	for _, other := range c.All() {
		if view, ok := other.(*View); ok && slices.Contains(view.Uses, strings.ToLower(object.ObjectName())) {
			users = append(users, view)
		}
	}
	return users
}

// Drop removes an object, unless views use it.
func (c *Catalog) Drop(object Object) error {
	var users []string
	for _, view := range c.Users(object) {
		users = append(users, view.Name)
	}
	if len(users) > 0 {
		return diag.Errorf("cannot drop %s %s: it is used by %s", object.Kind(), object.ObjectName(), strings.Join(users, ", ")).
			Hintf("drop those views first")
	}
	delete(c.objects, strings.ToLower(object.ObjectName()))
	return nil
}

// All lists the objects by name.
func (c *Catalog) All() []Object {
	var all []Object
	for _, name := range slices.Sorted(maps.Keys(c.objects)) {
		all = append(all, c.objects[name])
	}
	return all
}
