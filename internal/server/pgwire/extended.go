package pgwire

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/server/pgvalue"
	"stsql/parser"
	"stsql/parser/ast"
)

// These bound what one client has the server keep.
const (
	maxStatements = 4096
	maxPortals    = 16
)

// prepared is a statement whose parameters have no values yet.
type prepared struct {
	text parser.Text
	// oids has the type of each parameter, or 0 for as long as that is open.
	oids []uint32
	// shown has the fields that the client has been told of, if isShown.
	shown   []column.Field
	isShown bool
}

// extended answers a message of the extended query protocol.
func (c *conn) extended(message pgproto3.FrontendMessage) (err error) {
	var sent *diag.Source
	switch m := message.(type) {
	case *pgproto3.Parse:
		sent = &diag.Source{Text: m.Query}
		err = c.prepare(m, sent)
	case *pgproto3.Bind:
		sent, err = c.withStatement(m.PreparedStatement, func(s *prepared) error { return c.bind(m, s) })
	case *pgproto3.Describe:
		switch m.ObjectType {
		case 'S':
			sent, err = c.withStatement(m.Name, c.describeStatement)
		case 'P':
			sent, err = c.withPortal(m.Name, c.describePortal)
		default:
			err = violation("Describe takes S or P, not %q", m.ObjectType)
		}
	case *pgproto3.Execute:
		if sent, err = c.withPortal(m.Portal, func(p *portal) error { return c.execute(p, int64(int32(m.MaxRows))) }); err != nil {
			c.closePortal(m.Portal) // or another Execute would report that it has ended well
		}
	case *pgproto3.Close:
		err = c.closeObject(m)
	default:
		return violation("a message of the type %T is not expected here", message)
	}
	if err != nil {
		c.skipping = true
		return c.fail(err, sent)
	}
	// A client may send any number of messages before it asks for the answers.
	const mostUnflushed = 256
	if c.unflushed++; c.unflushed < mostUnflushed {
		return nil
	}
	c.unflushed = 0
	return c.backend.Flush()
}

func (c *conn) withStatement(name string, use func(*prepared) error) (*diag.Source, error) {
	if s := c.statements[name]; s != nil {
		return s.text.Source, use(s)
	}
	return nil, diag.Errorf("there is no prepared statement %s", diag.Quote(name)).OfKind(unknownStatement)
}

func (c *conn) withPortal(name string, use func(*portal) error) (*diag.Source, error) {
	if p := c.portals[name]; p != nil {
		return p.text.Source, use(p)
	}
	return nil, diag.Errorf("there is no portal %s", diag.Quote(name)).OfKind(unknownPortal)
}

func (c *conn) prepare(m *pgproto3.Parse, source *diag.Source) error {
	if m.Name == "" {
		delete(c.statements, "")
	} else if c.statements[m.Name] != nil {
		return diag.Errorf("there is a prepared statement %s already", diag.Quote(m.Name)).OfKind(duplicateStatement)
	}
	held := len(source.Text)
	for name, other := range c.statements {
		held += len(name) + len(other.text.Source.Text) + 4*len(other.oids)
	}
	if len(c.statements) == maxStatements || held > 2*maxMessageBytes {
		return diag.Errorf("this client has too many prepared statements").Hintf("close some, or use DEALLOCATE ALL").OfKind(limitExceeded)
	}
	s := &prepared{text: parser.Text{Source: source}}
	switch texts := parser.Split(source); len(texts) {
	case 0:
	case 1:
		s.text = texts[0]
	default:
		return diag.Errorf("a prepared statement cannot be several").Hintf("send them one at a time").OfKind(diag.Syntax)
	}
	s.oids = column.Extend(slices.Clone(m.ParameterOIDs), parser.Parameters(s.text))
	if _, err := c.newPortal(s.text, s.pending()); err != nil {
		return err
	}
	c.statements[m.Name] = s
	c.backend.Send(&pgproto3.ParseComplete{})
	return nil
}

// pending returns arguments that have no values, and the types that are known.
func (s *prepared) pending() []*ast.Argument {
	arguments := make([]*ast.Argument, len(s.oids))
	for i, oid := range s.oids {
		arguments[i] = &ast.Argument{Type: pgvalue.TypeOf(oid), IsPending: true}
	}
	return arguments
}

// settle plans a statement, to find the types of its parameters and its fields.
func (c *conn) settle(s *prepared) ([]column.Field, error) {
	arguments := s.pending()
	p, err := c.newPortal(s.text, arguments)
	if err != nil {
		return nil, err
	}
	fields, err := c.foresee(p)
	for i, argument := range arguments {
		if err == nil && pgvalue.IsOpen(s.oids[i]) {
			s.oids[i] = pgvalue.OID(argument.Type)
		}
	}
	return fields, err
}

