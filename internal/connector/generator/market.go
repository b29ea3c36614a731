package generator

import (
	"math"

	"stsql/internal/calendar"
)

// The shape of Nexmark's auction market. Events come in rounds: a person, then auctions, then bids.
const (
	roundEvents   = 50
	roundAuctions = 3
	marketRate    = 10_000 // events a second, by default

	firstID       = 1000 // of people and of auctions
	firstCategory = 10
	categories    = 5

	activePeople     = 1000 // only the newest people sell and bid
	auctionsInFlight = 100
	idLead           = 10  // an event may name a person or an auction this far ahead of the newest
	hotSpell         = 100 // another person or auction becomes the hot one after this many new ones
	coldChannels     = 10_000
)

// places is the stretch of each round that a dataset's events take.
type places struct{ from, to int64 }

// newMarketCycle spaces the events evenly, and they arrive at once. An event's order is its number among those of all three datasets.
func newMarketCycle(p places, period int64) *cycle {
	c := &cycle{period: period}
	for n := range int64(cycleOrders) {
		if place := n % roundEvents; p.from <= place && place < p.to {
			c.events = append(c.events, event{order: n, time: c.timeOf(n), arrival: c.timeOf(n)})
		}
	}
	return c
}

// timeOf returns when an event of the market happens.
func (c *cycle) timeOf(n int64) int64 {
	return n/cycleOrders*c.period + n%cycleOrders*c.period/cycleOrders
}

// market makes the values of Nexmark's events.
type market struct {
	cycle *cycle
	key   uint64
	// origin is the event that opens the market, at the start of a round. The methods count events from it.
	origin int64
}

// topic keeps the random draws for one event apart.
type topic uint64

const (
	aboutName topic = iota
	aboutSurname
	aboutEmail
	aboutDomain
	aboutCard
	aboutCity
	aboutState
	aboutItem
	aboutDescription
	aboutPrice
	aboutReserve
	aboutExpiry
	aboutCategory
	aboutHotPerson
	aboutPerson
	aboutHotAuction
	aboutAuction
	aboutHotChannel
	aboutChannel
	aboutURL
	aboutExtra
)

// dice returns the source of the random numbers for one topic of the event n.
func (m *market) dice(t topic, n int64) dice {
	return dice{key: mix(mix(m.key+uint64(t)) ^ uint64(n))}
}

func (m *market) draw(t topic, n int64, limit int) int64 {
	d := m.dice(t, n)
	return d.roll(limit)
}

// newestPerson and newestAuction count from 0.
func newestPerson(n int64) int64 { return n / roundEvents }

func newestAuction(n int64) int64 {
	return n/roundEvents*roundAuctions + min(n%roundEvents, roundAuctions) - 1
}

func (m *market) personID(n int64) int64  { return firstID + newestPerson(n) }
func (m *market) auctionID(n int64) int64 { return firstID + newestAuction(n) }
func (m *market) category(n int64) int64  { return firstCategory + m.draw(aboutCategory, n, categories) }

// The hot seller and the hot bidder are neighbours, not the same person.
func (m *market) seller(n int64) int64 { return m.person(n, 0) }
func (m *market) bidder(n int64) int64 { return m.person(n, 1) }

// person picks the hot one three times in four, and else any active one.
func (m *market) person(n, hot int64) int64 {
	newest := newestPerson(n)
	if m.draw(aboutHotPerson, n, 4) > 0 {
		return firstID + newest - newest%hotSpell + hot
	}
	oldest := max(newest+1-activePeople, 0)
	return firstID + oldest + m.draw(aboutPerson, n, int(newest+1-oldest)+idLead)
}

// auction picks the hot one for every other bid, and else any that is in flight.
func (m *market) auction(n int64) int64 {
	newest := newestAuction(n)
	if m.draw(aboutHotAuction, n, 2) > 0 {
		return firstID + newest - newest%hotSpell
	}
	oldest := max(newest-auctionsInFlight, 0)
	return firstID + oldest + m.draw(aboutAuction, n, int(newest+1-oldest)+idLead)
}

func (m *market) price(n int64) int64   { return m.cents(aboutPrice, n) }
func (m *market) reserve(n int64) int64 { return m.price(n) + m.cents(aboutReserve, n) }

// cents is log-uniform, from one dollar to a million.
func (m *market) cents(t topic, n int64) int64 {
	const steps = 1 << 30
	return int64(math.Round(100 * math.Pow(1e6, float64(m.draw(t, n, steps))/steps)))
}

// expires lets an auction last, on average, until auctionsInFlight more have opened.
func (m *market) expires(n int64) int64 {
	const eventsInFlight = auctionsInFlight * roundEvents / roundAuctions
	opens := m.cycle.timeOf(m.origin+n) / calendar.Millisecond
	mean := m.cycle.timeOf(m.origin+n+eventsInFlight)/calendar.Millisecond - opens
	return (opens + 1 + m.draw(aboutExpiry, n, int(max(2*mean, 1)))) * calendar.Millisecond
}

// dice gives a series of numbers that look random, and depend only on its key.
type dice struct {
	key   uint64
	rolls int64
}

// roll returns a number from 0 up to limit.
func (d *dice) roll(limit int) int64 {
	d.rolls++
	return draw(d.key, d.rolls, limit)
}
