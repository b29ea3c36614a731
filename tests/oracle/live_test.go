package oracle

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"stsql/parser/ast"
)

// liveCase is a script that feeds jobs and looks at their result along the way.
// Its rows are the last answer that had any.
type liveCase struct {
	*testCase
	streams      []*stream // as they are at the start
	statements   []string
	expectations []expectation // one for each query among the statements
	answer       []string      // at the end
}

type expectation struct {
	statement int
	query     string
	check     func(rows [][]string) error
	rows      []string // if they are certain
}

func (c *liveCase) store(dir string) (statements []string, err error) {
	for _, s := range c.streams {
		setup, err := s.store(dir)
		if err != nil {
			return nil, err
		}
		statements = append(statements, setup...)
	}
	return append(statements, c.statements...), nil
}

func (c *liveCase) check(ctx context.Context, statements []ast.Statement) error {
	for _, s := range c.settings {
		results, err := run(ctx, s, statements)
		if err == nil {
			err = c.checkResults(results)
		}
		if err != nil {
			return fmt.Errorf("with %v: %w", s, err)
		}
	}
	return nil
}

func (c *liveCase) answers() [][]string {
	return each(c.expectations, func(e expectation) []string { return e.rows })
}

func (c *liveCase) checkResults(results []*output) error {
	if len(results) != len(c.expectations) {
		return fmt.Errorf("got %d results, want %d", len(results), len(c.expectations))
	}
	for i, e := range c.expectations {
		if err := e.check(results[i].rows); err != nil {
			return fmt.Errorf("statement %d, query %d of %d (%.30q): %w", e.statement, i+1, len(results), e.query, err)
		}
	}
	return nil
}

func (c *liveCase) isPartOfAnswer(rows [][]string) error {
	if extra := without(c.lines(rows), c.answer); len(extra) > 0 {
		return fmt.Errorf("an append-only result has rows that are not in the final answer%s", sample("extra", extra))
	}
	return nil
}

// addsUpTo takes rows that begin with op.
func (c *liveCase) addsUpTo(changes [][]string, want []string) error {
	var table []string
	// A row is taken back exactly as it was given, so its last bits are not dropped until the end.
	held := map[string][][]string{}
	for _, change := range changes {
		switch key := fmt.Sprintf("%q", change[1:]); {
		case change[0] == "+":
			held[key] = append(held[key], change[1:])
		case len(held[key]) == 0:
			return fmt.Errorf("a row is taken back that is not there: %s", key)
		default:
			held[key] = held[key][1:]
		}
	}
	for _, rows := range held {
		table = append(table, c.lines(rows)...)
	}
	return sameRows(table, want)
}

const lateRowsSQL = `SELECT late, bad, kept FROM (SELECT SUM(late_rows) AS late, SUM(bad_rows) AS bad FROM sys.jobs) j
JOIN (SELECT COUNT(*) AS kept FROM sys.rejected WHERE reason = 'late') r ON TRUE`

func (c *liveCase) hasLateRows(rows [][]string) error {
	late := strconv.Itoa(c.tally.late())
	if c.looseLate {
		late = rows[0][0]
	}
	if want := []string{late, "0", late}; !slices.Equal(rows[0], want) {
		return fmt.Errorf("the late and bad rows of sys.jobs, and the late ones of sys.rejected, are %v, want %v", rows[0], want)
	}
	return nil
}
