package function

import (
	"math/bits"

	"stsql/internal/column"
	"stsql/internal/expr"
)

var bitFunctions = []definition{
	{
		name: "bitand", forms: one("x BIGINT, y BIGINT", ofIntegers(func(x, y int64) int64 { return x & y })),
		summary: "The bits that both have.",
		example: "bitand(12, 10)", result: "8",
	},
	{
		name: "bitor", forms: one("x BIGINT, y BIGINT", ofIntegers(func(x, y int64) int64 { return x | y })),
		summary: "The bits that either has.",
		example: "bitor(12, 10)", result: "14",
	},
	{
		name: "xor", aliases: []string{"bitxor"}, forms: one("x BIGINT, y BIGINT", ofIntegers(func(x, y int64) int64 { return x ^ y })),
		summary: "The bits that just one has.",
		example: "xor(12, 10)", result: "6",
	},
	{
		name: "bitnot", forms: one("x BIGINT", ofInteger(func(x int64) int64 { return ^x })),
		summary: "Flips every bit.",
		example: "bitnot(0)", result: "-1",
	},
	{
		name: "shiftleft", forms: one("x BIGINT, places BIGINT", shiftLeft),
		summary: "x times 2 to the power of places. Neither may be negative.",
		example: "shiftleft(3, 4)", result: "48",
	},
	{
		name: "shiftright", forms: one("x BIGINT, places BIGINT", ofIntegers(shiftRight)),
		summary: "x divided by 2 to the power of places, rounded down. It is 0 unless places is from 0 to 63.",
		example: "shiftright(50, 4)", result: "3",
	},
	{
		name: "bit_count", forms: one("x BIGINT", ofInteger(func(x int64) int64 { return int64(bits.OnesCount64(uint64(x))) })),
		summary: "How many of the 64 bits are set.",
		example: "bit_count(7)", result: "3",
	},
}

func ofInteger(of func(int64) int64) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.BigInt, func(f *expr.Frame, row int) { f.Out.Ints[row] = of(f.Args[0].Ints[row]) })
	}
}

func ofIntegers(of func(x, y int64) int64) binder {
	return func(c call) (expr.Expr, error) {
		return c.total(column.BigInt, func(f *expr.Frame, row int) { f.Out.Ints[row] = of(f.Args[0].Ints[row], f.Args[1].Ints[row]) })
	}
}

func shiftRight(x, places int64) int64 {
	if places < 0 || places > 63 {
		return 0
	}
	return x >> places
}

func shiftLeft(c call) (expr.Expr, error) {
	return c.partial(column.BigInt, func(f *expr.Frame, row int) {
		x, places := f.Args[0].Ints[row], f.Args[1].Ints[row]
		if x < 0 || places < 0 {
			c.fail(f, row, "has a negative argument")
		} else if f.Out.Ints[row] = x << places; f.Out.Ints[row]>>places != x {
			c.overflow(f, row)
		}
	})
}
