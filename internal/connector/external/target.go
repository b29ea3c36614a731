package external

import (
	"context"
	"crypto/rand"

	"stsql/internal/diag"
	"stsql/internal/sink/spool"
)

// target is a spool.Keeper over a Connection.
type target struct {
	*Sink
	connection Connection
	// own is the record as this writer has last seen it, if it has claimed it.
	own Progress
	// faltered says that the last call failed for a cause that may pass.
	faltered bool
}

func (t *target) Open(ctx context.Context) (last int64, err error) {
	writer := rand.Text()
	if err := t.connection.Claim(ctx, writer); err != nil {
		return 0, err
	}
	found, err := t.connection.Progress(ctx)
	if err != nil {
		return 0, err
	}
	if found.Writer != writer {
		return 0, t.fenced()
	}
	t.own, t.faltered = found, false
	return found.Part, nil
}

func (t *target) Publish(ctx context.Context, number int64, rows spool.Rows) (err error) {
	defer func() { t.faltered = diag.IsPassing(err) || ctx.Err() != nil }()
	changes, err := netChanges(t.Layout, rows.Batches)
	if err != nil {
		return err
	}
	applied, err := t.connection.Apply(ctx, t.own, number, changes)
	if err != nil {
		return err
	}
	if applied {
		t.own.Part = number
		return nil
	}
	found, err := t.connection.Progress(ctx)
	if err != nil {
		return err
	}
	if found.Writer != "" && found.Writer != t.own.Writer && found.Part >= t.own.Part {
		return t.fenced()
	}
	// The server has gone back in time. The next Open finds out whether rows are lost.
	return diag.Passing(diag.Errorf("%s: %s has changed", t.Server.Describe(), t.Progress()))
}

func (t *target) fenced() error {
	return diag.Errorf("another writer has taken over this job's output to %s", t.Server.Describe()).
		Hintf("a copy of the data folder may be in use; go on with only one, and start the job again")
}

func (t *target) Forget(ctx context.Context) error {
	err := t.connection.Forget(ctx, t.own)
	t.own = Progress{}
	return err
}

// Close leaves no record of a writer that has published nothing, such as an INSERT that was refused.
func (t *target) Close() {
	if t.own.Writer != "" && t.own.Part == 0 && !t.faltered {
		ctx, cancel := context.WithTimeout(context.Background(), DialTimeout)
		defer cancel()
		_ = t.Forget(ctx) // a record that stays does no harm
	}
	t.own = Progress{}
	t.connection.Close()
}

func (t *target) Progress() string { return t.connection.Place() }
