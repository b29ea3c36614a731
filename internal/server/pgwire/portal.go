package pgwire

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/server/pgvalue"
	"stsql/parser"
	"stsql/parser/ast"
)

// heartbeat is how often a client that waits for rows is sent something, so that one which has vanished is noticed.
const heartbeat = 30 * time.Second

// portal is a statement with its arguments, on its way through being executed.
type portal struct {
	text parser.Text
	// Either builtin or statement is set.
	builtin   *builtin
	statement ast.Statement
	formats   formats
	// announces says that each result starts with its fields. Otherwise they must be those that were shown, if isShown.
	announces, isShown bool
	shown              []column.Field

	hasStarted bool
	session    *engine.Session
	// cursor is nil unless the statement is running, and expiry unless it is suspended.
	cursor *engine.Cursor
	expiry *time.Timer
	// copying is set for COPY TO STDOUT.
	copying *pgvalue.CopyFormat
	zone    *time.Location
	// pending has rows to send, from number next on.
	pending *column.Batch
	next    int
	sent    int64
	inRows  bool
}

func (c *conn) newPortal(text parser.Text, arguments []*ast.Argument) (p *portal, err error) {
	p = &portal{text: text}
	if p.builtin, err = c.recognise(text, arguments); p.builtin == nil && err == nil {
		p.statement, err = parser.Parse(text, arguments...)
	}
	return p, err
}

func (p *portal) close() (err error) {
	if p.expiry != nil {
		p.expiry.Stop()
	}
	if p.cursor != nil {
		err = p.cursor.Close()
	}
	p.cursor, p.expiry, p.pending = nil, nil, nil
	return err
}

// isSpent reports whether a portal that has started cannot be executed again. One that has given all its rows can, and gives none.
func (p *portal) isSpent() bool {
	isEmpty := p.text.Start == p.text.End
	return !isEmpty && (!p.inRows || p.copying != nil)
}

// execute goes on until the statement ends or, if limit is positive, until that many more rows have been sent.
func (c *conn) execute(p *portal, limit int64) (err error) {
	p.sent = 0
	if !p.hasStarted {
		p.hasStarted, err = true, c.start(p, limit > 0)
	} else if p.isSpent() {
		return diag.Errorf("this portal has been executed already").Hintf("bind the statement again").OfKind(finishedPortal)
	}
	isSuspended := false
	if err == nil {
		isSuspended, err = c.deliver(p, limit)
	}
	if isSuspended {
		c.backend.Send(&pgproto3.PortalSuspended{})
		return nil
	}
	if failure := p.close(); err == nil {
		err = failure
	}
	if err == nil {
		c.complete(p)
	}
	return err
}

func (c *conn) start(p *portal, mayBeSuspended bool) error {
	if p.builtin != nil {
		rows, err := p.builtin.run()
		if err == nil && rows != nil {
			p.pending, err = rows, c.beginRows(p, engine.Result{Fields: p.builtin.fields})
		}
		return err
	}
	if _, changes := tagOf(p, 0); changes && c.block.isReadOnly {
		return diag.Errorf("the transaction is READ ONLY").OfKind(readOnly)
	}
	p.session = c.session
	statement := p.statement
	switch s := statement.(type) {
	case *ast.CopyFrom:
		return c.copyIn(s)
	case *ast.Copy:
		if s.Path == nil {
			var err error
			if p.copying, err = pgvalue.NewCopyFormat(s.Options); err != nil {
				return err
			}
			statement = s.Query
		}
	case *ast.Set, *ast.Source: // they change the session
		mayBeSuspended = false
	}
	if mayBeSuspended { // the client may run other statements meanwhile
		p.session = c.session.Attach(c.client)
	}
	session := p.session
	p.cursor = engine.Start(c.wire.ctx, func(ctx context.Context, out engine.Output) error { return session.Execute(ctx, statement, out) })
	return nil
}