func (c *conn) foresee(p *portal) (fields []column.Field, err error) {
	if p.builtin != nil {
		return p.builtin.fields, nil
	}
	err = c.directly(func(ctx context.Context) error {
		fields, err = c.session.Foresee(ctx, p.statement)
		return err
	})
	return fields, err
}

func (c *conn) describeStatement(s *prepared) (err error) {
	if s.shown, err = c.settle(s); err != nil {
		return err
	}
	s.isShown = true
	c.backend.Send(&pgproto3.ParameterDescription{ParameterOIDs: s.oids})
	c.sendFields(s.shown, nil)
	return nil
}

func (c *conn) describePortal(p *portal) (err error) {
	if _, isInsert := p.statement.(*ast.Insert); !p.hasStarted && !isInsert { // which has no fields, and may be long
		if p.shown, err = c.foresee(p); err != nil {
			return err
		}
		p.isShown = true
	}
	if err := p.formats.check(len(p.shown), "column"); err != nil && p.shown != nil {
		return err
	}
	c.sendFields(p.shown, p.formats)
	return nil
}

func (c *conn) bind(m *pgproto3.Bind, s *prepared) error {
	if m.DestinationPortal == "" {
		c.closePortal("")
	} else if c.portals[m.DestinationPortal] != nil {
		return diag.Errorf("there is a portal %s already", diag.Quote(m.DestinationPortal)).OfKind(duplicatePortal)
	}
	if len(c.portals) == maxPortals {
		return diag.Errorf("this client has %d results open, which is the most", maxPortals).Hintf("close some").OfKind(limitExceeded)
	}
	for _, code := range slices.Concat(m.ParameterFormatCodes, m.ResultFormatCodes) {
		if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
			return diag.Errorf("there is no format %d", code).Hintf("use 0 for text, or 1 for binary").OfKind(diag.BadSetting)
		}
	}
	arguments, err := c.arguments(m, s)
	if err != nil {
		return err
	}
	p, err := c.newPortal(s.text, arguments)
	if err != nil {
		return err
	}
	p.formats, p.shown, p.isShown = slices.Clone(m.ResultFormatCodes), s.shown, s.isShown
	c.portals[m.DestinationPortal] = p
	c.backend.Send(&pgproto3.BindComplete{})
	return nil
}

func (c *conn) arguments(m *pgproto3.Bind, s *prepared) ([]*ast.Argument, error) {
	if len(m.Parameters) != len(s.oids) {
		return nil, violation("the statement has %s, and was given %d", diag.Count(len(s.oids), "parameter"), len(m.Parameters))
	}
	written := formats(m.ParameterFormatCodes)
	if err := written.check(len(s.oids), "parameter"); err != nil {
		return nil, err
	}
	arguments := make([]*ast.Argument, len(s.oids))
	for i, data := range m.Parameters {
		if pgvalue.IsOpen(s.oids[i]) && pgvalue.NeedsType(data, written.isBinary(i)) {
			if _, err := c.settle(s); err != nil {
				return nil, err
			}
		}
		arguments[i] = &ast.Argument{Type: pgvalue.TypeOf(s.oids[i]), IsNull: data == nil}
		if data == nil {
			continue
		}
		var err error
		if arguments[i].Text, err = c.values.Read(s.oids[i], data, written.isBinary(i)); err != nil {
			kind := diag.BadText
			if written.isBinary(i) {
				kind = badBinary
			}
			return nil, diag.Errorf("parameter $%d: %s", i+1, diag.From(err).Message).OfKind(kind)
		}
	}
	return arguments, nil
}

// formats says for each value whether it is binary. One entry stands for all, and none for text.
type formats []int16

func (f formats) isBinary(i int) bool {
	return len(f) > 0 && f[min(i, len(f)-1)] == pgproto3.BinaryFormat
}

func (f formats) check(count int, noun string) error {
	if len(f) > 1 && len(f) != count {
		return violation("there are %d formats for %s", len(f), diag.Count(count, noun))
	}
	return nil
}

func (c *conn) closeObject(m *pgproto3.Close) error {
	switch m.ObjectType {
	case 'S':
		delete(c.statements, m.Name)
	case 'P':
		c.closePortal(m.Name)
	default:
		return violation("Close takes S or P, not %q", m.ObjectType)
	}
	c.backend.Send(&pgproto3.CloseComplete{})
	return nil
}

func (c *conn) closePortal(name string) {
	if p := c.portals[name]; p != nil {
		_ = p.close() // nobody wants its result
		delete(c.portals, name)
	}
}

func (c *conn) closePortals() {
	for name := range c.portals {
		c.closePortal(name)
	}
}
