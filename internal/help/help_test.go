package help

import (
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"stsql/internal/diag"
)

func text(t *testing.T, topic string) string {
	t.Helper()
	text, err := Text(topic)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestLinesFit(t *testing.T) {
	for _, topic := range append(Topics(), "") {
		for line := range strings.Lines(text(t, topic)) {
			if content, ended := strings.CutSuffix(line, "\n"); !ended || runewidth.StringWidth(content) > width {
				t.Errorf("%s: %q is too long or has no end", topic, line)
			}
		}
	}
}

func TestEachNameHasOnePage(t *testing.T) {
	pages := functionPages()
	for _, section := range sections {
		inFile := readPages(section.file)
		if len(inFile) == 0 {
			t.Errorf("%s has no pages", section.file)
		}
		pages = append(pages, inFile...)
	}
	for _, p := range pages {
		for _, name := range p.names {
			if text(t, name) != p.text || name != strings.ToLower(name) {
				t.Errorf("HELP %s does not lead to the page of %s", name, p.names[0])
			}
		}
	}
}

func TestTexts(t *testing.T) {
	for topic, want := range map[string]string{
		"":          "Jobs:\n  create job, create materialized view, durability, pause,",
		"functions": "Regular expressions:\n  regexp_matches,",
		"count (*)": "count(*), count(x)\n\nThe number of rows",
		"log":       "log(x DOUBLE)\nlog(base DOUBLE, x DOUBLE)\n",
		"ceiling":   "Also named ceiling.\n\nExample:\n  SELECT ceil(-2.5);\n  -- expect:\n  -- -2\n",
	} {
		if got := text(t, topic); !strings.Contains(got, want) {
			t.Errorf("HELP %s lacks %q:\n%s", topic, want, got)
		}
	}
}

func TestUnknownTopics(t *testing.T) {
	for topic, want := range map[string]string{
		"tumbel":       "did you mean tumble?",
		"create strem": "did you mean create stream?",
		"create":       "create job, create materialized view, create stream",
		"inner join":   "join",
		"zzzzzz":       "HELP alone lists the topics",
		"(":            "HELP alone lists the topics",
	} {
		if _, err := Text(topic); err == nil || !strings.Contains(diag.From(err).Hint, want) {
			t.Errorf("HELP %s: got %v, want %q", topic, err, want)
		}
	}
}
