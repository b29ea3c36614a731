package function

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"

	"github.com/zeebo/xxh3"

	"stsql/internal/column"
	"stsql/internal/expr"
)

var hashFunctions = []definition{
	{
		name: "md5", forms: ofBytes(digest(md5.New)),
		summary: "The MD5 hash in hexadecimal.",
		example: "md5('abc')", result: "900150983cd24fb0d6963f7d28e17f72",
	},
	{
		name: "sha1", forms: ofBytes(digest(sha1.New)),
		summary: "The SHA-1 hash in hexadecimal.",
		example: "left(sha1('abc'), 16)", result: "a9993e364706816a",
	},
	{
		name: "sha256", forms: ofBytes(digest(sha256.New)),
		summary: "The SHA-256 hash in hexadecimal.",
		example: "left(sha256('abc'), 16)", result: "ba7816bf8f01cfea",
	},
	{
		name: "sha512", forms: ofBytes(digest(sha512.New)),
		summary: "The SHA-512 hash in hexadecimal.",
		example: "left(sha512('abc'), 16)", result: "ddaf35a193617aba",
	},
	{
		name: "hash", forms: one("value ANY, ...", hashOf),
		summary: "A BIGINT that is never negative or NULL, and the same in every run for values of one type. `hash(id) % 100 = 0` samples one id in a hundred.",
		example: "hash('abc')", result: "9096312990109858385",
	},
}

func digest(newHash func() hash.Hash) binder {
	return func(c call) (expr.Expr, error) {
		return expr.Apply(expr.Function{Name: c.name, Result: column.Varchar, NewKernel: func() expr.Kernel {
			h, sum := newHash(), []byte(nil)
			return eachRow(false, func(f *expr.Frame, row int) {
				h.Reset()
				h.Write(f.Args[0].Text(row))
				sum = h.Sum(sum[:0])
				f.Out.Bytes = hex.AppendEncode(f.Out.Bytes, sum)
			})
		}}, c.args...)
	}
}

// hashOf hashes the ordered form: as a stored format, that stays the same from version to version.
func hashOf(c call) (expr.Expr, error) {
	return expr.Apply(expr.Function{Name: c.name, Result: column.BigInt, SeesNulls: true, NewKernel: func() expr.Kernel {
		var key []byte
		return eachRow(false, func(f *expr.Frame, row int) {
			key = key[:0]
			for _, arg := range f.Args {
				key = arg.AppendOrdered(key, row, column.Direction{})
			}
			f.Out.Ints[row] = int64(xxh3.Hash(key) >> 1)
		})
	}}, c.args...)
}
