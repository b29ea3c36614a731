package workload

import (
	"strings"

	"stsql/bench/answer"
)

// A script is one dialect's .sql file: statements that declare the streams, in
// which $DATA stands for the data's folder, $SUFFIX for that of its files, $READER for DuckDB's
// function that reads them and $SOURCE(stream) for a connector's options,
// then one statement under each "-- query: NAME" line. Lines such as
// "-- columns: " give its Traits, and a "-- setting: " line configures the engine.
// A statement ends with a semicolon at the end of a line.
type script struct {
	setup    []string
	names    []string
	queries  map[string]string
	traits   map[string]Traits
	settings []string
}

// Traits are what a script says about one of its queries.
type Traits struct {
	// Columns declares the columns of the result.
	Columns string
	// Folders, if set, says that the result goes to files, in folders by these columns.
	Folders string
	// Result is how the rows that the engine prints make up the answer.
	Result answer.Form
	// Unsupported, if set, is why the engine cannot run the query.
	Unsupported string
}

func parseScript(text string) script {
	s := script{queries: map[string]string{}, traits: map[string]Traits{}}
	var name, statement string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if heading, ok := strings.CutPrefix(line, "-- query: "); ok {
			name = heading
		}
		s.note(name, line)
		if line == "" || strings.HasPrefix(line, "--") {
			continue
		}
		line, last := strings.CutSuffix(line, ";")
		statement += line
		if !last {
			statement += "\n"
			continue
		}
		if name == "" {
			s.setup = append(s.setup, statement)
		} else {
			s.names = append(s.names, name)
			s.queries[name] = statement
		}
		statement = ""
	}
	return s
}

// note takes in a line that gives a setting, or a trait of the named query.
func (s *script) note(query, line string) {
	t := s.traits[query]
	switch label, value, _ := strings.Cut(line, ": "); label {
	case "-- setting":
		s.settings = append(s.settings, value)
	case "-- columns":
		t.Columns = value
	case "-- folders":
		t.Folders = value
	case "-- result":
		t.Result = answer.Form(value)
	case "-- unsupported":
		t.Unsupported = value
	}
	s.traits[query] = t
}
