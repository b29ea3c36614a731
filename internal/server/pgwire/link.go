package pgwire

import (
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"
)

// Link carries the frames of stsql's own shell, each in a CopyData message. One goroutine may send while another receives.
type Link interface {
	Send(frame []byte) error
	// Receive returns a frame that the caller may keep.
	Receive() ([]byte, error)
}

type link struct {
	conn  *conn
	first []byte
}

func (l *link) Send(frame []byte) error {
	l.conn.backend.Send(&pgproto3.CopyData{Data: frame})
	return l.conn.backend.Flush()
}

func (l *link) Receive() ([]byte, error) {
	if frame := l.first; frame != nil {
		l.first = nil
		return frame, nil
	}
	message, err := l.conn.receive()
	if data, ok := message.(*pgproto3.CopyData); ok {
		return slices.Clone(data.Data), nil
	} else if err == nil {
		err = violation("a shell has sent a message of the type %T", message)
	}
	return nil, err
}
