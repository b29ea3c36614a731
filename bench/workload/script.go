package workload

import "strings"

// A script is one dialect's .sql file: statements that declare the streams, in
// which $DATA stands for the data's folder and $SOURCE(stream) for a connector's
// options, then one statement under each "-- query: NAME" line. A "-- columns: "
// line declares its result. A statement ends with a semicolon at the end of a line.
type script struct {
	setup   []string
	names   []string
	queries map[string]string
	columns map[string]string
}

func parseScript(text string) script {
	s := script{queries: map[string]string{}, columns: map[string]string{}}
	var name, statement string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if heading, ok := strings.CutPrefix(line, "-- query: "); ok {
			name = heading
		}
		if columns, ok := strings.CutPrefix(line, "-- columns: "); ok {
			s.columns[name] = columns
		}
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
