package function

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func TestSearcherFindsWhatItsExpressionDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(most int, pieces ...string) (text string) {
		for range r.IntN(most) {
			text += pieces[r.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		re, err := regexp.Compile(pick(7, "ab", "a", "é", "(&|^)", `\b`, `\B`, "^", "$", "(b)", ".", "[^a]", "?", "*", "{2}", "|", "(?i:k)", "(?m:^)", "(a(b|é&))"))
		if err != nil {
			continue
		}
		s := newSearcher(re)
		for range 30 {
			text := []byte(pick(14, "ab", "a", "b", "é", "&", " ", "\n", "\u212a", "😀"))
			end, got := s.firstMatch(text)
			for i := range got {
				if got[i] >= 0 {
					got[i] += len(text) - len(end)
				}
			}
			if want := re.FindSubmatchIndex(text); !slices.Equal(got, want) || s.matches(text) != (want != nil) {
				t.Fatalf("%s in %q: got %v, want %v", re, text, got, want)
			}
		}
	}
}

func BenchmarkSearcher(b *testing.B) {
	re, text := regexp.MustCompile(`(?:[?&]|^)page=([^&]*)`), []byte("https://shop.example/catalogue/garden/tools?sort=price&page=12")
	b.Run("skipping", func(b *testing.B) {
		for s := newSearcher(re); b.Loop(); {
			s.firstMatch(text)
		}
	})
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			re.FindSubmatchIndex(text)
		}
	})
}
