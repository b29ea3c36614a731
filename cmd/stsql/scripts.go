package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/parser"
)

var dataSuffixes = []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".log", ".avro", ".parquet", ".gz", ".zst"}

// script is SQL text and the folder in which its relative paths start.
type script struct {
	source *diag.Source
	dir    string
}

// readScripts reads all the SQL before any of it runs, so that a mistyped name changes nothing.
// With no paths and no commands, the script is standard input.
func readScripts(paths, commands []string) ([]script, error) {
	var scripts []script
	for _, path := range paths {
		s, err := readScript(path)
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, s)
	}
	for _, command := range commands {
		scripts = append(scripts, script{source: &diag.Source{Text: command}})
	}
	if len(scripts) > 0 {
		return scripts, nil
	}
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return nil, fmt.Errorf("cannot read the script on standard input: %w", err)
	}
	return []script{{source: &diag.Source{Text: string(text)}}}, nil
}

func readScript(path string) (script, error) {
	if slices.Contains(dataSuffixes, strings.ToLower(filepath.Ext(path))) {
		return script{}, usageError{diag.Errorf("%s is a data file, not an SQL script", path).
			Hintf(`to query it, write stsql -c "SELECT * FROM %s"`, parser.QuoteString(path))}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		problem := diag.Errorf("cannot read the script %s: %v", diag.Quote(path), errors.Unwrap(err))
		if strings.Contains(path, " ") && filepath.Ext(path) != ".sql" {
			problem.Hint = "to run it as SQL, put -c before it"
		}
		return script{}, problem
	}
	s := script{source: &diag.Source{Name: path, Text: string(text)}}
	// A pipe, such as the shell's <(...), has no folder worth starting from.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		s.dir = filepath.Dir(path)
	}
	return s, nil
}
