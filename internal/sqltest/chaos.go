package sqltest

import (
	"context"
	"maps"
	"strconv"

	"stsql/internal/engine"
)

// variant is a way to run a test that must not change what it gives.
type variant struct {
	name     string
	settings map[string]string
	restarts bool
}

var chaos = []variant{
	{name: "parallelism 1 and one-row batches", settings: map[string]string{"parallelism": "1", "batch_size": "1"}},
	{name: "parallelism 2 and one-row batches", settings: map[string]string{"parallelism": "2", "batch_size": "1"}},
	{name: "parallelism 7 and one-row batches", settings: map[string]string{"parallelism": "7", "batch_size": "1"}},
	{name: "parallelism 5", settings: map[string]string{"parallelism": "5"}},
	{name: "a restart after every statement", restarts: true},
}

func (v variant) over(settings map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, settings)
	maps.Copy(all, v.settings)
	return all
}

// restartJobs restarts a session before statement number i, with its jobs at another parallelism each time.
func restartJobs(ctx context.Context, session *engine.Session, i int) error {
	own := session.Setting("parallelism")
	if err := session.Set("parallelism", strconv.Itoa([]int{3, 1, 2}[i%3])); err != nil {
		return err
	}
	if err := session.Restart(ctx); err != nil {
		return err
	}
	return session.Set("parallelism", own)
}
