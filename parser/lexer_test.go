package parser

import (
	"strings"
	"testing"
)

// FuzzLexer checks that tokens cut any text into pieces that stand by themselves, so that a
// statement reads the same wherever Split or an editor starts.
func FuzzLexer(f *testing.F) {
	for _, seed := range []string{
		"SELECT a.b->>'it''s', \"x\"\"y\", `z` -- note\r\nFROM t /* more */ WHERE n<=>1.5e-3;",
		".5 1. 1e 1e+ 0x1F 1..2 a$1 城市 e\u0301 \u00a0 \xff", "/*+ hint */ /*/ open", `'' "" 'open`, "a<<1|b>>2::INT",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lex := lexer{text: text}
		var pieces []string
		var tokens []token
		for end := 0; ; {
			next := lex.next()
			if next.start < end || next.end > len(text) || (next.end == next.start) != (next.kind == endToken) {
				t.Fatalf("%q: %+v follows the offset %d", text, next, end)
			}
			if gap := (lexer{text: text[end:next.start]}); gap.next().kind != endToken {
				t.Fatalf("%q: %q is in no token", text, gap.text)
			}
			if end = next.end; next.kind == endToken {
				if end != len(text) {
					t.Fatalf("%q ends at %d", text, end)
				}
				break
			}
			pieces, tokens = append(pieces, text[next.start:end]), append(tokens, next)
		}
		spaced := lexer{text: strings.Join(pieces, "\n")}
		for i, want := range tokens {
			if got := spaced.next(); got.kind != want.kind || got.key != want.key || spaced.text[got.start:got.end] != pieces[i] {
				t.Fatalf("%q: on a line of its own, %q is %+v, not %+v", text, pieces[i], got, want)
			}
		}
	})
}
