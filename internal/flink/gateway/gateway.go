// Package gateway is a client of Flink's SQL Gateway, and of the little that only the job manager can tell.
package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"stsql/internal/diag"
)

// endpoint is one of Flink's REST servers.
type endpoint struct {
	what string
	base *url.URL
}

func newEndpoint(what, address string) (endpoint, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return endpoint{}, diag.Errorf("that is not the URL of %s", what).Hintf("write it like http://localhost:8083")
	}
	return endpoint{what, base}, nil
}

// call sends request, unless that is nil, and reads the JSON of the answer.
func (e endpoint) call(ctx context.Context, method, path string, request, answer any) error {
	const patience, maxAnswerBytes = time.Minute, 32 << 20
	var body io.Reader
	if request != nil {
		encoded, err := json.Marshal(request)
		if err != nil {
			return err
		}
		body = bytes.NewReader(encoded)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, method, e.base.JoinPath(path).String(), body)
	if err != nil {
		return err
	}
	r.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return diag.Errorf("cannot reach %s at %s: %v", e.what, e.base.Host, errors.Unwrap(err)).Hintf("check that it is running, and its URL")
	}
	defer response.Body.Close()
	var failure struct{ Errors []string }
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	switch {
	case err != nil:
		return diag.Errorf("cannot read the answer of %s: %v", e.what, err)
	case response.StatusCode == http.StatusOK && json.Unmarshal(text, answer) == nil:
		return nil
	case json.Unmarshal(text, &failure) != nil || len(failure.Errors) == 0:
	case response.StatusCode != http.StatusNotFound:
		return diag.Errorf("Flink: %s", Cause(failure.Errors[len(failure.Errors)-1]))
	case unknownJob.MatchString(failure.Errors[0]): // any other 404 is for a path that it does not serve
		return diag.Errorf("%s at %s does not know the job %s", e.what, e.base.Host, unknownJob.FindStringSubmatch(failure.Errors[0])[1]).
			Hintf("check that it belongs to the gateway's cluster")
	}
	return e.stranger(response.Status)
}

var unknownJob = regexp.MustCompile(`Job (\w+) not found`)

// stranger is the error for an answer that Flink would not give.
func (e endpoint) stranger(answer string) error {
	return diag.Errorf("%s does not answer as %s does: %s", e.base.Host, e.what, answer).Hintf("the gateway's port is usually 8083, and the job manager's 8081")
}

// Session is one in a gateway. It must be closed.
type Session struct {
	endpoint
	path string
}

// Open starts a session.
func Open(ctx context.Context, address string) (*Session, error) {
	e, err := newEndpoint("Flink's SQL gateway", address)
	if err != nil {
		return nil, err
	}
	// The gateway writes an instant on the session's wall clock, and yet ends it in Z.
	request := map[string]any{"sessionName": "stsql", "properties": map[string]string{"table.local-time-zone": "UTC"}}
	var opened struct{ SessionHandle string }
	if err := e.call(ctx, http.MethodPost, "/v1/sessions", request, &opened); err != nil {
		return nil, err
	}
	return &Session{e, "/v1/sessions/" + url.PathEscape(opened.SessionHandle)}, nil
}

// Close ends the session. Its jobs go on.
func (s *Session) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = s.call(ctx, http.MethodDelete, s.path, nil, new(any)) // else the gateway ends it once it is idle
}

// Execute runs a statement whose result ends, and returns its rows as texts. That of an INSERT is the job's ID.
func (s *Session) Execute(ctx context.Context, sql string) (rows [][]string, err error) {
	var started struct{ OperationHandle string }
	if err := s.call(ctx, http.MethodPost, s.path+"/statements", map[string]string{"statement": sql}, &started); err != nil {
		return nil, err
	}
	results := s.path + "/operations/" + url.PathEscape(started.OperationHandle) + "/result/"
	for token, pause := 0, time.Millisecond; ; {
		var page struct {
			ResultType string
			Results    struct{ Data []struct{ Fields []any } }
		}
		if err := s.call(ctx, http.MethodGet, fmt.Sprint(results, token), nil, &page); err != nil || page.ResultType == "EOS" {
			return rows, err
		} else if page.ResultType != "PAYLOAD" && page.ResultType != "NOT_READY" {
			return nil, s.stranger("a result of an unknown type")
		}
		for _, row := range page.Results.Data {
			texts := make([]string, len(row.Fields))
			for i, field := range row.Fields {
				texts[i] = fmt.Sprint(field)
			}
			rows = append(rows, texts)
		}
		if page.ResultType == "PAYLOAD" {
			token++
			continue
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, 200*time.Millisecond)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
