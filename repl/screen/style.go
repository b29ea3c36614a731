package screen

// Style is how text looks, as the parameters of an SGR code. Only the terminal's own palette is
// used, so that text is legible on any background.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Blue    Style = "34"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Paint returns text in a style, or as it is if there is no screen or it has no colours.
func (s *Screen) Paint(style Style, text string) string {
	if s == nil || !s.Colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
