// Package flink translates a pipeline into a script of Flink's SQL.
//
// The statements of the pipeline declare their objects in a session of their own, and each job is planned but not started.
// Its logical plan is then written from the root down: a node is told which columns are wanted of it, so the hidden ones
// that only stsql's operators need are never asked for. A node that has no faithful translation is refused.
package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/internal/flink/dialect"
	"stsql/parser"
	"stsql/parser/ast"
)

// Options say how to translate.
type Options struct {
	// Settings are stsql's, and Properties Flink's.
	Settings, Properties map[string]string
	// Results is the folder for the results that have no target. If it is empty they are printed.
	Results string
	// IsBounded has every job end at the offsets that its topics have when it starts.
	IsBounded bool
	// FromData, if set, is the data folder of stopped jobs, from which those of the same names go on.
	FromData string
	// RevealsSecrets writes passwords out. Otherwise each is a ${NAME} to fill in.
	RevealsSecrets bool
}

// Statement is one of Flink's, without its semicolon.
type Statement struct {
	SQL string
	// Job is the name of the one that it starts, if it is an INSERT.
	Job string
}

// Script is a translated pipeline.
type Script struct {
	Statements []Statement
	Warnings   []string
	// Secrets has the passwords that have been written out.
	Secrets []string
}

func (s *Script) String() string {
	var text strings.Builder
	for i, each := range s.Statements {
		if i > 0 && (!strings.HasPrefix(each.SQL, "SET ") || !strings.HasPrefix(s.Statements[i-1].SQL, "SET ")) {
			text.WriteString("\n")
		}
		text.WriteString(each.SQL + ";\n")
	}
	return text.String()
}

// exporter is the translation of one pipeline.
type exporter struct {
	Options
	ctx     context.Context
	session *engine.Session
	script  Script
	// isTest says that the file has turned connectors off, and so goes on to test its pipeline.
	isTest bool
	// texts has the statement that has declared each object, and streams each CREATE STREAM, by name in lower case.
	texts   map[string]parser.Text
	streams map[string]*ast.CreateStream
	stopped map[string]engine.StoppedJob

	// tables has the name of each table by its definition. Names has all that are taken, and properties what has been set.
	tables     map[string]string
	names      uniqueNames
	properties map[string]string
	queries    int
}

// Export translates the statements of some files.
func Export(ctx context.Context, paths []string, options Options) (*Script, error) {
	session, err := engine.Open(engine.Config{Settings: options.Settings})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	e := &exporter{
		Options: options, ctx: ctx, session: session, texts: map[string]parser.Text{}, streams: map[string]*ast.CreateStream{},
		tables: map[string]string{}, names: uniqueNames{}, properties: map[string]string{},
	}
	if options.FromData != "" {
		if e.stopped, err = engine.StoppedJobs(options.FromData); err != nil {
			return nil, err
		}
	}
	e.setDefaults()
	if err := engine.ReadScripts(paths, e.take); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(e.script.Statements, func(s Statement) bool { return s.Job != "" }) {
		return nil, diag.Errorf("there is no job, materialized view or query to translate")
	}
	return &e.script, nil
}

func (e *exporter) setDefaults() {
	for _, name := range slices.Sorted(maps.Keys(e.Properties)) {
		e.add("SET " + dialect.Text(name) + " = " + dialect.Text(e.Properties[name]))
	}
	e.set("execution.runtime-mode", "STREAMING")
	e.set("execution.checkpointing.mode", "EXACTLY_ONCE")
	e.set("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION")
}

// set gives a property a value for the statements that follow, unless the user has given it one.
func (e *exporter) set(name, value string) {
	if _, isGiven := e.Properties[name]; !isGiven && e.properties[name] != value {
		e.properties[name] = value
		e.add("SET " + dialect.Text(name) + " = " + dialect.Text(value))
	}
}

func (e *exporter) add(sql string) {
	e.script.Statements = append(e.script.Statements, Statement{SQL: sql})
}

func (e *exporter) warnf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(e.script.Warnings, text) {
		e.script.Warnings = append(e.script.Warnings, text)
	}
}

