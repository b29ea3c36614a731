package gateway

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestJobsComeOldestFirstAndInUTC(t *testing.T) {
	session := open(t, &fake{run: func(_ string, properties map[string]string) ([][][]any, string) {
		hour := "2026-01-01T18" // on the gateway's own clock
		if properties["table.local-time-zone"] == "UTC" {
			hour = "2026-01-01T10"
		}
		return [][][]any{{
			{"3", "c", "SUSPENDED", hour + ":00:01.52Z"}, {"2", "b", "CANCELED", hour + ":00:01.5Z"}, {"1", "a", "CANCELLING", hour + ":00:01Z"},
		}}, ""
	}})
	jobs, err := session.Jobs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, job := range jobs {
		got = append(got, fmt.Sprintf("%s %t", job.Name, job.HasEnded()))
	}
	if strings.Join(got, ", ") != "a false, b true, c false" || jobs[0].Started != "2026-01-01T10:00:01Z" {
		t.Errorf("got %v", jobs)
	}
}

func TestCancelWaitsForASlowSavepoint(t *testing.T) {
	const savepointTakes = 5 * time.Minute
	session := open(t, &fake{run: func(sql string, properties map[string]string) ([][][]any, string) {
		if sql == "STOP JOB '1'" {
			return [][][]any{{{"OK"}}}, ""
		}
		if patience, _ := time.ParseDuration(strings.ReplaceAll(properties["client.timeout"], " ", "")); patience < savepointTakes {
			return nil, "java.util.concurrent.TimeoutException"
		}
		return [][][]any{{{"file:/savepoint-1"}}}, ""
	}})
	for withSavepoint, want := range map[bool]string{false: "", true: "file:/savepoint-1"} {
		if got, err := session.Cancel(t.Context(), "1", withSavepoint); got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestLastFailure(t *testing.T) {
	for _, test := range []struct {
		status             int
		body, want, errors string
	}{
		{http.StatusOK, `{"exceptionHistory": {"entries": []}}`, "", ""},
		{http.StatusOK, `{"exceptionHistory": {"entries": [{"stacktrace": "newest"}, {"stacktrace": "oldest"}]}}`, "newest", ""},
		{http.StatusNotFound, `{"errors": ["a.NotFoundException: Job 1f not found\n\tat a.B.c(B.java:1)"]}`, "", "does not know the job 1f"},
		{http.StatusNotFound, `{"errors": ["Not found: /jobs/1f/exceptions"]}`, "", "does not answer as Flink's job manager does"},
	} {
		got, err := LastFailure(t.Context(), serve(t, always(test.status, test.body)), "1f")
		if test.errors != "" {
			wantError(t, err, test.errors)
		} else if got != test.want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, test.want)
		}
	}
}

func TestASavepointNeedsAFolder(t *testing.T) {
	session := open(t, &fake{run: func(_ string, properties map[string]string) ([][][]any, string) {
		if properties[savepointFolder] == "" {
			return nil, "a.RestHandlerException: Config key [" + savepointFolder + "] is not set."
		}
		return [][][]any{{{properties[savepointFolder] + "/savepoint-1"}}}, ""
	}})
	if _, err := session.Cancel(t.Context(), "1", true); err == nil || !strings.Contains(err.Error(), "--savepoint-dir") {
		t.Errorf("got %v", err)
	}
	if err := session.SaveTo(t.Context(), "file:/s"); err != nil {
		t.Fatal(err)
	}
	if got, err := session.Cancel(t.Context(), "1", true); got != "file:/s/savepoint-1" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}