// deliver passes on what the statement gives.
func (c *conn) deliver(p *portal, limit int64) (isSuspended bool, err error) {
	if p.copying != nil || p.session == c.session {
		limit = 0
	}
	if p.cursor == nil {
		return c.sendRows(p, limit)
	}
	if p.expiry != nil {
		p.expiry.Stop()
	}
	defer c.interruptible(p.cursor.Stop)()
	for beats := time.Tick(heartbeat); err == nil; {
		if isSuspended, err = c.sendRows(p, limit); isSuspended {
			c.expireLater(p)
		}
		if isSuspended || err != nil {
			break
		}
		select {
		case event, open := <-p.cursor.Events:
			if !open {
				return false, nil
			}
			err = c.pass(p, event)
		case <-beats:
			c.backend.Send(&pgproto3.ParameterStatus{Name: "server_encoding", Value: "UTF8"})
			err = c.backend.Flush()
		}
	}
	return isSuspended, err
}

// expireLater stops a suspended query if its client does not come back, since it keeps rows from expiring.
func (c *conn) expireLater(p *portal) {
	if stop := p.cursor.Stop; c.server.StallTimeout > 0 {
		p.expiry = time.AfterFunc(c.server.StallTimeout, func() { stop(diag.From(errStalled).OfKind(queryCancelled)) })
	}
}

func (c *conn) pass(p *portal, event engine.Event) error {
	switch event.Kind {
	case engine.ResultBegins:
		return c.beginRows(p, event.Result)
	case engine.RowsArrive:
		p.pending, p.next = event.Rows, 0
	case engine.TextArrives:
		p.pending, p.next = engine.TextRows(event.Text), 0
		return c.beginRows(p, engine.Result{Fields: engine.TextFields})
	case engine.WarningArrives:
		c.warn(event.Text)
		return c.backend.Flush()
	case engine.RowsPause:
		return c.backend.Flush()
	}
	return nil
}

func (c *conn) beginRows(p *portal, result engine.Result) error {
	sameOID := func(a, b column.Field) bool { return pgvalue.OID(a.Type) == pgvalue.OID(b.Type) }
	_, isScript := p.statement.(*ast.Source)
	switch {
	case p.copying != nil:
		c.beginCopyOut(p.copying, result.Fields)
	case p.announces:
		if p.inRows { // of an earlier statement in a script
			c.sendTag(fmt.Sprint("SELECT ", p.sent))
		}
		p.sent = 0
		c.sendFields(result.Fields, nil)
	case isScript:
		return diag.Errorf("a script that gives rows cannot be a prepared statement").Hintf("send SOURCE as a simple query").OfKind(diag.Unsupported)
	case p.isShown && !slices.EqualFunc(p.shown, result.Fields, sameOID):
		return diag.Errorf("the result no longer has the types that it had when it was prepared").Hintf("prepare the statement again").OfKind(diag.Unsupported)
	}
	p.shown, p.zone, p.inRows = result.Fields, result.Zone, true
	return p.formats.check(len(result.Fields), "column")
}

func (c *conn) sendFields(fields []column.Field, chosen formats) {
	if fields == nil {
		c.backend.Send(&pgproto3.NoData{})
		return
	}
	described := make([]pgproto3.FieldDescription, len(fields))
	for i, field := range fields {
		t := pgvalue.Describe(field.Type)
		described[i] = pgproto3.FieldDescription{
			Name: []byte(strings.ReplaceAll(field.Name, "\x00", "")), DataTypeOID: t.OID, DataTypeSize: t.Size, TypeModifier: t.Modifier,
		}
		if chosen.isBinary(i) {
			described[i].Format = pgproto3.BinaryFormat
		}
	}
	c.backend.Send(&pgproto3.RowDescription{Fields: described})
}

// sendRows sends the pending rows, and reports whether it has stopped at the limit.
func (c *conn) sendRows(p *portal, limit int64) (isAtLimit bool, err error) {
	const flushBytes = 64 << 10
	var row pgvalue.Row
	var message pgproto3.DataRow
	for unflushed := 0; p.pending != nil && p.next < p.pending.Rows && (limit <= 0 || p.sent < limit); p.next, p.sent = p.next+1, p.sent+1 {
		if p.copying != nil {
			c.sendCopyData(p.copying.Encode(row.Encode(p.pending, p.next, p.zone, p.copying.IsBinary)))
		} else {
			message.Values = row.Encode(p.pending, p.next, p.zone, p.formats.isBinary)
			c.backend.Send(&message)
		}
		if unflushed += row.Bytes(); unflushed >= flushBytes || p.next == p.pending.Rows-1 && p.sent > 0 {
			if unflushed, err = 0, c.backend.Flush(); err != nil {
				return false, err
			}
		}
	}
	return limit > 0 && p.sent == limit, nil
}
