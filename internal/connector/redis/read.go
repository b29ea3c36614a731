package redis

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	driver "github.com/redis/go-redis/v9"

	"stsql/internal/column"
	"stsql/internal/connector/external"
)

const (
	// scanCount is about how many names the server looks at for each answer.
	scanCount = 1000
	maxIdle   = 8
)

type reader struct {
	*remote

	// Each call has a client to itself, since cancelling the call closes it.
	mutex  sync.Mutex
	idle   []*driver.Client
	closed bool
}

// New returns the table that a connector's options describe. It does not touch the network.
func New(options map[string]string, layout external.Layout) (external.Table, error) {
	remote, err := newRemote(options, layout)
	if err != nil {
		return nil, err
	}
	return &reader{remote: remote}, nil
}

func (r *reader) Describe() string { return r.server.Describe() }

func (r *reader) Close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, client := range r.idle {
		_ = client.Close()
	}
	r.idle, r.closed = nil, true
}

// with lends a client to work.
func (r *reader) with(ctx context.Context, work func(*driver.Client) error) error {
	var client *driver.Client
	r.mutex.Lock()
	if last := len(r.idle) - 1; last >= 0 {
		client, r.idle = r.idle[last], r.idle[:last]
	} else {
		client = r.client()
	}
	r.mutex.Unlock()
	err := r.attempt(ctx, client, func() error { return work(client) })
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err == nil && ctx.Err() == nil && !r.closed && len(r.idle) < maxIdle {
		r.idle = append(r.idle, client)
	} else {
		_ = client.Close()
	}
	return err
}

// Scan passes over keys of other types, which often share a prefix with hashes, unless it finds nothing else.
func (r *reader) Scan(ctx context.Context, emit func(*column.Batch) error) error {
	var emitErr error
	found, other := false, ""
	decoder := external.NewDecoder(r.server, r.layout)
	pass := func(b *column.Batch) error {
		found, emitErr = true, emit(b)
		return emitErr
	}
	// One connection for the whole scan fails if the server restarts, when its cursor would mean something else.
	err := r.with(ctx, func(client *driver.Client) error {
		conn := client.Conn()
		defer conn.Close()
		if err := refuseCluster(ctx, conn); err != nil {
			return err
		}
		for cursor := uint64(0); ; {
			names, next, err := conn.Scan(ctx, cursor, r.pattern.glob(), scanCount).Result()
			if err != nil {
				return err
			}
			names = slices.DeleteFunc(names, func(name string) bool { return r.pattern.key(name) == nil })
			if err := r.read(ctx, conn.Pipeline(), names, decoder, pass, &other); err != nil {
				return err
			}
			if cursor = next; cursor == 0 {
				return decoder.Flush(pass)
			}
		}
	})
	switch {
	case emitErr != nil:
		return emitErr
	case err == nil && !found && other != "":
		return r.notAHash(other)
	}
	return err
}

// refuseCluster asks what the server is, since a node of a cluster would list just its own keys, with no error.
func refuseCluster(ctx context.Context, conn *driver.Conn) error {
	facts, err := conn.Hello(ctx, protocol, "", "", "").Result()
	if _, isRefusal := errors.AsType[driver.Error](err); isRefusal {
		return nil // old servers and some proxies have no HELLO
	} else if facts["mode"] == "cluster" {
		return errCluster
	}
	return err
}

func (r *reader) Fetch(ctx context.Context, keys *column.Batch) (*column.Batch, error) {
	var names []string
	for _, row := range external.WholeKeys(keys) {
		if name, ok := r.pattern.name(keys.Columns, int(row)); ok {
			names = append(names, name)
		}
	}
	return r.layout.Collect(func(emit func(*column.Batch) error) error {
		return r.with(ctx, func(client *driver.Client) error {
			decoder, other := external.NewDecoder(r.server, r.layout), ""
			if err := r.read(ctx, client.Pipeline(), names, decoder, emit, &other); err != nil {
				return err
			}
			if other != "" {
				return r.notAHash(other)
			}
			return decoder.Flush(emit)
		})
	})
}

// read decodes the hashes of some names. It sets other to a name that holds something else, if there is one.
func (r *reader) read(ctx context.Context, pipe driver.Pipeliner, names []string, decoder *external.Decoder, emit func(*column.Batch) error, other *string) error {
	answers := make([]*driver.MapStringStringCmd, len(names))
	for i, name := range names {
		answers[i] = pipe.HGetAll(ctx, name)
	}
	if _, err := pipe.Exec(ctx); err != nil && !isWrongType(err) {
		return err
	}
	for i, answer := range answers {
		switch hash, err := answer.Result(); {
		case isWrongType(err):
			*other = names[i]
		case err != nil:
			return err
		case len(hash) > 0:
			if r.decode(decoder, names[i], hash); decoder.Full() {
				if err := decoder.Flush(emit); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func isWrongType(err error) bool { return driver.HasErrorPrefix(err, "WRONGTYPE") }

func (r *reader) decode(decoder *external.Decoder, name string, hash map[string]string) {
	key := r.pattern.key(name)
	for i, field := range r.layout.Fields {
		if place := slices.Index(r.layout.Key, i); place >= 0 {
			decoder.Add(i, []byte(key[place]))
		} else if value, found := lookUp(hash, field.Name); found {
			decoder.Add(i, []byte(value))
		} else {
			decoder.AddNull(i)
		}
	}
}

// lookUp finds a field by its exact name or else, as in SQL, whatever the case.
func lookUp(hash map[string]string, name string) (value string, found bool) {
	if value, found = hash[name]; found {
		return value, true
	}
	var first string
	for other, text := range hash {
		if strings.EqualFold(other, name) && (!found || other < first) {
			first, value, found = other, text, true
		}
	}
	return value, found
}
