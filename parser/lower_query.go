package parser

import (
	mysql "github.com/pingcap/tidb/pkg/parser/ast"

	"stsql/parser/ast"
)

func (l *lowerer) query(node mysql.Node) *ast.Query {
	query, ok := take[*ast.Query](l)
	if !ok || !l.enter() {
		return nil
	}
	defer l.leave()
	switch node := node.(type) {
	case *mysql.SelectStmt:
		l.with(query, node.With)
		query.Body = l.branch(node)
		l.orderBy(query, node.OrderBy)
	case *mysql.SetOprStmt:
		l.with(query, node.With)
		query.Body = l.union(node.SelectList.Selects)
		l.orderBy(query, node.OrderBy)
	default:
		l.unknown()
	}
	return query
}

func (l *lowerer) with(query *ast.Query, clause *mysql.WithClause) {
	if clause != nil {
		for i, table := range clause.CTEs {
			query.With[i].Query = l.query(table.Query.Query)
		}
	}
}

func (l *lowerer) orderBy(query *ast.Query, clause *mysql.OrderByClause) {
	if clause != nil {
		for i, item := range clause.Items {
			query.OrderBy[i].Expr = l.expr(item.Expr)
		}
	}
}

// union keeps a run of one kind of UNION flat. Where the kind changes, all before it is one branch.
func (l *lowerer) union(branches []mysql.Node) ast.Body {
	body := l.branch(branches[0])
	var run *ast.Union
	for _, branch := range branches[1:] {
		union, ok := take[*ast.Union](l)
		if !ok {
			return nil
		}
		if run == nil || run.Distinct != union.Distinct {
			union.Branches = []ast.Body{body}
			run, body = union, union
		}
		run.Branches = append(run.Branches, l.branch(branch))
	}
	return body
}

func (l *lowerer) branch(node mysql.Node) ast.Body {
	note, _ := take[any](l)
	if block, ok := node.(*mysql.SelectStmt); ok {
		switch note := note.(type) {
		case *ast.Select:
			return l.selectBlock(note, block)
		case *ast.Values:
			return note
		case innerQuery:
			if source, ok := block.From.TableRefs.Left.(*mysql.TableSource); ok {
				return l.query(source.Source)
			}
		}
	}
	l.unknown()
	return nil
}

func (l *lowerer) selectBlock(block *ast.Select, node *mysql.SelectStmt) *ast.Select {
	for i, field := range node.Fields.Fields {
		block.Items[i].Expr = l.expr(field.Expr)
	}
	block.From = l.relation(node.From.TableRefs)
	block.Where = l.expr(node.Where)
	if node.GroupBy != nil {
		for _, item := range node.GroupBy.Items {
			block.GroupBy = append(block.GroupBy, l.expr(item.Expr))
		}
	}
	if node.Having != nil {
		block.Having = l.expr(node.Having.Expr)
	}
	return block
}

func (l *lowerer) relation(node mysql.ResultSetNode) ast.Relation {
	switch node := node.(type) {
	case *mysql.Join:
		if node.Right == nil { // how TiDB holds a single relation
			return l.relation(node.Left)
		}
		return l.join(node)
	case *mysql.TableSource:
		note, _ := take[any](l)
		switch note := note.(type) {
		case noRelation:
			return nil
		case *ast.Windows:
			note.Input = l.relation(node)
			return note
		case *ast.Subquery:
			note.Query = l.query(node.Source)
			return note
		case *ast.OrderCall:
			note.Input = l.relation(node)
			return note
		case ast.Relation:
			return note
		}
	}
	l.unknown()
	return nil
}

func (l *lowerer) join(node *mysql.Join) ast.Relation {
	if !l.enter() {
		return nil
	}
	defer l.leave()
	left := l.relation(node.Left)
	join, ok := take[*ast.Join](l)
	if !ok {
		return nil
	}
	join.Left, join.Right = left, l.relation(node.Right)
	if node.On != nil {
		join.On = l.expr(node.On.Expr)
	}
	return join
}
