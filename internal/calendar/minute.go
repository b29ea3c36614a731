package calendar

import (
	"encoding/binary"
	"time"
)

// lastMinute is the start of the last time that was read, such as "2026-01-01 10:00". The next row of a stream
// nearly always shares it.
type lastMinute struct {
	text [2]uint64
	wall int64
}

const minuteLength = len("2006-01-02 15:04")

func minuteText(text []byte) [2]uint64 {
	return [2]uint64{binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])}
}

// remember notes a text that has a whole date, and has been read as a wall time.
func (m *lastMinute) remember(text []byte, wall int64) {
	// Only a time with seconds, and two digits for the hour, has its colons here.
	if len(text) > minuteLength && text[minuteLength-3] == ':' && text[minuteLength] == ':' {
		m.text, m.wall = minuteText(text), FloorDiv(wall, Minute)*Minute
	}
}

// read takes the remembered minute with seconds, and then thousandths or none. Rest is what follows those.
func (m *lastMinute) read(text []byte) (wall int64, rest []byte, ok bool) {
	const seconds, thousandths = minuteLength + len(":05"), minuteLength + len(":05.000")
	if len(text) < seconds || minuteText(text) != m.text || m.text[0] == 0 {
		return 0, nil, false
	}
	tens, units := text[minuteLength+1]-'0', text[minuteLength+2]-'0'
	if text[minuteLength] != ':' || tens > 5 || units > 9 {
		return 0, nil, false
	}
	wall = m.wall + int64(10*tens+units)*Second
	if len(text) >= thousandths && (len(text) == thousandths || text[thousandths]-'0' > 9) {
		const zeros = '.' | '0'<<8 | '0'<<16 | '0'<<24
		if w := binary.LittleEndian.Uint32(text[seconds:]) ^ zeros; (w+0x76767600|w)&0x808080ff == 0 {
			return wall + int64(w>>8&15*100+w>>16&15*10+w>>24)*Millisecond, text[thousandths:], true
		}
	}
	return addFraction(wall, text[seconds:])
}

// Printer is AppendInstant for many times. It remembers the last minute that it wrote.
type Printer struct {
	Zone   *time.Location
	minute lastMinute
}

// Append writes an instant.
func (p *Printer) Append(dst []byte, instant int64) []byte {
	m, wall := &p.minute, ToWall(instant, p.Zone)
	if micros := wall - m.wall; micros >= 0 && micros < Minute && m.text[0] != 0 {
		return appendSeconds(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, m.text[0]), m.text[1]), micros)
	}
	start := len(dst)
	dst = AppendInstant(dst, wall, time.UTC)
	m.remember(dst[start:], wall)
	return dst
}
