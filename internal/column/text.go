package column

// shortText is the size up to which a text is copied as one block of that size, which needs no call and no
// branch on its own size. Most texts in events are that short.
const shortText = 32

// CopyText appends src[start:end] to dst. It may overwrite the spare capacity of dst, so src must not lie there.
func CopyText(dst, src []byte, start, end int) []byte {
	if size := len(dst); end-start <= shortText && size+shortText <= cap(dst) && start+shortText <= len(src) {
		*(*[shortText]byte)(dst[size : size+shortText]) = [shortText]byte(src[start : start+shortText])
		return dst[:size+end-start]
	}
	return append(dst, src[start:end]...)
}

func (v *Vector) appendTexts(src *Vector, rows []int32) {
	known := len(v.Offsets)
	v.Offsets = Resize(v.Offsets, known+len(rows))
	bytes, ends := v.Bytes, v.Offsets[known:]
	texts, offsets := src.Bytes, src.Offsets
	for i, row := range rows {
		bytes = CopyText(bytes, texts, offsets[row], offsets[row+1])
		ends[i] = len(bytes)
	}
	v.Bytes = bytes
}

// keepTexts moves each run of neighbouring rows at once.
func (v *Vector) keepTexts(rows []int32) {
	offsets, size := v.Offsets, 0
	for i := 0; i < len(rows); {
		start := offsets[rows[i]]
		end, shift := start, start-size
		for first := i; i < len(rows) && int(rows[i]-rows[first]) == i-first; i++ {
			end = offsets[rows[i]+1]
			offsets[i+1] = end - shift
		}
		size += copy(v.Bytes[size:], v.Bytes[start:end])
	}
	offsets[0] = 0
	v.Offsets, v.Bytes = offsets[:len(rows)+1], v.Bytes[:size]
}

func (v *Vector) appendTextRange(src *Vector, start, end int) {
	shift, known := len(v.Bytes)-src.Offsets[start], len(v.Offsets)
	v.Bytes = appendAll(v.Bytes, src.Bytes[src.Offsets[start]:src.Offsets[end]])
	v.Offsets = Resize(v.Offsets, known+end-start)
	ends := v.Offsets[known:]
	for i, offset := range src.Offsets[start+1 : end+1] {
		ends[i] = offset + shift
	}
}
