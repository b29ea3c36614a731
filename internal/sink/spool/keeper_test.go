package spool

import (
	"context"
	"testing"

	"stsql/internal/sink"
)

type keeper struct{ connection }

func (k *keeper) Forget(context.Context) error {
	k.last = 0
	return nil
}

func newKeepingWorld(t *testing.T) *world {
	w := newWorld(t)
	w.server.last, w.keeps = 0, true
	return w
}

func (w *world) end(writer sink.Writer) {
	w.Helper()
	part, err := writer.Prepare(true)
	w.must(err)
	w.must(part.Publish(w.Context()))
	if w.server.last != 0 {
		w.Errorf("the target still has the number %d", w.server.last)
	}
}

func TestKeeperThatGoesBackHasLostRows(t *testing.T) {
	w := newKeepingWorld(t)
	writer := w.open()
	w.publish(writer, 1)
	w.publish(writer, 2)
	w.kill()
	w.server.last = 1
	_, err := w.tryOpen()
	w.expectLasting(err, "the test's number is 1, not 2")
	w.server.last = 2
	w.publish(w.open(), 3)
	w.expect(1, 2, 3)
}

func TestEndedWriterLeavesNoNumberAndCanGoOn(t *testing.T) {
	w := newKeepingWorld(t)
	writer := w.open()
	w.publish(writer, 1)
	w.end(writer)
	w.kill()
	w.end(w.open())
	w.kill()
	w.commit(w.open(), 2)
	w.kill()
	w.end(w.open())
	w.expect(1, 2)
	w.expectNoFiles()
}
