package pgwire

import (
	"fmt"

	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/parser/ast"
)

// complete tells the client what a statement has done.
func (c *conn) complete(p *portal) {
	var written int64
	if p.session != nil {
		written = p.session.Written()
	}
	tag, changes := tagOf(p, written)
	if changes {
		c.noteChange()
	}
	switch {
	case p.copying != nil:
		c.endCopyOut(p.copying)
	case p.inRows:
		tag = fmt.Sprint("SELECT ", p.sent)
	case tag == "":
		c.backend.Send(&pgproto3.EmptyQueryResponse{})
		return
	}
	c.sendTag(tag)
}

func (c *conn) sendTag(tag string) {
	c.backend.Send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
}

// tagOf returns what PostgreSQL would call a statement, and whether it changes anything but the session.
func tagOf(p *portal, written int64) (tag string, changes bool) {
	switch s := p.statement.(type) {
	case nil:
		return p.builtin.tag, false
	case *ast.Insert:
		return fmt.Sprint("INSERT 0 ", written), true
	case *ast.Delete:
		return fmt.Sprint("DELETE ", written), true
	case *ast.Copy:
		return fmt.Sprint("COPY ", written), s.Path != nil
	case *ast.CopyFrom:
		return fmt.Sprint("COPY ", written), true
	case *ast.Drop:
		return "DROP " + s.Kind, true
	case *ast.CreateStream:
		return "CREATE STREAM", true
	case *ast.CreateTable:
		return "CREATE TABLE", true
	case *ast.CreateView:
		return "CREATE VIEW", true
	case *ast.CreateMaterializedView:
		return "CREATE MATERIALIZED VIEW", true
	case *ast.CreateJob:
		return "CREATE JOB", true
	case *ast.JobCommand:
		return s.Verb, s.Verb == "PAUSE" || s.Verb == "RESUME"
	case *ast.AdvanceWatermark:
		return "ADVANCE", true
	case *ast.Source:
		return "SOURCE", true
	case *ast.Set:
		return "SET", false
	}
	return "SELECT 0", false
}
