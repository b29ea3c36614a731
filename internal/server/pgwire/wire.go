package pgwire

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"time"
)

var errStalled = errors.New("the client has left its rows unread for longer than --stall-timeout")

// wire is a connection that is read ahead, so that its end is noticed while a statement runs.
type wire struct {
	net.Conn
	ctx context.Context
	// end ends ctx, and with it all that runs for the client.
	end   context.CancelCauseFunc
	stall time.Duration

	// ahead is nil until readAhead.
	ahead chan []byte
	rest  []byte
	// deadline is held while the deadline for writing is set.
	deadline sync.Mutex
}

// newWire returns one whose reads and writes fail soon after ctx ends. It must be closed.
func newWire(ctx context.Context, raw net.Conn, stall time.Duration) *wire {
	w := &wire{Conn: raw, stall: stall}
	w.ctx, w.end = context.WithCancelCause(ctx)
	context.AfterFunc(w.ctx, func() {
		const forLastWords = time.Second
		w.deadline.Lock()
		defer w.deadline.Unlock()
		_ = raw.SetReadDeadline(time.Now()) // it may be closed already
		_ = raw.SetWriteDeadline(time.Now().Add(forLastWords))
	})
	return w
}

func (w *wire) readAhead() {
	const chunks, chunkBytes = 16, 16 << 10
	w.ahead = make(chan []byte, chunks)
	go func() {
		for buffer := make([]byte, chunkBytes); ; {
			n, err := w.Conn.Read(buffer)
			if err != nil {
				w.end(err)
				return
			}
			select {
			case w.ahead <- slices.Clone(buffer[:n]):
			case <-w.ctx.Done():
				return
			}
		}
	}()
}

func (w *wire) Read(into []byte) (int, error) {
	if w.ahead == nil {
		return w.Conn.Read(into)
	}
	for len(w.rest) == 0 {
		select {
		case w.rest = <-w.ahead:
		case <-w.ctx.Done():
			return 0, context.Cause(w.ctx)
		}
	}
	n := copy(into, w.rest)
	w.rest = w.rest[n:]
	return n, nil
}

func (w *wire) Write(data []byte) (written int, err error) {
	const pieceBytes = 64 << 10 // so that a slow client is told from a stalled one
	for piece := range slices.Chunk(data, pieceBytes) {
		w.extendDeadline()
		n, err := w.Conn.Write(piece)
		if written += n; err != nil {
			if errors.Is(err, os.ErrDeadlineExceeded) && w.ctx.Err() == nil {
				err = errStalled
			}
			w.end(err)
			return written, err
		}
	}
	return written, nil
}

func (w *wire) extendDeadline() {
	w.deadline.Lock()
	defer w.deadline.Unlock()
	if w.stall > 0 && w.ahead != nil && w.ctx.Err() == nil {
		_ = w.SetWriteDeadline(time.Now().Add(w.stall)) // the write tells if it is closed
	}
}

func (w *wire) Close() error {
	w.end(net.ErrClosed)
	return w.Conn.Close()
}
