package engine

import (
	"context"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/internal/diag"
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
		return false, diag.At(create.Name.Pos, "%s %s already exists", kind, existing.ObjectName()).Hintf("use CREATE OR REPLACE, or drop it first")
	default:
		return false, diag.At(create.Name.Pos, "%s already exists as a %s", existing.ObjectName(), existing.Kind()).Hintf("drop it first")
	}
}

// put adds an object, unless it replaces one that jobs use, or in a way that breaks a view.
func (s *Session) put(ctx context.Context, object catalog.Object) error {
	old, users := s.catalog.Lookup(object.ObjectName()), s.catalog.Users(object)
	if running := slices.DeleteFunc(slices.Clone(users), func(user catalog.Object) bool { return user.Kind() == "view" }); len(running) > 0 {
		if old.SQL() == object.SQL() && s.jobs.named(old.ObjectName()) == nil {
			return nil
		}
		return diag.Errorf("cannot replace %s %s: it is used by %s", old.Kind(), old.ObjectName(), catalog.List(running)).Hintf("drop those first")
	}
	s.catalog.Put(object)
	checked := make([]catalog.View, len(users))
	for i, user := range users {
		checked[i] = *user.(*catalog.View)
		if err := planner.CheckView(s.environment(ctx), &checked[i]); err != nil {
			s.catalog.Put(old)
			return diag.Errorf("replacing %s would break view %s: %s", old.ObjectName(), user.ObjectName(), diag.From(err).Message).
				Hintf("drop or change that view first")
		}
	}
	for i := range checked {
		s.catalog.Put(&checked[i])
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
	return s.put(ctx, &view)
}

func (s *Session) newView(create *ast.CreateView) catalog.View {
	return catalog.View{Name: create.Name.Text, Columns: create.Columns, Query: create.Query, QueryText: create.QueryText, Dir: s.config.Dir}
}

func (s *Session) drop(ctx context.Context, drop *ast.Drop, out Output) error {
	object, err := s.catalog.Find(drop.Name.Text)
	switch {
	case err != nil && drop.IfExists:
		return nil
	case err != nil && drop.Kind == "JOB":
		_, err = s.jobs.find(drop.Name)
		return err
	case err != nil:
		return err
	case !strings.EqualFold(object.Kind(), drop.Kind):
		return diag.Errorf("%s is a %s", object.ObjectName(), object.Kind()).Hintf("use DROP %s", strings.ToUpper(object.Kind()))
	}
	if err := s.catalog.Drop(object); err != nil {
		return err
	}
	j := s.jobs.named(object.ObjectName())
	if j == nil {
		return nil
	}
	s.jobs.remove(j)
	return s.jobs.spread(ctx, out, j.target)
}
