package syntax

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stsql/internal/aggregate"
	"stsql/internal/column"
	"stsql/internal/engine"
	"stsql/internal/function"
	"stsql/internal/help"
	"stsql/parser"
)

// Names is what a shell knows that could be completed.
type Names interface {
	Objects() []engine.Object
	Settings() []string
	FileColumns(path string) []string
	Commands() []string
	// Choices returns the words that a command takes.
	Choices(command string) []string
}

// Language is the edit.Language of SQL and the shell's commands.
type Language struct{ Names Names }

// Complete returns what could replace the text from start up to the cursor.
func (l Language) Complete(input string, cursor int) (start int, candidates []string) {
	before := scan(input[:cursor])
	var typed token
	if n := len(before); n > 0 && before[n-1].end == cursor && before[n-1].kind != symbol {
		before, typed = before[:n-1], before[n-1]
	} else {
		typed = token{kind: word, start: cursor, end: cursor}
	}
	before = statementTokens(before)
	switch {
	case typed.kind == command:
		start, candidates = l.completeCommand(typed.text)
		return typed.start + start, candidates
	case typed.kind == text && typed.isOpen():
		closer := "'"
		if strings.HasPrefix(input[cursor:], closer) {
			closer = ""
		}
		start, candidates = paths(typed.text[1:], closer)
		return typed.start + 1 + start, candidates
	case typed.kind != word:
		return cursor, nil
	case len(before) > 0 && before[0].is("HELP"):
		start = slices.Concat(before, []token{typed})[1].start
		return start, matching(input[start:cursor], help.Topics())
	}
	after := scan(input[cursor:])
	if end := slices.IndexFunc(after, func(t token) bool { return t.is(";") }); end >= 0 {
		after = after[:end]
	}
	return typed.start, matching(typed.text, l.words(before, typed.text, slices.Concat(before, after)))
}

// statementTokens returns those of the last statement, without comments.
func statementTokens(tokens []token) (last []token) {
	for _, t := range tokens {
		if t.is(";") || t.kind == command {
			last = nil
		} else if t.kind != comment {
			last = append(last, t)
		}
	}
	return last
}

// words returns what can come after some tokens of a statement.
func (l Language) words(before []token, typed string, statement []token) []string {
	if len(before) == 0 {
		return spelled(verbs, typed)
	}
	last := before[len(before)-1]
	switch {
	case last.is(".") && len(before) > 1:
		return l.members(before[len(before)-2].value(), statement)
	case last.is("SET") && len(before) == 1:
		return l.Names.Settings()
	case last.is(beforeObjects), last.is("CREATE") && before[0].is("SHOW"):
		return l.objects()
	case last.kind == word && followers[strings.ToUpper(last.text)] != "":
		return spelled(strings.Fields(followers[strings.ToUpper(last.text)]), typed)
	}
	words := l.columns(statement)
	if typed == "" {
		return words
	}
	if slices.ContainsFunc(statement, func(t token) bool { return t.is("TUMBLE HOP CUMULATE SESSION") }) {
		words = append(words, "window_start", "window_end", "window_time")
	}
	for _, name := range slices.Concat(aggregate.Names(), function.Names()) {
		words = append(words, inCaseOf(typed, name)+"(")
	}
	// Most verbs can only start a statement, and would stand in the way of SELECT.
	others := slices.DeleteFunc(slices.Clone(keywords), func(w string) bool {
		return slices.Contains(verbs, w) && !token{kind: word, text: w}.is("SELECT INSERT VALUES WITH")
	})
	return append(words, spelled(others, typed)...)
}

func (l Language) objects() (names []string) {
	for _, object := range l.Names.Objects() {
		if object.Kind != "system table" {
			object.Name = parser.QuoteName(object.Name)
		}
		names = append(names, object.Name)
	}
	return names
}

