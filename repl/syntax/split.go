package syntax

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"stsql/internal/diag"
	"stsql/parser"
)

// Part is a statement or a command of the shell.
type Part struct {
	// Command has its backslash. It is empty for a statement.
	Command, Argument string
	// Statement is, for a command, the unfinished one before it, if any.
	Statement parser.Text
}

// SQL returns the text of the part's statement.
func (p Part) SQL() string {
	if p.Statement.Source == nil {
		return ""
	}
	return p.Statement.Source.Text[p.Statement.Start:p.Statement.End]
}

// These need no semicolon when they are the whole input.
var (
	leave   = regexp.MustCompile(`(?i)^\s*(exit|quit)[\s;]*$`)
	helpFor = regexp.MustCompile(`(?i)^\s*help([ \t][^\n;]*)?\s*$`)
)

// Split cuts an input into its parts. A command runs from a backslash to the end of its line.
func Split(input string) (parts []Part) {
	if leave.MatchString(input) {
		return []Part{{Command: `\q`}}
	}
	start := 0
	statementsUpTo := func(end int) {
		for _, text := range parser.Split(&diag.Source{Text: input[start:end]}) {
			parts = append(parts, Part{Statement: text})
		}
	}
	for _, t := range commandsIn(input) {
		statementsUpTo(t.start)
		if last := len(parts) - 1; last < 0 || parts[last].Command != "" || parts[last].Statement.Terminated {
			parts = append(parts, Part{})
		}
		part := &parts[len(parts)-1]
		part.Command, part.Argument = cutCommand(strings.TrimRight(t.text, "; \t\r"))
		start = t.end
	}
	statementsUpTo(len(input))
	return parts
}

func commandsIn(input string) (commands []token) {
	if !strings.Contains(input, `\`) {
		return nil
	}
	for _, t := range scan(input) {
		if t.kind == command {
			commands = append(commands, t)
		}
	}
	return commands
}

func cutCommand(line string) (name, argument string) {
	if space := strings.IndexAny(line, " \t"); space >= 0 {
		return line[:space], strings.TrimLeft(line[space:], " \t")
	}
	return line, ""
}

// Ready reports whether an input ends with a whole statement or a command.
func (Language) Ready(input string) bool {
	parts := Split(input)
	if len(parts) == 0 || helpFor.MatchString(input) {
		return true
	}
	last := parts[len(parts)-1]
	return last.Command != "" || last.Statement.Terminated
}

var argument = regexp.MustCompile(`"[^"]*"|[^\s,]+`)

// Arguments cuts a command's argument at spaces and commas that are outside double quotes.
func Arguments(text string) []string {
	arguments := argument.FindAllString(text, -1)
	for i, each := range arguments {
		arguments[i] = strings.Trim(each, `"`)
	}
	return arguments
}

// Path reads a command's argument as a path, which may be in quotes or start with ~.
func Path(argument string) string {
	if tokens := scan(argument); len(tokens) == 1 {
		argument = tokens[0].value()
	}
	if rest, atHome := strings.CutPrefix(argument, "~/"); atHome {
		if home, err := os.UserHomeDir(); err == nil {
			return home + string(filepath.Separator) + rest
		}
	}
	return argument
}
