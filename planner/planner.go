// Package planner turns a query into a plan: it resolves names and types into a logical plan,
// rewrites that, and cuts it into stages. It is not part of stsql's public API.
package planner

import (
	"maps"
	"slices"
	"sync/atomic"

	"stsql/catalog"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/expr"
	"stsql/parser/ast"
)

// Environment is what a query is planned against.
type Environment struct {
	Catalog *catalog.Catalog
	Sources Sources
	Expr    expr.Env
	Origin  catalog.Origin
	// SkipsErrors is on_error = 'skip', for streams that do not say.
	SkipsErrors bool
	// StateTTL is state_ttl in microseconds, or 0.
	StateTTL int64
	// IsJob says that the query runs in the background, and so is continuous even with no EMIT.
	IsJob bool
	// Revision counts the queries that the job has had before this one.
	Revision int
}

// Sources connects streams with their data.
type Sources interface {
	// Open returns the source of a stream, without reading it.
	Open(stream *catalog.Stream) (connector.Source, error)
	// Infer returns the stream of a file that has no declaration or, if path is empty, of standard input.
	Infer(path string, origin catalog.Origin) (*catalog.Stream, error)
	// System returns the stream of a name that starts with "sys.".
	System(name string) (*catalog.Stream, error)
}

// Plan is a query that is ready to run.
type Plan struct {
	Fields []column.Field
	Root   Node
	// Stages lists each stage after those that it reads. The last has one partition and gives the result.
	Stages   []*Stage
	Warnings []string
	// Uses has the names, in lower case, of the objects that the query reads.
	Uses []string
	Mode Mode
	// Updates says that rows of the result may be taken back.
	Updates bool
	// Order is how the table that the changes add up to is to be shown. Its columns are Root's.
	Order []SortKey
	// Relays says that the result has a last, further column of arrival watermarks, and that the
	// last stage's watermark is that of the target's event time.
	Relays bool
	// StepTime is where the plan's expressions look for the time of the step.
	StepTime *atomic.Int64
}

// binder holds what is in force at one place in a query while that is turned into nodes.
// Nested parts get a changed copy.
type binder struct {
	Environment
	*findings
	mode         Mode
	outermost    *ast.Query
	commonTables *commonTable
	watermark    *watermarkClause
	views        []*catalog.View // those being expanded
	inJoin       bool            // columns are then shown with their stream's name
	// readsVersions says that a table is wanted as the log of its versions.
	readsVersions bool
}

// findings is what the whole of a query adds up to.
type findings struct {
	relations int
	uses      map[string]bool
	warnings  []string
	// shown is the outermost ORDER BY, and cut the outermost LIMIT, if they are left for the changes.
	shown []SortKey
	cut   *Limit
}

// newBinder returns the binder of a statement. Query is nil if it only checks a definition.
func newBinder(env Environment, query *ast.Query) *binder {
	b := &binder{Environment: env, findings: &findings{uses: map[string]bool{}}, outermost: query}
	if query != nil {
		b.mode = modeOf(query.Emit, env.IsJob)
	}
	b.Expr.Continuous, b.Expr.StepTime = b.mode != Bounded, new(atomic.Int64)
	b.Expr.StepTime.Store(env.Expr.Now)
	return b
}

// Query plans a query.
func Query(env Environment, query *ast.Query) (*Plan, error) {
	b := newBinder(env, query)
	r, err := b.query(query)
	if err == nil {
		r, err = b.complete(r)
	}
	if err != nil {
		return nil, err
	}
	return b.finish(r, r.fields(), asExprs(r.visible()), handoff{})
}

// CheckView resolves a view's query, and notes in the view its columns and the objects that it uses.
func CheckView(env Environment, view *catalog.View) error {
	b := newBinder(env, nil)
	r, err := b.view(view)
	if err == nil {
		view.Fields, view.Uses = r.fields(), slices.Sorted(maps.Keys(b.uses))
	}
	return err
}

// CheckStream resolves a stream's computed columns and its watermark, and returns all its columns.
func CheckStream(env Environment, stream *catalog.Stream) ([]column.Field, error) {
	b := newBinder(env, nil)
	b.readsVersions = stream.PrimaryKey != nil && stream.Watermark != nil
	r, err := b.stream(stream, "")
	if err != nil {
		return nil, err
	}
	return r.fields(), nil
}

// complete settles a result that must not show its changes, or whose order would vary for no good reason.
func (b *binder) complete(r *relation) (*relation, error) {
	if b.unscatter(r) {
		return r, nil
	}
	if updates := Updates(r.node); updates && b.mode == Final || !updates && r.flow == grouped {
		return b.settle(r)
	}
	return r, nil
}

// handoff is what a job's result carries for the jobs that read it.
type handoff struct {
	order bool
	// time, if set, is the event time whose watermark is relayed.
	time *EventTime
}

// finish makes the plan that gives exprs as fields.
func (b *binder) finish(r *relation, fields []column.Field, exprs []expr.Expr, carried handoff) (*Plan, error) {
	root := &Project{Input: r.node, Exprs: slices.Clone(exprs)}
	for i, field := range fields {
		c, ok := exprs[i].(*expr.Column)
		if !ok || c.Name != field.Name || slices.Contains(root.Output, c) {
			c = expr.NewColumn(field.Name, field.Type)
		}
		root.Output = append(root.Output, c)
	}
	if carried.order {
		tie, err := b.tieBreaker(r, carried.time)
		if err != nil {
			return nil, err
		}
		root.Exprs, root.Output = append(root.Exprs, tie), append(root.Output, expr.NewColumn(tieName, column.Bytes))
	}
	var clock Clock
	if t := carried.time; t != nil {
		root.Exprs, root.Output = append(root.Exprs, t.arrival()), append(root.Output, expr.NewColumn("_watermark", column.Timestamp))
		clock = t.clock()
	}
	plan := &Plan{
		Fields: fields, Root: optimise(root), Uses: slices.Sorted(maps.Keys(b.uses)), Mode: b.mode,
		Order: root.keysOf(b.shown), Relays: carried.time != nil, StepTime: b.Expr.StepTime,
	}
	if err := b.checkClock(plan.Root); err != nil {
		return nil, err
	}
	plan.Updates, plan.Warnings = Updates(plan.Root), append(b.warnings, b.unboundedState(plan.Root)...)
	var err error
	if plan.Root, err = b.showChanges(plan.Root, root.keysOf(r.key.sortKeys(exprs))); err != nil {
		return nil, err
	}
	plan.Stages = cutIntoStages(plan.Root, b.SkipsErrors)
	plan.Stages[len(plan.Stages)-1].Clock = clock
	return plan, nil
}

// keysOf returns keys in terms of the projection's output, as far as it has them.
func (n *Project) keysOf(keys []SortKey) (found []SortKey) {
	for _, key := range keys {
		i := slices.Index(n.Exprs, expr.Expr(key.Column))
		if i < 0 {
			break
		}
		key.Column = n.Output[i]
		found = append(found, key)
	}
	return found
}
