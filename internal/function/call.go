package function

import (
	"strings"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/expr"
)

// call is a function with arguments of the types that it takes.
type call struct {
	env  expr.Env
	name string
	args []expr.Expr
}

// inner returns the call of a function that c's own is made of.
func (c call) inner(name string, args ...expr.Expr) call { return call{c.env, name, args} }

// rowFunc computes a row that is not NULL yet. It sets the row of f.Out or, for a text, appends to
// f.Out.Bytes.
type rowFunc func(f *expr.Frame, row int)

// maxText is the most bytes in a text, an array or JSON that a function builds.
const maxText = 16 << 20

var errTextTooLong = diag.Errorf("the result would be longer than %d MiB", maxText>>20)

// total applies a function that has a result for all arguments.
func (c call) total(result column.Type, compute rowFunc) (expr.Expr, error) {
	return expr.Apply(c.function(result, false, compute), c.args...)
}

// partial applies a function that may fail. One that builds a text is such, because of maxText.
func (c call) partial(result column.Type, compute rowFunc) (expr.Expr, error) {
	return expr.Apply(c.function(result, true, compute), c.args...)
}

// seeingNulls is partial for a function that a NULL argument does not make NULL.
func (c call) seeingNulls(result column.Type, compute rowFunc) (expr.Expr, error) {
	fn := c.function(result, true, compute)
	fn.SeesNulls = true
	return expr.Apply(fn, c.args...)
}

func (c call) function(result column.Type, canFail bool, compute rowFunc) expr.Function {
	return expr.Function{Name: c.name, Result: result, CanFail: canFail, NewKernel: expr.Stateless(eachRow(canFail, compute))}
}

func eachRow(canFail bool, compute rowFunc) expr.Kernel {
	return func(f *expr.Frame) {
		isText := f.Out.Type.Layout() == column.Texts
		for row := range f.Rows {
			if !f.Out.IsNull(row) {
				compute(f, row)
			}
			if !isText {
				continue
			}
			if n := built(f.Out); n > maxText && canFail {
				f.Out.Bytes = f.Out.Bytes[:len(f.Out.Bytes)-n]
				f.Fail(row, errTextTooLong)
			}
			f.Out.EndText()
		}
	}
}

// built returns the length of the text that is being appended to out.
func built(out *column.Vector) int { return len(out.Bytes) - out.Offsets[len(out.Offsets)-1] }

// add appends to the text that is being built. It stops one byte past maxText, which is enough to
// fail the row.
func add(out *column.Vector, text []byte) {
	room := max(maxText+1-built(out), 0)
	out.Bytes = append(out.Bytes, text[:min(len(text), room)]...)
}

// addElement appends a row of src to the array that is being built, and reports whether more may follow.
func addElement(out, src *column.Vector, row int) bool {
	if built(out) <= maxText {
		out.AppendMember(src, row)
	}
	return built(out) <= maxText
}

// addTextElement is addElement for an array of texts.
func addTextElement(out *column.Vector, text []byte) bool {
	return addElement(out, &column.Vector{Type: column.Varchar, Bytes: text, Offsets: []int{0, len(text)}}, 0)
}

var textArray = column.Array(column.Varchar)

// fail makes a row an error that shows the call with the row's values.
func (c call) fail(f *expr.Frame, row int, reason string) {
	values := make([]string, len(f.Args))
	for i, arg := range f.Args {
		if values[i] = convert.String(arg, row, c.env.Zone); !arg.Type.IsNumber() {
			values[i] = diag.Quote(values[i])
		}
	}
	f.Fail(row, diag.Errorf("%s(%s) %s", c.name, strings.Join(values, ", "), reason))
}

// literal returns an argument that must be known while planning; what names it for the error.
func (c call) literal(arg int, what string) (string, error) {
	text, ok := expr.ConstText(c.args[arg])
	if !ok {
		return "", diag.Errorf("the %s of %s must be a string literal, not %s", what, c.name, expr.Describe(c.args[arg]))
	}
	return text, nil
}

// count returns an integer argument, or fallback if the call leaves it out. It is cut to a size that
// no text reaches, so that sums of counts cannot overflow.
func count(f *expr.Frame, arg, row, fallback int) int {
	if arg >= len(f.Args) {
		return fallback
	}
	return int(min(max(f.Args[arg].Ints[row], -endless), endless))
}

const endless = 1 << 40
