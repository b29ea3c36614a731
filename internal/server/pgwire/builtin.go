package pgwire

import (
	"regexp"
	"strings"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/server/pgcatalog"
	"stsql/parser"
	"stsql/parser/ast"
)

// builtin is a statement of PostgreSQL's that clients send unasked, and that is answered without the engine.
type builtin struct {
	tag    string
	fields []column.Field
	// run returns nil if there are no fields.
	run func() (*column.Batch, error)
}

// block is a transaction block. Each statement in it takes effect at once, so it only has to know whether any has.
type block struct{ isOpen, isReadOnly, hasChanges bool }

var (
	beginForm      = form(`(?:BEGIN(?: WORK| TRANSACTION)?|START TRANSACTION)(?:,? (?:READ WRITE|READ ONLY|ISOLATION LEVEL READ (?:UN)?COMMITTED))*`)
	isolationForm  = form(`(?:BEGIN|START|SET)\b.* ISOLATION LEVEL (?:SERIALIZABLE|REPEATABLE READ).*`)
	sessionForm    = form(`SET (?:SESSION CHARACTERISTICS AS )?TRANSACTION ISOLATION LEVEL READ (?:UN)?COMMITTED`)
	commitForm     = form(`(?:COMMIT|END)(?: WORK| TRANSACTION)?`)
	rollbackForm   = form(`(?:ROLLBACK|ABORT)(?: WORK| TRANSACTION)?`)
	setForm        = form(`SET (?:SESSION )?(\w+) ?(?:=|TO\b) ?(.+)`)
	showForm       = form(`SHOW (\w+|TIME ZONE|TRANSACTION ISOLATION LEVEL)`)
	resetForm      = form(`(RESET|DISCARD) (\w+)`)
	deallocateForm = form(`DEALLOCATE (?:PREPARE )?("[^"]+"|\w+)`)
)

// form matches a whole statement, in which a space stands for any white space.
func form(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?is)^` + strings.ReplaceAll(pattern, " ", `(?:\s+)`) + `$`)
}

// recognise returns nil for a statement that is the engine's to run.
func (c *conn) recognise(text parser.Text, arguments []*ast.Argument) (*builtin, error) {
	const longest = 64 << 10
	sql := strings.TrimSpace(strings.TrimSuffix(text.Source.Text[text.Start:text.End], ";"))
	if sql == "" {
		return action("", func() error { return nil }), nil
	}
	if len(sql) > longest {
		return nil, nil
	}
	if b, err := c.recogniseCommand(sql); b != nil || err != nil {
		return b, err
	}
	query, err := pgcatalog.Recognise(sql, arguments)
	if query == nil {
		return nil, err
	}
	return answer(query.Columns, func() [][]any {
		return query.Rows(pgcatalog.World{Objects: c.session.Objects, Setting: c.show, Process: c.id})
	}), nil
}

func (c *conn) recogniseCommand(sql string) (*builtin, error) {
	switch {
	case beginForm.MatchString(sql):
		tag, words := "BEGIN", strings.ToUpper(sql)
		if strings.HasPrefix(words, "START") {
			tag = "START TRANSACTION"
		}
		return action(tag, func() error { return c.beginBlock(strings.Contains(words, "ONLY")) }), nil
	case isolationForm.MatchString(sql):
		return nil, diag.Errorf("only the isolation level READ COMMITTED is supported").Hintf(noTransactions).OfKind(diag.Unsupported)
	case sessionForm.MatchString(sql):
		return action("SET", func() error { return nil }), nil
	case commitForm.MatchString(sql):
		return action("COMMIT", func() error { return c.endBlock(false) }), nil
	case rollbackForm.MatchString(sql):
		return action("ROLLBACK", func() error { return c.endBlock(true) }), nil
	}
	if m := setForm.FindStringSubmatch(sql); m != nil && isVariable(m[1]) {
		return action("SET", func() error { return c.set(m[1], unquote(m[2])) }), nil
	}
	if m := showForm.FindStringSubmatch(sql); m != nil {
		if name := canonical(m[1]); c.show(name) != nil {
			return answer([]string{name}, func() [][]any { return [][]any{{c.show(name)}} }), nil
		}
	}
	// Drivers that cache prepared statements forget them when they see one of the tags with ALL.
	if m := resetForm.FindStringSubmatch(sql); m != nil {
		tag, discards := "RESET", strings.EqualFold(m[1], "DISCARD")
		if discards {
			tag = "DISCARD ALL"
		}
		return action(tag, func() error { return c.reset(discards, m[2]) }), nil
	}
	if m := deallocateForm.FindStringSubmatch(sql); m != nil && strings.EqualFold(m[1], "ALL") {
		return action("DEALLOCATE ALL", func() error {
			clear(c.statements)
			return nil
		}), nil
	} else if m != nil {
		return action("DEALLOCATE", func() error { return c.deallocate(m[1]) }), nil
	}
	return nil, nil
}

func unquote(value string) string {
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	return value
}

func action(tag string, do func() error) *builtin {
	return &builtin{tag: tag, run: func() (*column.Batch, error) { return nil, do() }}
}

// answer makes a query whose columns are all texts.
func answer(names []string, rows func() [][]any) *builtin {
	b := new(builtin)
	for _, name := range names {
		b.fields = append(b.fields, column.Field{Name: name, Type: column.Varchar})
	}
	b.run = func() (*column.Batch, error) {
		builder := convert.NewBuilder(b.fields, time.UTC)
		for _, row := range rows() {
			if err := builder.AddRow(row...); err != nil {
				return nil, err
			}
		}
		return builder.Batch()
	}
	return b
}

func (c *conn) deallocate(name string) error {
	_, err := c.withStatement(strings.Trim(name, `"`), func(*prepared) error { return nil })
	delete(c.statements, strings.Trim(name, `"`))
	return err
}

const noTransactions = "stsql has no transactions of several statements: each takes effect at once; turn on autocommit"

// noteChange is called after a statement that ROLLBACK could not undo.
func (c *conn) noteChange() {
	if c.block.isOpen && !c.block.hasChanges {
		c.block.hasChanges = true
		c.warn("this statement has taken effect, and ROLLBACK will not undo it; " + noTransactions)
	}
}

func (c *conn) beginBlock(isReadOnly bool) error {
	if c.block.isOpen {
		c.warn("there has been a BEGIN already")
	}
	c.block.isOpen, c.block.isReadOnly = true, isReadOnly || c.block.isReadOnly
	return nil
}

func (c *conn) endBlock(rollsBack bool) error {
	if !c.block.isOpen {
		c.warn("there has been no BEGIN, so there is nothing to commit or to undo")
	}
	c.closePortals()
	hadChanges := c.block.hasChanges
	if c.block = (block{}); rollsBack && hadChanges {
		return diag.Errorf("cannot roll back: the statements since BEGIN have taken effect").Hintf(noTransactions).OfKind(diag.Unsupported)
	}
	return nil
}
