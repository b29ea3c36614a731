package gateway

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func TestExecute(t *testing.T) {
	session := open(t, &fake{run: func(sql string, _ map[string]string) ([][][]any, string) {
		if sql == "bad" {
			return nil, "a.E: No such table."
		}
		return [][][]any{{{"a", 1}, {"b", 2}}, {}, {{"c", 3}}}, ""
	}})
	if rows, err := session.Execute(t.Context(), "good"); fmt.Sprint(rows) != "[[a 1] [b 2] [c 3]]" || err != nil {
		t.Errorf("got %q and %v", rows, err)
	}
	_, err := session.Execute(t.Context(), "bad")
	wantError(t, err, "Flink: No such table")
	session.Close()
	_, err = session.Execute(t.Context(), "good")
	wantError(t, err, "Session 's' does not exist")
}

func TestAServerThatIsNoGateway(t *testing.T) {
	const want = "does not answer as Flink's SQL gateway does"
	_, err := Open(t.Context(), serve(t, always(http.StatusNotFound, `{"errors": ["Not found: /v1/sessions"]}`)))
	wantError(t, err, want)
	_, err = open(t, always(http.StatusOK, `{}`)).Execute(t.Context(), "SHOW JOBS")
	wantError(t, err, want)
}
