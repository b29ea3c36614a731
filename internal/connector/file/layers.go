package file

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"stsql/internal/diag"
	"stsql/internal/format/jsonl"
)

const (
	byteOrderMark = "\xEF\xBB\xBF"
	gzipMagic     = "\x1F\x8B"
	// maxZstdWindow is what the zstd command accepts unasked.
	maxZstdWindow = 128 << 20
)

// layer is something between the bytes of an input and its records, such as compression.
type layer struct {
	// what completes "it …".
	what   string
	remove func(io.Reader) (io.Reader, error)
}

// layers is what has been found out about an input while taking them off.
type layers struct {
	// isDocument says that each line is now a record of JSON that was laid out otherwise.
	isDocument      bool
	guessedEncoding bool
}

var compressions = []struct {
	suffix, magic string
	layer
}{
	{".gz", gzipMagic, layer{"is compressed with gzip", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }}},
	{".zst", "\x28\xB5\x2F\xFD", layer{"is compressed with zstd", func(r io.Reader) (io.Reader, error) {
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	}}},
	{".bz2", "BZh91AY&SY", layer{"is compressed with bzip2", func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }}},
}

// unwrap returns a feed of UTF-8 in which records end with line feeds. It may be f itself.
func (o *options) unwrap(name string, f feed) (feed, layers, error) {
	if live, ok := f.(*liveFeed); ok && live.in.layers != nil {
		return f, *live.in.layers, nil
	}
	u := unwrapping{options: o, name: name}
	for _, find := range []func([]byte) *layer{compressionOf, u.encoding, lineEndsOf, u.document} {
		head, err := f.head()
		if err == nil && compressionOf(head) == nil && o.formatOf(name, head).isDelimited() {
			head, _, err = f.look(firstBlockSize) // a header alone seldom tells the encoding
		}
		if err == nil {
			err = cmp.Or(o.refuseAsText(name, head), refuseBinary(name, head))
		}
		if err != nil {
			return f, u.layers, err
		}
		if l := find(head); l != nil && o.follow {
			return f, u.layers, cannotFollow(name, l)
		} else if l != nil {
			f = f.through(name, l)
		}
	}
	if live, ok := f.(*liveFeed); ok {
		live.in.layers = &u.layers
	}
	return f, u.layers, nil
}

func cannotFollow(name string, l *layer) error {
	return diag.Errorf("cannot follow %s, since it %s", quoteName(name), l.what).
		Hintf("write the path so that it leaves this file out, read it without follow, or pipe it into a query FROM stdin")
}

type unwrapping struct {
	*options
	name string
	layers
}

func compressionOf(head []byte) *layer {
	for i, c := range compressions {
		start := head[:min(len(head), len(c.magic))]
		if len(start) > 3 && c.suffix == ".bz2" {
			start = append(append(start[:3:3], '9'), start[4:]...) // the size of its blocks
		}
		if string(start) == c.magic {
			return &compressions[i].layer
		}
	}
	return nil
}

func (u *unwrapping) encoding(head []byte) *layer {
	from := u.charset
	switch {
	case bytes.HasPrefix(head, []byte(byteOrderMark)):
		return nil
	case bytes.HasPrefix(head, []byte("\xFF\xFE")), from == nil && isUTF16(head, 1):
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xFE\xFF")), from == nil && isUTF16(head, 0):
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case from == nil && !u.follow && u.formatOf(u.name, head) != jsonFormat && isWestern(head):
		from, u.guessedEncoding = charmap.Windows1252, true
	case from == nil || from == unicode.UTF8:
		return nil
	}
	return &layer{"is not in UTF-8", decoding(from)}
}

func decoding(from encoding.Encoding) func(io.Reader) (io.Reader, error) {
	return func(r io.Reader) (io.Reader, error) { return from.NewDecoder().Reader(r), nil }
}

// isUTF16 looks for the zero halves of two ASCII characters, the first of which is at high.
func isUTF16(head []byte, high int) bool {
	return len(head) >= 4 && head[high]|head[high+2] == 0 && head[1-high] != 0 && head[3-high] != 0
}

// isWestern reports whether head is not UTF-8, and has only the lone accents of text in Latin letters. Other scripts come in runs.
func isWestern(head []byte) bool {
	head = head[:bytes.LastIndexAny(head, "\r\n")+1]
	if utf8.Valid(head) {
		return false
	}
	for run := 0; len(head) > 0; {
		r, size := utf8.DecodeRune(head)
		if run++; r < utf8.RuneSelf {
			run = 0
		}
		if head = head[size:]; size > 1 || run > 3 || r == 0 {
			return false
		}
	}
	return true
}

// lineEndsOf looks whether the first line ends with a carriage return alone.
func lineEndsOf(head []byte) *layer {
	inQuotes := false
	for i, c := range head[:max(len(head)-1, 0)] {
		if inQuotes = inQuotes != (c == '"'); c == '\n' {
			break
		} else if c == '\r' && !inQuotes && head[i+1] != '\n' {
			return &layer{"has lines that end with a carriage return alone", func(r io.Reader) (io.Reader, error) {
				return transform.NewReader(r, &lineFeeds{}), nil
			}}
		}
	}
	return nil
}

// lineFeeds makes every kind of line end a line feed.
type lineFeeds struct {
	transform.NopResetter
	afterReturn bool
}

func (l *lineFeeds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		if dst[written] = c; c == '\r' {
			dst[written] = '\n'
		}
		if c != '\n' || !l.afterReturn {
			written++
		}
		l.afterReturn = c == '\r'
	}
	return written, read, nil
}

func (u *unwrapping) document(head []byte) *layer {
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
	switch {
	case u.formatOf(u.name, head) != jsonFormat:
	case u.multiline != nil:
		u.isDocument = *u.multiline
	case u.follow: // a log's first line may be broken in any way
		u.isDocument = jsonl.OpensDocument(head)
	default:
		u.isDocument = jsonl.IsDocument(head)
	}
	if !u.isDocument {
		return nil
	}
	return &layer{"is JSON that does not have one object on each line", func(r io.Reader) (io.Reader, error) {
		return jsonl.AsLines(transform.NewReader(r, unicode.BOMOverride(transform.Nop))), nil
	}}
}

// inner reads what is under a layer. It opens that on the first read, since opening reads too.
type inner struct {
	layer  *layer
	outer  io.Reader
	reader io.Reader
}

func (r *inner) Read(into []byte) (n int, err error) {
	if r.reader == nil {
		r.reader, err = r.layer.remove(r.outer)
	}
	if err == nil {
		n, err = r.reader.Read(into)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("it %s, and has been cut short", r.layer.what)
	}
	return n, err
}
