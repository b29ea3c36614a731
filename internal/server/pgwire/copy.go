package pgwire

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/server/pgvalue"
	"stsql/parser/ast"
)

// copyIn is COPY FROM STDIN. Like INSERT, it adds all the rows or none.
func (c *conn) copyIn(statement *ast.CopyFrom) error {
	format, err := pgvalue.NewCopyFormat(statement.Options)
	if err != nil {
		return err
	}
	read := func(ctx context.Context, fields []column.Field) (*column.Batch, error) {
		overall, each := copyCodes(format, fields)
		c.backend.Send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
		if err := c.backend.Flush(); err != nil {
			return nil, err
		}
		rows := convert.NewBuilder(fields, c.session.Zone())
		hasRoom := func() error { return c.session.CheckRoom(rows.Bytes()) }
		if err := format.Decode(bufio.NewReader(&copyData{conn: c, ctx: ctx}), fields, rows, hasRoom); err != nil {
			return nil, err
		}
		return rows.Batch()
	}
	return c.directly(func(ctx context.Context) error {
		return c.session.Load(ctx, statement.Target, statement.Columns, notices{conn: c}, func(fields []column.Field) (*column.Batch, error) { return read(ctx, fields) })
	})
}

// notices is the Output of a statement that gives nothing but warnings.
type notices struct {
	engine.Output
	conn *conn
}

func (n notices) Warn(message string) { n.conn.warn(message) }

// copyData reads what a client sends for COPY.
type copyData struct {
	conn    *conn
	ctx     context.Context
	rest    []byte
	isEnded bool
}

func (d *copyData) Read(into []byte) (int, error) {
	for len(d.rest) == 0 {
		if d.isEnded {
			return 0, io.EOF
		}
		message, err := d.conn.receive()
		if errors.Is(err, io.EOF) { // only CopyDone ends the data, or a part of it would be stored
			return 0, errors.New("the client has left in the middle of a COPY")
		}
		if err = cmp.Or(err, d.ctx.Err()); err != nil {
			return 0, err
		}
		switch message := message.(type) {
		case *pgproto3.CopyData:
			d.rest = message.Data
		case *pgproto3.CopyDone:
			d.isEnded = true
		case *pgproto3.CopyFail:
			return 0, diag.Errorf("the client has given up the COPY: %s", diag.Shorten(message.Message, 200)).OfKind(queryCancelled)
		case *pgproto3.Flush, *pgproto3.Sync: // a client sends them before it knows that the statement is a COPY
		default:
			return 0, violation("a message of the type %T has come in the middle of a COPY", message)
		}
	}
	n := copy(into, d.rest)
	d.rest = d.rest[n:]
	return n, nil
}

func copyCodes(format *pgvalue.CopyFormat, fields []column.Field) (overall byte, each []uint16) {
	each = make([]uint16, len(fields))
	if format.IsBinary(0) {
		overall = pgproto3.BinaryFormat
	}
	for i := range each {
		each[i] = uint16(overall)
	}
	return overall, each
}

func (c *conn) beginCopyOut(format *pgvalue.CopyFormat, fields []column.Field) {
	overall, each := copyCodes(format, fields)
	c.backend.Send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	c.sendCopyData(format.Start(fields))
}

func (c *conn) endCopyOut(format *pgvalue.CopyFormat) {
	c.sendCopyData(format.End())
	c.backend.Send(&pgproto3.CopyDone{})
}

func (c *conn) sendCopyData(data []byte) {
	if len(data) > 0 {
		c.backend.Send(&pgproto3.CopyData{Data: data})
	}
}
