package edit

import (
	"bufio"
	"io"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Keys that readline does not know travel through it as noncharacters, which no text should hold.
const (
	keyText rune = '\ufdd0' + iota // stands for the next of keyboard.texts
	keyDeleteForward
	keyLineBreak
)

const (
	escape     = '\x1b'
	pasteOn    = "\x1b[?2004h"
	pasteOff   = "\x1b[?2004l"
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// aliases turns the sequences that readline ignores or misreads into ones that it passes on.
var aliases = map[string]string{
	"\x1b[1~": "\x1b[H", "\x1b[7~": "\x1b[H", "\x1b[4~": "\x1b[F", "\x1b[8~": "\x1b[F",
	"\x1b[1;5D": "\x1bb", "\x1b[1;3D": "\x1bb", "\x1b[1;5C": "\x1bf", "\x1b[1;3C": "\x1bf",
	"\x1b[3~": string(keyDeleteForward), "\x1b\r": string(keyLineBreak),
}

// keyboard stands between the terminal and readline. It passes on a paste, or any run of text, as
// one key, so that nothing in it acts as a command and the input is redrawn once.
type keyboard struct {
	io.Closer
	in      *bufio.Reader
	pending string
	skip    int // bytes to drop, set only between two inputs

	mu    sync.Mutex
	texts []string
}

func newKeyboard(in io.ReadCloser) *keyboard { return &keyboard{Closer: in, in: bufio.NewReader(in)} }

func (k *keyboard) Read(p []byte) (n int, err error) {
	if _, err := k.in.Discard(k.skip); err != nil {
		return 0, err
	}
	for k.skip = 0; k.pending == ""; {
		if k.pending, err = k.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, k.pending)
	k.pending = k.pending[n:]
	return n, nil
}

func (k *keyboard) next() (string, error) {
	r, _, err := k.in.ReadRune()
	switch {
	case err != nil:
		return "", err
	case r == 0: // readline would take it for the end of input
		return "", nil
	case r == escape:
		return k.sequence()
	case r == '\r' && strings.HasPrefix(k.waiting(), "\n"):
		return "", nil
	case !isText(r, k.waiting()):
		return string(r), nil
	}
	text := []rune{r}
	for rest := k.waiting(); utf8.FullRuneInString(rest); {
		r, size := utf8.DecodeRuneInString(rest)
		if rest = rest[size:]; !isText(r, rest) {
			break
		}
		text = append(text, r)
		if _, err := k.in.Discard(size); err != nil {
			return "", err
		}
	}
	return k.queue(string(text)), nil
}

// isText takes a tab for text if more came with it: not every terminal marks a paste.
func isText(r rune, following string) bool {
	return !unicode.IsControl(r) || r == '\t' && strings.Trim(following, "\t") != ""
}

// waiting returns what has arrived and is not yet read.
func (k *keyboard) waiting() string {
	waiting, _ := k.in.Peek(k.in.Buffered())
	return string(waiting)
}

// sequence reads what follows an escape.
func (k *keyboard) sequence() (string, error) {
	const longest = 32
	sequence := []byte{escape}
	for more := true; more && len(sequence) < longest; {
		c, err := k.in.ReadByte()
		if err != nil {
			return "", err
		}
		if len(sequence) == 1 && !strings.ContainsRune("[Obfd\r\x7f", rune(c)) {
			return "", k.in.UnreadByte() // the Escape key itself does nothing
		}
		sequence = append(sequence, c)
		if more = ' ' <= c && c < '@'; len(sequence) == 2 {
			more = c == '[' || c == 'O'
		}
	}
	switch known := string(sequence); {
	case known == pasteStart:
		return k.paste()
	case aliases[known] != "":
		return aliases[known], nil
	case len(known) <= len("\x1b[A"):
		return known, nil
	}
	return "", nil
}

func (k *keyboard) paste() (string, error) {
	var text strings.Builder
	for !strings.HasSuffix(text.String(), pasteEnd) {
		piece, err := k.in.ReadString(pasteEnd[len(pasteEnd)-1])
		if err != nil {
			return "", err
		}
		text.WriteString(piece)
	}
	pasted := strings.TrimSuffix(text.String(), pasteEnd)
	return k.queue(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(pasted)), nil
}

func (k *keyboard) queue(text string) (key string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.texts = append(k.texts, text)
	return string(keyText)
}

// take returns what a keyText stands for.
func (k *keyboard) take() (text string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	text, k.texts = k.texts[0], k.texts[1:]
	return text
}
