package flink

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"stsql/internal/calendar"
	"stsql/internal/column"
	"stsql/internal/expr"
	"stsql/internal/flink/dialect"
	"stsql/parser/ast"
	"stsql/planner"
)

// job is what becomes one INSERT.
type job struct {
	name    string
	insert  *ast.Insert
	options []ast.Option
	// text is the INSERT or the query as written. It is empty unless the statement is a job in stsql too.
	text string
	// columns has new names for the first of the result.
	columns   []ast.Name
	isBounded bool
}

// translator writes the plan of one job.
type translator struct {
	*exporter
	job
	zone *time.Location
	// handover is nil unless the job goes on from a stopped one.
	handover *handover

	aliases     map[ref]string
	aliasesUsed uniqueNames
	// shifts has how much later than a column's value its rowtime is, if that is the bound of a window.
	shifts map[*expr.Column]int64
}

func (e *exporter) job(j job) error {
	blueprint, err := e.session.Draft(e.ctx, j.insert, j.options)
	if err != nil {
		return err
	}
	if query := j.insert.Query; len(query.OrderBy) > 0 && query.Limit == nil {
		return dialect.Refuse("ORDER BY with no LIMIT", "leave it out, and order the rows where they are read", "ORDER")
	}
	j.isBounded = j.isBounded || e.IsBounded
	t := &translator{
		exporter: e, job: j, aliases: map[ref]string{}, shifts: map[*expr.Column]int64{},
		aliasesUsed: uniqueNames{"window_start": true, "window_end": true, "window_time": true},
	}
	if t.zone, err = calendar.LoadZone(blueprint.Settings["time_zone"]); err != nil {
		return err
	}
	if t.handover, err = t.planHandover(blueprint.Plan); err != nil {
		return err
	}
	t.setProperties(blueprint.Settings)

	plan := blueprint.Plan
	outputs := plan.Root.Columns()[:len(plan.Fields)]
	result, err := t.build(plan.Root, values(outputs...))
	if err != nil {
		return err
	}
	fields := slices.Clone(plan.Fields)
	for i, name := range j.columns {
		fields[i].Name = name.Text
	}
	sink, err := t.sink(blueprint.Target, fields, result.updates)
	if err != nil {
		return err
	}
	var items []string
	for place, field := range sink.fields {
		i := place
		if blueprint.Target != nil {
			i = slices.Index(column.Names(plan.Fields), field.Name)
		}
		item := "NULL"
		if i >= 0 {
			item = result.sql[ref{column: outputs[i]}]
		}
		if i < 0 || sink.types[place] != mustType(field.Type) {
			item = "CAST(" + item + " AS " + sink.types[place] + ")"
		}
		items = append(items, item)
	}
	e.script.Statements = append(e.script.Statements, Statement{"INSERT INTO " + sink.name + "\n" + result.query(items), j.name})
	return nil
}

// mustType is for a type that has been written before.
func mustType(t column.Type) string {
	name, _ := dialect.Type(t)
	return name
}

func (t *translator) setProperties(settings map[string]string) {
	const shortest = 100 * calendar.Millisecond
	interval, _ := calendar.ParseDuration(settings["checkpoint_interval"]) // the engine has written it
	t.set("pipeline.name", t.name)
	t.set("table.local-time-zone", dialect.ZoneName(t.zone))
	t.set("execution.checkpointing.interval", milliseconds(max(interval.Longest(), shortest)))
	// The default is the cores of this machine, which say nothing of the cluster.
	if _, isGiven := t.Settings["parallelism"]; isGiven || slices.ContainsFunc(t.options, func(o ast.Option) bool { return o.Name.Text == "parallelism" }) {
		t.set("parallelism.default", settings["parallelism"])
	} else if t.properties["parallelism.default"] != "" {
		delete(t.properties, "parallelism.default")
		t.add("RESET 'parallelism.default'")
	}
}

func milliseconds(micros int64) string { return fmt.Sprint(micros/calendar.Millisecond, " ms") }

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// plainName makes a name of any text.
func plainName(text string) string {
	const longest = 40
	name := []rune(strings.Trim(notInName.ReplaceAllString(text, "_"), "_"))
	if len(name) == 0 {
		return "value"
	}
	return string(name[:min(len(name), longest)])
}

// alias returns the name that a column has in all the job's views.
func (t *translator) alias(r ref) string {
	if t.aliases[r] == "" {
		name := plainName(r.column.String())
		if r.isRowtime {
			name += "_rowtime"
		}
		t.aliases[r] = dialect.Name(t.aliasesUsed.take(name))
	}
	return t.aliases[r]
}

// createView adds a view, and returns its name.
func (t *translator) createView(query string) string {
	name := dialect.Name(t.names.take(plainName(t.name) + "_step"))
	t.add("CREATE TEMPORARY VIEW " + name + " AS\n" + query)
	return name
}

const ttlAlternative = "leave it out, and bound the state by the clock with --property table.exec.state.ttl=1h"

func refuseTTL() error { return dialect.Refuse("state_ttl", ttlAlternative, "STATE_TTL") }

// isPlanned reports whether a column is one with which the planner only breaks ties.
func isPlanned(c *expr.Column) bool {
	return slices.Contains([]string{"$position", "$tie", "$branch", "$order"}, c.Name)
}

func ownKeys(keys []planner.SortKey) []planner.SortKey {
	return slices.DeleteFunc(slices.Clone(keys), func(key planner.SortKey) bool { return isPlanned(key.Column) })
}
