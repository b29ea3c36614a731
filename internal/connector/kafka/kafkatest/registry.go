package kafkatest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// Registry is a schema registry on the loopback interface. It stops when the test ends.
type Registry struct {
	URL string
	// Status, unless it is 0, is the answer to every request. Requests counts them.
	Status, Requests atomic.Int32

	mutex    sync.Mutex
	schemas  []Schema // by id, from 1
	subjects map[string][]int
}

// Schema is what a registry has under an id.
type Schema struct {
	Schema     string      `json:"schema"`
	Type       string      `json:"schemaType,omitempty"`
	References []Reference `json:"references,omitempty"`
}

// Reference names another schema.
type Reference struct {
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// StartRegistry starts one that asks for a password, unless that is empty.
func StartRegistry(t testing.TB, username, password string) *Registry {
	r, routes := &Registry{subjects: map[string][]int{}}, http.NewServeMux()
	routes.HandleFunc("GET /schemas/ids/{id}", func(w http.ResponseWriter, request *http.Request) {
		id, _ := strconv.Atoi(request.PathValue("id"))
		r.serve(w, id)
	})
	routes.HandleFunc("GET /subjects/{subject}/versions/{version}", func(w http.ResponseWriter, request *http.Request) {
		version, _ := strconv.Atoi(request.PathValue("version"))
		r.serve(w, r.Versions(request.PathValue("subject"))[version-1])
	})
	routes.HandleFunc("POST /subjects/{subject}/versions", func(w http.ResponseWriter, request *http.Request) {
		var schema Schema
		if err := json.NewDecoder(request.Body).Decode(&schema); err != nil {
			t.Error(err)
		}
		reply(w, http.StatusOK, map[string]int{"id": r.Add(request.PathValue("subject"), schema)})
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.Requests.Add(1)
		if user, given, _ := request.BasicAuth(); user != username || given != password {
			reply(w, http.StatusUnauthorized, map[string]any{"error_code": 401, "message": "Unauthorized"})
		} else if status := int(r.Status.Load()); status != 0 {
			reply(w, status, map[string]any{"error_code": status, "message": "as the test asks"})
		} else {
			routes.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Add registers a schema, unless it is there, and returns its id.
func (r *Registry) Add(subject string, schema Schema) int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	id := 1 + slices.IndexFunc(r.schemas, func(s Schema) bool { return s.Schema == schema.Schema })
	if id == 0 {
		r.schemas = append(r.schemas, schema)
		id = len(r.schemas)
	}
	if !slices.Contains(r.subjects[subject], id) {
		r.subjects[subject] = append(r.subjects[subject], id)
	}
	return id
}

// Versions returns the ids of a subject's schemas.
func (r *Registry) Versions(subject string) []int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.subjects[subject])
}

// Schema returns the one with an id, which is empty if there is none.
func (r *Registry) Schema(id int) Schema {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if id < 1 || id > len(r.schemas) {
		return Schema{}
	}
	return r.schemas[id-1]
}

func (r *Registry) serve(w http.ResponseWriter, id int) {
	if schema := r.Schema(id); schema.Schema != "" {
		reply(w, http.StatusOK, schema)
	} else {
		reply(w, http.StatusNotFound, map[string]any{"error_code": 40403, "message": "Schema not found"})
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}
