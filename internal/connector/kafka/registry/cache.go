package registry

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"stsql/internal/diag"
	"stsql/internal/format/avro"
)

const (
	// schemaNotFound is the one answer that blames the record. Any other failure may be the registry's.
	schemaNotFound = 40403

	maxReferences = 100
	// cacheBytes bounds the text of a cache's schemas, of which each counts as at least entryBytes.
	cacheBytes = 64 << 20
	entryBytes = 1 << 10
)

// Cache has the schemas that have been fetched, by id. It is safe for concurrent use.
// It forgets none, since records that have been fetched with one's help may still wait to be decoded.
type Cache struct {
	*Client
	mutex   sync.RWMutex
	entries map[uint32]entry
	size    int
}

// entry is a schema, or why the records that name it cannot be read.
type entry struct {
	schema *avro.Schema
	fault  error
}

// NewCache returns an empty cache.
func NewCache(c *Client) *Cache { return &Cache{Client: c, entries: map[uint32]entry{}} }

// Schema returns one that Fetch has succeeded for. An error is that of the records which name it.
func (c *Cache) Schema(id uint32) (*avro.Schema, error) {
	e, known := c.entry(id)
	if !known {
		return nil, diag.Errorf("the schema %d has not been fetched", id)
	}
	return e.schema, e.fault
}

func (c *Cache) entry(id uint32) (e entry, known bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	e, known = c.entries[id]
	return e, known
}

// Fetch asks for the schema that a key or a value names, unless it names none or that is known.
// An error is the registry's, and says nothing about the record.
func (c *Cache) Fetch(ctx context.Context, data []byte) error {
	id, _, framed := Unframe(data)
	if _, known := c.entry(id); known || !framed {
		return nil
	}
	e, size, err := c.fetch(ctx, id)
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.size += max(size, entryBytes); c.size > cacheBytes {
		return diag.Errorf("the topic's records name more than %d MB of schemas, which is the limit", cacheBytes>>20).Hintf("check that they are Avro")
	}
	c.entries[id] = e
	return nil
}

func (c *Cache) fetch(ctx context.Context, id uint32) (e entry, size int, _ error) {
	a, err := c.ask(ctx, http.MethodGet, fmt.Sprintf("/schemas/ids/%d", id), nil)
	switch {
	case err != nil:
		return e, 0, err
	case a.status == http.StatusNotFound && a.ErrorCode == schemaNotFound:
		e.fault = diag.Errorf("the schema registry at %s has no schema %d", c.config.URL, id).Hintf("check that it is the one that the topic's producers use")
		return e, 0, nil
	case a.status != http.StatusOK || a.Schema == "":
		return e, 0, c.unexpected(a)
	case a.SchemaType != "" && a.SchemaType != "AVRO":
		e.fault = diag.Errorf("the schema %d is %s, and only Avro is supported", id, diag.Shorten(a.SchemaType, 20))
		return e, 0, nil
	}
	referenced, err := c.follow(ctx, nil, a.References, map[reference]bool{})
	if err != nil {
		return e, 0, err
	}
	if e.schema, err = avro.ParseSchema(a.Schema, referenced...); err != nil {
		e.fault = diag.Errorf("schema %d: %s", id, diag.From(err).Message)
	}
	for _, text := range append(referenced, a.Schema) {
		size += len(text)
	}
	return e, size, nil
}

// follow appends the schemas that some references lead to, each after those that it refers to.
func (c *Cache) follow(ctx context.Context, texts []string, references []reference, seen map[reference]bool) ([]string, error) {
	for _, r := range references {
		if seen[r] {
			continue
		}
		if seen[r] = true; len(seen) > maxReferences {
			return nil, diag.Errorf("a schema refers to more than %d others, which is the limit", maxReferences)
		}
		a, err := c.ask(ctx, http.MethodGet, fmt.Sprintf("/subjects/%s/versions/%d?deleted=true", url.PathEscape(r.Subject), r.Version), nil)
		if err != nil {
			return nil, err
		} else if a.status != http.StatusOK || a.Schema == "" {
			return nil, c.unexpected(a)
		}
		if texts, err = c.follow(ctx, texts, a.References, seen); err != nil {
			return nil, err
		}
		texts = append(texts, a.Schema)
	}
	return texts, nil
}
