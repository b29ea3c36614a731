package parser

import "stsql/internal/diag"

// tokenize returns a statement's tokens with their parentheses paired. The last is an endToken,
// which also stands for the final semicolon.
func tokenize(text Text) ([]token, error) {
	start := diag.Pos{Source: text.Source, Offset: text.Start}
	if text.End-text.Start > maxStatementBytes {
		return nil, errTooLarge(start, "is longer than %d MiB", maxStatementBytes>>20)
	}
	var tokens []token
	var open []int
	lex := lexer{text: text.Source.Text[:text.End], offset: text.Start}
	for {
		t := lex.next()
		switch {
		case t.kind == endToken || t.key == ";" && t.end == text.End:
			return append(tokens, token{kind: endToken, start: t.start, end: t.start}), nil
		case len(tokens) == maxTokens:
			return nil, errTooLarge(start, "has more than %d words and symbols", maxTokens)
		case t.key == "(":
			if len(open) == maxDepth {
				return nil, errTooDeep(diag.Pos{Source: text.Source, Offset: t.start})
			}
			open = append(open, len(tokens))
		}
		tokens = append(tokens, t)
		switch {
		case len(open) == 0:
		case t.key == ")":
			opener := open[len(open)-1]
			open = open[:len(open)-1]
			tokens[opener].closer = int32(len(tokens) - 1)
			tokens[opener].opensQuery = holdsQuery(tokens, opener)
		case t.key == "SELECT" && tokens[len(tokens)-2].key == "(":
			// Known already, so that an unclosed subquery is reported as one.
			tokens[len(tokens)-2].opensQuery = true
		}
	}
}

var queryContinuations = wordSet(") UNION INTERSECT EXCEPT ORDER LIMIT OFFSET FETCH")

// holdsQuery tells ((SELECT …) UNION …) from ((SELECT …) a JOIN …) once the parenthesis is closed.
func holdsQuery(tokens []token, opener int) bool {
	switch first := tokens[opener+1]; first.key {
	case "SELECT", "WITH":
		return true
	case "VALUES":
		return tokens[opener+2].key == "("
	case "(":
		return first.opensQuery && queryContinuations[tokens[first.closer+1].key]
	}
	return false
}