// take translates one statement.
func (e *exporter) take(statement ast.Statement, text parser.Text, dir string) error {
	e.session.SetDir(dir)
	err := e.translate(statement, text)
	if refusal, ok := errors.AsType[*dialect.Refusal](err); ok {
		return diag.At(e.placeOf(refusal, err, text), "%s", refusal.Error()).Hintf("%s", refusal.Alternative).OfKind(diag.Unsupported)
	}
	if create, ok := statement.(interface{ Head() *ast.Creation }); ok && err == nil {
		e.texts[strings.ToLower(create.Head().Name.Text)] = text
	}
	return diag.Locate(err, statement.Position())
}

func (e *exporter) translate(statement ast.Statement, text parser.Text) error {
	switch s := statement.(type) {
	case *ast.Set:
		if s.Option.Name.Text != "connectors" {
			return e.declare(s)
		}
		if value := strings.ToLower(s.Option.Value); value == "off" || value == "false" {
			e.isTest = true
			e.warnf("%s turns connectors off, so it is taken for a test: only its CREATE statements are translated, with their connectors", text.Source.Name)
		}
		return nil
	case *ast.CreateStream:
		e.streams[strings.ToLower(s.Name.Text)] = s
		return e.declare(s)
	case *ast.CreateTable, *ast.CreateView:
		return e.declare(s)
	case *ast.CreateJob:
		return e.job(job{name: s.Name.Text, insert: s.Insert, options: s.Options, text: s.InsertText})
	case *ast.CreateMaterializedView:
		return e.materializedView(s)
	}
	if e.isTest {
		return nil
	}
	name := fmt.Sprint("query_", e.queries+1)
	switch s := statement.(type) {
	case *ast.Query:
		e.queries++
		return e.job(job{name: name, insert: &ast.Insert{Query: s}, isBounded: s.Emit == nil})
	case *ast.Insert:
		e.queries++
		return e.job(job{name: name, insert: s, isBounded: true})
	case *ast.Show, *ast.ShowCreate, *ast.ShowTopics, *ast.Describe, *ast.Explain, *ast.Help:
		return nil // they change nothing
	case *ast.JobCommand:
		if s.Verb == "WAIT" {
			e.warnf("%s: WAIT FOR JOB is left out, since Flink starts all jobs at once", s.Pos)
		}
		if s.Verb == "WAIT" || s.Verb == "EXPLAIN" {
			return nil
		}
	}
	verb := strings.ToUpper(strings.Fields(strings.Trim(text.Source.Text[text.Start:text.End], ";"))[0])
	return dialect.Refuse("the statement "+verb, "run it with stsql itself; write a result with a job into a stream that has a connector")
}

func (e *exporter) declare(statement ast.Statement) error {
	cursor := engine.Start(e.ctx, func(ctx context.Context, out engine.Output) error { return e.session.Execute(ctx, statement, out) })
	for event := range cursor.Events {
		e.warnf("%s", event.Text) // a declaration gives nothing but warnings
	}
	return cursor.Close()
}

// materializedView makes a job of one, and a view for the jobs that read it, since Flink keeps no results of its own.
func (e *exporter) materializedView(create *ast.CreateMaterializedView) error {
	view, query := create.CreateView, *create.Query
	query.Emit, view.Query = nil, &query
	if err := e.declare(&view); err != nil {
		return err
	}
	return e.job(job{name: create.Name.Text, insert: &ast.Insert{Query: create.Query}, options: create.Options, text: create.QueryText, columns: create.Columns})
}

// aboutObject is a refusal that concerns the declaration of an object.
type aboutObject struct {
	error
	name string
}

func (a aboutObject) Unwrap() error { return a.error }

// placeOf looks for a refused construct in a statement, and then in the declarations that it names.
func (e *exporter) placeOf(refusal *dialect.Refusal, err error, text parser.Text) diag.Pos {
	if about, ok := errors.AsType[aboutObject](err); ok {
		text = cmp.Or(e.texts[strings.ToLower(about.name)], text)
	}
	for texts, i := []parser.Text{text}, 0; i < len(texts); i++ {
		for word, pos := range parser.Words(texts[i]) {
			if slices.Contains(refusal.Words, word) {
				return pos
			}
			if named, ok := e.texts[strings.ToLower(word)]; ok && !slices.Contains(texts, named) {
				texts = append(texts, named)
			}
		}
	}
	return diag.Pos{Source: text.Source, Offset: text.Start}
}

// uniqueNames gives out names that differ even if case is ignored.
type uniqueNames map[string]bool

func (taken uniqueNames) take(wanted string) string {
	name := wanted
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(wanted, "_", n)
	}
	taken[strings.ToLower(name)] = true
	return name
}
