package produce

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// watch cancels a transaction that cannot succeed. The client by itself would try for ever, and a
// deadline would not do, since a large Part may rightly take long.
type watch struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
	// moved says that a record was acknowledged since the last look.
	moved atomic.Bool
}

// watch returns a context that ends when a record is refused, when no broker can be reached, or
// when no record is acknowledged for as long as patience.
func (p *producer) watch(ctx context.Context, patience time.Duration) (context.Context, *watch) {
	const looks = 30
	ctx, cancel := context.WithCancelCause(ctx)
	w := &watch{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		ticker := time.NewTicker(patience / looks)
		defer ticker.Stop()
		for lastMove := time.Now(); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if w.moved.Swap(false) {
				lastMove = time.Now()
			} else if err := ping(ctx, p.client, lastMove.Add(patience)); err != nil && !w.moved.Load() {
				cancel(err)
			}
		}
	}()
	return ctx, w
}

// ping returns an error if no broker answers, or if the deadline has passed.
func ping(ctx context.Context, client *kgo.Client, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return err
	}
	return client.Ping(ctx)
}

func (w *watch) answered(r *kgo.Record, err error) {
	switch {
	case err == nil:
		w.moved.Store(true)
	case errors.Is(err, kerr.MessageTooLarge):
		w.cancel(&tooLargeError{key: r.Key, bytes: len(r.Key) + len(r.Value)})
	default:
		w.cancel(err)
	}
}

func (w *watch) stop() {
	w.cancel(nil)
	<-w.done
}