// members returns what can follow a name and a dot.
func (l Language) members(owner string, statement []token) (names []string) {
	for _, object := range l.Names.Objects() {
		if name, within := strings.CutPrefix(object.Name, strings.ToLower(owner)+"."); within {
			names = append(names, name)
		}
	}
	if names != nil {
		return names
	}
	for i, t := range statement {
		if !strings.EqualFold(t.value(), owner) {
			continue
		}
		named := i - 1 // what t may be the alias of
		if named > 0 && statement[named].is("AS") {
			named--
		}
		names = append(names, l.columnsAt(statement, i)...)
		if named >= 0 {
			names = append(names, l.columnsAt(statement, named)...)
		}
	}
	return names
}

// columns returns those of what a statement reads or, until it says, of everything.
func (l Language) columns(statement []token) (names []string) {
	for i := range statement {
		names = append(names, l.columnsAt(statement, i)...)
	}
	if names != nil {
		return names
	}
	for _, object := range l.Names.Objects() {
		if object.Kind != "system table" {
			names = append(names, quoted(column.Names(object.Columns))...)
		}
	}
	return names
}

// columnsAt returns the columns of the object or the file that a token names, if it does.
func (l Language) columnsAt(statement []token, i int) []string {
	name := statement[i].value()
	switch kind := statement[i].kind; {
	case kind == text && i > 0 && statement[i-1].is("FROM JOIN"):
		return quoted(l.Names.FileColumns(name))
	case kind != word && kind != quotedName:
		return nil
	case i > 1 && statement[i-1].is("."):
		name = statement[i-2].value() + "." + name
	}
	for _, object := range l.Names.Objects() {
		if strings.EqualFold(object.Name, name) {
			return quoted(column.Names(object.Columns))
		}
	}
	return nil
}

func (l Language) completeCommand(line string) (start int, candidates []string) {
	name, argument := cutCommand(line)
	offset := len(line) - len(argument)
	switch name {
	case line:
		return 0, matching(name, spelled(l.Names.Commands(), "a"))
	case `\d`:
		return offset, matching(argument, l.objects())
	case `\i`, `\e`:
		start, candidates = paths(argument, "")
	case `\watch`:
		query := strings.TrimLeft(argument, "0123456789. ")
		offset = len(line) - len(query)
		start, candidates = l.Complete(query, len(query))
	default:
		start = strings.LastIndexByte(argument, ' ') + 1
		candidates = matching(argument[start:], l.Names.Choices(name))
	}
	return offset + start, candidates
}

// paths completes the last name of a path. A file's is followed by closer.
func paths(typed, closer string) (start int, candidates []string) {
	folder, prefix := filepath.Split(typed)
	entries, _ := os.ReadDir(folder + ".") // what cannot be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(folder + name); err == nil && info.IsDir() {
			candidates = append(candidates, name+"/")
		} else if closer != "" {
			candidates = append(candidates, strings.ReplaceAll(name, closer, closer+closer)+closer)
		} else {
			candidates = append(candidates, name)
		}
	}
	return len(folder), candidates
}

func quoted(names []string) []string {
	for i, name := range names {
		names[i] = parser.QuoteName(name)
	}
	return names
}

// spelled writes keywords in the case that is being typed, each with what must follow it.
func spelled(words []string, typed string) (all []string) {
	for _, w := range words {
		after := " "
		if (token{kind: word, text: w}).is(called) {
			after = "("
		}
		all = append(all, inCaseOf(typed, w)+after)
	}
	return all
}

func inCaseOf(typed, w string) string {
	if typed == strings.ToUpper(typed) {
		return strings.ToUpper(w)
	}
	return strings.ToLower(w)
}

// matching keeps the order of the words, in which the likeliest come first.
func matching(typed string, words []string) (matches []string) {
	for _, w := range words {
		if strings.HasPrefix(strings.ToLower(strings.TrimPrefix(w, `"`)), strings.ToLower(typed)) && !slices.Contains(matches, w) {
			matches = append(matches, w)
		}
	}
	return matches
}
