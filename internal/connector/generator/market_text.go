package generator

import (
	"fmt"
	"math/bits"
	"strconv"
)

// The average sizes of events in bytes, which the column extra pads them to. A number counts as 8.
const (
	personBytes  = 200
	auctionBytes = 500
	bidBytes     = 100
)

var (
	givenNames  = []string{"Amara", "Boris", "Chloe", "Diego", "Elin", "Farid", "Grace", "Hugo", "Ines", "Jun", "Kofi"}
	surnames    = []string{"Alvarez", "Brandt", "Castillo", "Dunn", "Eriksen", "Fujita", "Gray", "Haddad", "Ito"}
	usCities    = []string{"Tucson", "San Diego", "Sacramento", "Nampa", "Eugene", "Salem", "Spokane", "Tacoma", "Yakima", "Laramie"}
	usStates    = []string{"AZ", "CA", "ID", "OR", "WA", "WY"}
	hotChannels = []string{"Google", "Facebook", "Baidu", "Apple"}
)

// Each of the methods below appends a text of the event n to b.

func (m *market) name(b []byte, n int64) []byte {
	return m.oneOf(append(m.oneOf(b, aboutName, n, givenNames), ' '), aboutSurname, n, surnames)
}

func (m *market) email(b []byte, n int64) []byte {
	user, domain := m.dice(aboutEmail, n), m.dice(aboutDomain, n)
	return append(domain.words(append(user.words(b, 7, '_'), '@'), 5, '-'), ".com"...)
}

func (m *market) creditCard(b []byte, n int64) []byte {
	d := m.dice(aboutCard, n)
	return fmt.Appendf(b, "%04d %04d %04d %04d", d.roll(10_000), d.roll(10_000), d.roll(10_000), d.roll(10_000))
}

func (m *market) city(b []byte, n int64) []byte  { return m.oneOf(b, aboutCity, n, usCities) }
func (m *market) state(b []byte, n int64) []byte { return m.oneOf(b, aboutState, n, usStates) }

func (m *market) itemName(b []byte, n int64) []byte {
	d := m.dice(aboutItem, n)
	return d.words(b, 20, ' ')
}

func (m *market) description(b []byte, n int64) []byte {
	d := m.dice(aboutDescription, n)
	return d.words(b, 100, ' ')
}

// channelOf numbers the channel of a bid. Half of all bids come through the hot ones, which follow the cold.
func (m *market) channelOf(n int64) int64 {
	if m.draw(aboutHotChannel, n, 2) > 0 {
		return coldChannels + m.draw(aboutChannel, n, len(hotChannels))
	}
	return m.draw(aboutChannel, n, coldChannels)
}

func (m *market) channel(b []byte, n int64) []byte {
	channel := m.channelOf(n)
	if channel >= coldChannels {
		return append(b, hotChannels[channel-coldChannels]...)
	}
	return strconv.AppendInt(append(b, "channel-"...), channel, 10)
}

// url is the same for all bids of a channel. Nine in ten of the cold channels have an id in it.
func (m *market) url(b []byte, n int64) []byte {
	channel := m.channelOf(n)
	d := m.dice(aboutURL, channel)
	b = append(b, "https://www.nexmark.com/"...)
	for range 3 {
		b = append(d.words(b, 5, '_'), '/')
	}
	b = append(b, "item.htm?query=1"...)
	if channel < coldChannels && d.roll(10) > 0 {
		b = strconv.AppendUint(append(b, "&channel_id="...), uint64(bits.Reverse32(uint32(channel))>>1), 10)
	}
	return b
}

func (m *market) personExtra(b []byte, n int64) []byte {
	others := m.state(m.city(m.creditCard(m.email(m.name(b, n), n), n), n), n) // made only to be measured
	return m.padding(b, n, personBytes-8-(len(others)-len(b)))
}

func (m *market) auctionExtra(b []byte, n int64) []byte {
	others := m.description(m.itemName(b, n), n)
	return m.padding(b, n, auctionBytes-6*8-(len(others)-len(b)))
}

// bidExtra leaves the channel and the URL out of the size, as the benchmark does.
func (m *market) bidExtra(b []byte, n int64) []byte { return m.padding(b, n, bidBytes-4*8) }

// padding appends as many letters as mean, give or take a fifth.
func (m *market) padding(b []byte, n int64, mean int) []byte {
	d := m.dice(aboutExtra, n)
	spread := mean / 5
	return d.letters(b, mean-spread+int(d.roll(2*spread+1)))
}

func (m *market) oneOf(b []byte, t topic, n int64, words []string) []byte {
	return append(b, words[m.draw(t, n, len(words))]...)
}

// words appends at least 3 and fewer than limit characters: letters, with a gap here and there between them.
func (d *dice) words(b []byte, limit int, gap byte) []byte {
	start := len(b)
	b = d.letters(b, 3+int(d.roll(limit-3)))
	for i := start + 1; i < len(b)-1; i++ {
		if d.roll(13) == 0 {
			b[i] = gap
		}
	}
	return b
}

func (d *dice) letters(b []byte, count int) []byte {
	const perRoll, combinations = 6, 26 * 26 * 26 * 26 * 26 * 26
	for ; count > 0; count -= perRoll {
		digits := uint32(d.roll(combinations))
		for range min(count, perRoll) {
			b = append(b, 'a'+byte(digits%26))
			digits /= 26
		}
	}
	return b
}
