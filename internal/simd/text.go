package simd

// TextEnd returns the position of the next quote, backslash or control character. There must be one.
func TextEnd(data []byte, i int) int {
	if hasAVX2 && i+vectorSize <= len(data) {
		n := textEndAVX2(&data[i])
		if i += n; n < vectorSize {
			return i
		}
	}
	return textEndPortable(data, i)
}

func textEndPortable(data []byte, i int) int {
	for ; i+WordSize <= len(data); i += WordSize {
		if marks := Load(data, i).TextEnds(); marks != 0 {
			return i + marks.First()
		}
	}
	for data[i] >= ' ' && data[i] != '"' && data[i] != '\\' {
		i++
	}
	return i
}
