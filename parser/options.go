package parser

import (
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// options reads a list in parentheses, each entry with read.
func (p *parser) options(read func() ast.Option) []ast.Option {
	var options []ast.Option
	seen := map[string]bool{}
	p.parenthesised(func() {
		p.list(func() {
			option := read()
			if seen[option.Name.Text] {
				p.fail(diag.At(option.Name.Pos, "the option %s is given twice", option.Name.Text))
			}
			seen[option.Name.Text] = true
			options = append(options, option)
		})
	})
	return options
}

// withOptions reads WITH (name = value, …), if it comes next.
func (p *parser) withOptions() []ast.Option {
	if !p.accept("WITH") {
		return nil
	}
	return p.options(p.option)
}

func (p *parser) option() ast.Option {
	name := p.optionName()
	p.expect("=")
	return p.optionValue(name)
}

// copyOption also takes PostgreSQL's forms: FORMAT csv, and HEADER for header = true.
func (p *parser) copyOption() ast.Option {
	name := p.optionName()
	if p.sees(",") || p.sees(")") {
		return ast.Option{Name: name, Value: "true", ValuePos: name.Pos}
	}
	p.accept("=")
	return p.optionValue(name)
}

// setting reads what follows SET.
func (p *parser) setting() ast.Option {
	if pos := p.pos(); p.accept("TIME", "ZONE") {
		return p.optionValue(ast.Name{Pos: pos, Text: "time_zone"})
	}
	name := p.optionName()
	if p.acceptOneOf("=", "TO") == "" {
		p.unexpected(`"=" or TO`)
	}
	return p.optionValue(name)
}

func (p *parser) optionName() ast.Name {
	pos := p.pos()
	if p.peek().kind == stringToken {
		return ast.Name{Pos: pos, Text: strings.ToLower(p.value(p.next()))}
	}
	var parts []string
	for more := true; more; more = p.accept(".") {
		parts = append(parts, p.anyName("the name of an option").Text)
	}
	return ast.Name{Pos: pos, Text: strings.ToLower(strings.Join(parts, "."))}
}

func (p *parser) optionValue(name ast.Name) ast.Option {
	option := ast.Option{Name: name, ValuePos: p.pos()}
	switch t := p.peek(); {
	case p.seesInterval():
		option.Value = p.duration().Value.String()
	case t.kind == stringToken || t.isWordOrQuoted():
		option.Value = p.value(p.next())
	default:
		option.Value = p.signedNumber("a value")
		// A word before "=" is the next option, after a missing comma.
		if p.peek().kind == wordToken && p.ahead(1).key != "=" {
			option.Value += " " + p.text(p.next())
		}
	}
	switch t := p.peek(); {
	case p.ahead(1).key == "=" && !p.sees(","):
		p.fail(p.errExpected("").Hintf("is a comma missing before it?"))
	case t.kind != endToken && t.start == p.previous().end && !p.sees(",") && !p.sees(")") && p.previous().kind != stringToken:
		p.fail(diag.At(option.ValuePos, "the value of %s needs quotes", name.Text).Hintf("write it in single quotes"))
	}
	return option
}
