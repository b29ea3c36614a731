package edit

import "slices"

// buffer is the text being edited, which may have several lines.
type buffer struct {
	text   []rune
	cursor int
}

func (b *buffer) String() string { return string(b.text) }

// before returns the text up to the cursor.
func (b *buffer) before() string { return string(b.text[:b.cursor]) }

func (b *buffer) set(text []rune) { b.text, b.cursor = text, len(text) }

func (b *buffer) insert(text string) { b.replace(b.cursor, b.cursor, text) }

func (b *buffer) replace(start, end int, text string) {
	runes := []rune(text)
	b.text, b.cursor = slices.Concat(b.text[:start], runes, b.text[end:]), start+len(runes)
}

func (b *buffer) lineStart(at int) int {
	for at > 0 && b.text[at-1] != '\n' {
		at--
	}
	return at
}

func (b *buffer) lineEnd(at int) int {
	for at < len(b.text) && b.text[at] != '\n' {
		at++
	}
	return at
}

// changeLine moves the cursor a line up or down, if there is one.
func (b *buffer) changeLine(down bool) (moved bool) {
	start := b.lineStart(b.cursor)
	target := start - 1
	if down {
		target = b.lineEnd(b.cursor) + 1
	}
	if target < 0 || target > len(b.text) {
		return false
	}
	b.cursor = min(b.lineStart(target)+b.cursor-start, b.lineEnd(target))
	return true
}
