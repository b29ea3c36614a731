package parser

import (
	"strings"

	"stsql/internal/calendar"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

func (t token) isUnit() bool {
	if t.kind != wordToken {
		return false
	}
	_, ok := calendar.Unit(t.key)
	return ok
}

func (t token) isSign() bool { return t.key == "-" || t.key == "+" }

// seesAmount reports whether a number and a unit of time start n tokens ahead.
func (p *parser) seesAmount(n int) bool {
	return p.ahead(n).kind == numberToken && p.ahead(n+1).isUnit()
}

// seesInterval tells INTERVAL with a constant from a column of that name.
func (p *parser) seesInterval() bool {
	after := p.ahead(1)
	return p.sees("INTERVAL") && (after.kind == stringToken || after.kind == numberToken || after.isSign() && p.seesAmount(2))
}

// seesComputedInterval recognises INTERVAL before a parenthesis, a call, or a column and a unit.
func (p *parser) seesComputedInterval() bool {
	if !p.sees("INTERVAL") {
		return false
	}
	first, second := p.ahead(1), p.ahead(2)
	call := second.key == "(" && second.closer != 0 && p.tokens[second.closer+1].isUnit()
	return first.key == "(" || first.isName() && (call || second.isUnit() || second.key == "." && p.ahead(4).isUnit())
}

// duration reads a constant duration in any of its forms, with an optional sign.
func (p *parser) duration() *ast.Interval {
	pos := p.pos()
	negative := p.acceptOneOf("-", "+") == "-"
	keyword := p.accept("INTERVAL")
	var text string
	switch t := p.peek(); {
	case t.kind == stringToken && keyword:
		text = p.value(p.next())
		if p.peek().isUnit() || text != "" && strings.Trim(text, "+-.0123456789 ") == "" {
			text += " " + p.unit()
		}
	case t.kind == stringToken:
		p.fail(p.errExpected("a duration").Hintf("remove the quotes, or write INTERVAL before them"))
	default:
		text = p.amounts()
	}
	if p.sees("TO") && p.ahead(1).isUnit() {
		p.fail(errUnsupported(pos, "an INTERVAL with TO").Hintf("write it like INTERVAL '1 hour 30 minutes'"))
	}
	interval := p.interval(pos, text)
	if negative {
		interval.Value = interval.Value.Negate()
	}
	return interval
}

// amounts reads 5 SECONDS, or several such terms, as calendar.Duration prints them.
func (p *parser) amounts() string {
	var terms []string
	for more := true; more; more = p.seesAmount(0) {
		pos := p.pos()
		number := p.signedNumber("a duration such as 5 SECONDS")
		if strings.ContainsAny(number, "eE") {
			p.fail(diag.At(pos, "the number in a duration cannot have an exponent"))
		}
		terms = append(terms, number, p.unit())
	}
	return strings.Join(terms, " ")
}

func (p *parser) signedNumber(what string) string {
	sign := p.acceptOneOf("-", "+")
	if p.peek().kind != numberToken {
		p.unexpected(what)
	}
	return sign + p.text(p.next())
}

func (p *parser) unit() string {
	if t := p.peek(); !t.isUnit() {
		err := p.errExpected("a unit of time").Hintf("the units are %s", diag.List(calendar.UnitNames()))
		if t.kind == wordToken && !reserved[t.key] {
			err = err.Suggest(t.key, unitWords(t.key))
		}
		p.fail(err)
	}
	return p.next().key
}

func (p *parser) interval(pos diag.Pos, text string) *ast.Interval {
	value, err := calendar.ParseDuration(text)
	if err != nil {
		p.fail(diag.From(diag.Locate(err, pos)))
	}
	return &ast.Interval{Pos: pos, Value: value}
}
