package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/parser/ast"
	"stsql/planner"
)

// mayCreate reports whether a CREATE statement has work to do.
func (s *Session) mayCreate(create ast.Creation, kind string) (bool, error) {
	if strings.HasPrefix(strings.ToLower(create.Name.Text), planner.SystemPrefix) {
		return false, diag.At(create.Name.Pos, "names that start with %s are stsql's own", planner.SystemPrefix)
	}
	switch existing := s.catalog.Lookup(create.Name.Text); {
	case existing == nil || create.OrReplace && existing.Kind() == kind:
		return true, nil
	case create.IfNotExists:
		return false, nil
	case existing.Kind() == kind:
		return false, diag.At(create.Name.Pos, "%s %s already exists", kind, existing.ObjectName()).OfKind(diag.Exists).Hintf("use CREATE OR REPLACE, or drop it first")
	default:
		return false, diag.At(create.Name.Pos, "%s already exists as a %s", existing.ObjectName(), existing.Kind()).OfKind(diag.Exists).Hintf("drop it first")
	}
}

// objectOrigin is that of a new object, whose paths must mean the same whichever folder stsql is next started in.
func (s *Session) objectOrigin() catalog.Origin {
	origin := s.origin()
	if absolute, err := filepath.Abs(origin.Dir); err == nil && s.Durable() {
		origin.Dir = absolute
	}
	return origin
}

// jobsUsing returns the jobs and materialized views that read or write an object.
func (s *Session) jobsUsing(object catalog.Object) []catalog.Object {
	return slices.DeleteFunc(s.catalog.Users(object), func(user catalog.Object) bool { return user.Kind() == "view" })
}

// refuseInUse returns an error if jobs use an object that is about to change under them.
func (s *Session) refuseInUse(old catalog.Object) error {
	if users := s.jobsUsing(old); len(users) > 0 {
		return diag.Errorf("cannot replace %s %s: it is used by %s", old.Kind(), old.ObjectName(), catalog.List(users)).OfKind(diag.InUse).Hintf("drop those first")
	}
	return nil
}

// put adds an object, unless it replaces one in a way that breaks a view. Save commits what define adds.
func (s *Session) put(ctx context.Context, r *record, save func(define func(*store.Txn)) error) error {
	changed, before := []*record{r}, s.catalog
	s.catalog = before.Clone()
	defer func() { s.catalog = before }()
	s.catalog.Put(r.object)
	for _, user := range s.catalog.Users(r.object) {
		if view, ok := user.(*catalog.View); ok {
			checked := *view
			if err := planner.CheckView(s.environment(ctx), &checked); err != nil {
				return diag.Errorf("replacing %s would break view %s: %s", r.object.ObjectName(), view.Name, diag.From(err).Message).
					Hintf("drop or change that view first")
			}
			changed = append(changed, s.newRecord(&checked, true))
		}
	}
	err := save(func(txn *store.Txn) {
		for _, each := range changed {
			each.put(txn)
		}
	})
	if err != nil {
		return err
	}
	s.catalog = before
	for _, each := range changed {
		s.register(each)
	}
	return nil
}

func (s *Session) createView(ctx context.Context, create *ast.CreateView) error {
	if wanted, err := s.mayCreate(create.Creation, "view"); !wanted {
		return err
	}
	view := s.newView(create)
	if err := planner.CheckView(s.environment(ctx), &view); err != nil {
		return err
	}
	if old, ok := s.catalog.Lookup(view.Name).(*catalog.View); ok && (old.SQL() != view.SQL() || old.Dir != view.Dir) {
		if err := s.refuseInUse(old); err != nil {
			return err
		}
	}
	return s.put(ctx, s.newRecord(&view, true), s.change)
}

func (s *Session) newView(create *ast.CreateView) catalog.View {
	view := catalog.View{Name: create.Name.Text, Columns: create.Columns, Query: create.Query, QueryText: create.QueryText, Origin: s.objectOrigin()}
	for _, name := range create.Columns {
		view.ColumnNames = append(view.ColumnNames, name.Text)
	}
	return view
}
