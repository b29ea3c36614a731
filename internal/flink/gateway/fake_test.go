package gateway

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"testing"
)

// fake is a gateway with one session, in which one statement runs at a time.
type fake struct {
	// run gives a statement's pages of rows, or the stack trace of its failure.
	run func(sql string, properties map[string]string) (pages [][][]any, trace string)

	mu         sync.Mutex
	properties map[string]string // nil unless the session is open
	pages      [][][]any
	trace      string
	isReady    bool
	token      int
}

var setting = regexp.MustCompile(`^SET '(.*)' = '(.*)'$`)

func reply(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func fail(w http.ResponseWriter, trace string) {
	reply(w, http.StatusInternalServerError, map[string]any{"errors": []string{
		"Internal server error.", "<Exception on server side:\n" + trace + "\n\tat a.B.c(B.java:1)\n\nEnd of exception on server side>",
	}})
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var request struct {
		Statement  string
		Properties map[string]string
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	switch route := r.Method + " " + r.URL.Path; {
	case route == "POST /v1/sessions":
		f.properties = map[string]string{}
		maps.Copy(f.properties, request.Properties)
		reply(w, http.StatusOK, map[string]any{"sessionHandle": "s"})
	case f.properties == nil:
		fail(w, "a.SqlGatewayException: Session 's' does not exist.")
	case route == "DELETE /v1/sessions/s":
		f.properties = nil
		reply(w, http.StatusOK, map[string]any{"status": "CLOSED"})
	case route == "POST /v1/sessions/s/statements":
		f.start(request.Statement)
		reply(w, http.StatusOK, map[string]any{"operationHandle": "o"})
	case route == "GET /v1/sessions/s/operations/o/result/"+strconv.Itoa(f.token):
		f.fetch(w)
	default:
		fail(w, "a.E: Unexpected "+route)
	}
}

func (f *fake) start(sql string) {
	f.isReady, f.token = false, 0
	if m := setting.FindStringSubmatch(sql); m != nil {
		f.properties[m[1]], f.pages, f.trace = m[2], [][][]any{{{"OK"}}}, ""
	} else {
		f.pages, f.trace = f.run(sql, f.properties)
	}
}

func (f *fake) fetch(w http.ResponseWriter) {
	switch {
	case !f.isReady:
		f.isReady = true
		reply(w, http.StatusOK, map[string]any{"resultType": "NOT_READY"})
	case f.trace != "":
		fail(w, f.trace)
	case f.token == len(f.pages):
		reply(w, http.StatusOK, map[string]any{"resultType": "EOS"})
	default:
		var data []any
		for _, row := range f.pages[f.token] {
			data = append(data, map[string]any{"kind": "INSERT", "fields": row})
		}
		f.token++
		reply(w, http.StatusOK, map[string]any{"resultType": "PAYLOAD", "results": map[string]any{"data": data}})
	}
}

func serve(t *testing.T, handler http.Handler) (address string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// always is a server that has one answer.
func always(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { reply(w, status, json.RawMessage(body)) }
}

func open(t *testing.T, handler http.Handler) *Session {
	t.Helper()
	session, err := Open(t.Context(), serve(t, handler))
	if err != nil {
		t.Fatal(err)
	}
	return session
}
