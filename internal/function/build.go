package function

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"stsql/internal/column"
	"stsql/internal/expr"
)

// Concat applies ||. Unless both operands are arrays or BYTES, they are cast to text.
func Concat(env expr.Env, left, right expr.Expr) (expr.Expr, error) {
	c, result := call{env, "||", []expr.Expr{left, right}}, column.Varchar
	if left.Type() == column.Bytes && right.Type() == column.Bytes {
		result = column.Bytes
	} else if left.Type().IsArray() && right.Type().IsArray() {
		arrays, err := expr.Unify(env, "concatenate", left, right)
		if err != nil {
			return nil, err
		}
		result = arrays[0].Type()
	}
	args, err := c.argsAs(result)
	if err != nil {
		return nil, err
	}
	fn := c.function(result, true, concat)
	fn.Template = "%s || %s"
	return expr.Apply(fn, args...)
}

func (c call) argsAs(t column.Type) (args []expr.Expr, err error) {
	args = make([]expr.Expr, len(c.args))
	for i := 0; i < len(args) && err == nil; i++ {
		args[i], err = expr.Cast(c.env, c.args[i], t)
	}
	return args, err
}

// join binds a function that takes any values as text, and sees their NULLs.
func join(compute rowFunc) binder {
	return func(c call) (expr.Expr, error) {
		args, err := c.argsAs(column.Varchar)
		if err != nil {
			return nil, err
		}
		return c.inner(c.name, args...).seeingNulls(column.Varchar, compute)
	}
}

func concat(f *expr.Frame, row int) {
	for _, arg := range f.Args {
		if !arg.IsNull(row) {
			add(f.Out, arg.Text(row))
		}
	}
}

func concatSeparated(f *expr.Frame, row int) {
	if f.Args[0].IsNull(row) {
		f.Out.SetNull(row)
		return
	}
	var separator []byte
	for _, arg := range f.Args[1:] {
		if !arg.IsNull(row) {
			add(f.Out, separator)
			add(f.Out, arg.Text(row))
			separator = f.Args[0].Text(row)
		}
	}
}

func build(compute rowFunc) binder {
	return func(c call) (expr.Expr, error) { return c.partial(column.Varchar, compute) }
}

func replace(f *expr.Frame, row int) {
	text, old := f.Args[0].Text(row), f.Args[1].Text(row)
	for len(old) > 0 {
		before, after, found := bytes.Cut(text, old)
		if !found {
			break
		}
		add(f.Out, before)
		add(f.Out, f.Args[2].Text(row))
		text = after
	}
	add(f.Out, text)
}

func repeat(f *expr.Frame, row int) { addCopies(f, row, f.Args[0].Text(row), count(f, 1, row, 0)) }

func addCopies(f *expr.Frame, row int, text []byte, n int) {
	switch {
	case len(text) == 0:
	case n > maxText/len(text):
		f.Fail(row, errTextTooLong)
	default:
		for range n {
			add(f.Out, text)
		}
	}
}

func pad(onLeft bool) binder {
	return func(c call) (expr.Expr, error) {
		return c.partial(column.Varchar, func(f *expr.Frame, row int) {
			text, length, fill := f.Args[0].Text(row), count(f, 1, row, 0), f.Args[2].Text(row)
			missing, fillLength := length-utf8.RuneCount(text), utf8.RuneCount(fill)
			if missing <= 0 {
				add(f.Out, text[:skip(text, length)])
				return
			}
			if fillLength == 0 {
				c.fail(f, row, "has nothing to fill with")
				return
			}
			if !onLeft {
				add(f.Out, text)
			}
			addCopies(f, row, fill, missing/fillLength)
			add(f.Out, fill[:skip(fill, missing%fillLength)])
			if onLeft {
				add(f.Out, text)
			}
		})
	}
}

// rewrite binds a function that keeps the number of characters.
func rewrite(appendTo func(dst, text []byte) []byte) binder {
	return build(func(f *expr.Frame, row int) { f.Out.Bytes = appendTo(f.Out.Bytes, f.Args[0].Text(row)) })
}

func appendLower(dst, text []byte) []byte { return appendCase(dst, text, 'A', unicode.ToLower) }

func appendUpper(dst, text []byte) []byte { return appendCase(dst, text, 'a', unicode.ToUpper) }

// appendCase changes the case of the 26 ASCII letters from a itself, and leaves the rest to change.
func appendCase(dst, text []byte, a byte, change func(rune) rune) []byte {
	const caseBit = 'a' ^ 'A'
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b-a < 26:
			dst = append(dst, b^caseBit)
		case b < utf8.RuneSelf:
			dst = append(dst, b)
		default:
			r, width := utf8.DecodeRune(text[i:])
			dst = utf8.AppendRune(dst, change(r))
			i += width - 1
		}
	}
	return dst
}

func appendReversed(dst, text []byte) []byte {
	for len(text) > 0 {
		_, width := utf8.DecodeLastRune(text)
		dst, text = append(dst, text[len(text)-width:]...), text[:len(text)-width]
	}
	return dst
}
