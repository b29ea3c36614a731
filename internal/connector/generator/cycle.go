package generator

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"stsql/internal/calendar"
)

// stage is a step in the life of an order.
type stage int

const (
	placed stage = iota
	paid
	delivered
)

// event is a row before its values are made: they all follow from the order and the time.
type event struct{ order, time, arrival int64 }

// cycleOrders is the number of orders after which delays repeat. Values do not.
const cycleOrders = 10_000

// cycle is the events of one dataset that arrive in one period, in that order. Periods follow each
// other from 1970 on, and each has the same events, shifted in time and by cycleOrders. That is
// what finds any row at once, though rows arrive in another order than they happen.
type cycle struct {
	period int64
	// events count from the period's start and its first order. Some belong to earlier orders.
	events []event
	// longest is the most time between the placing of an order and the arrival of its event.
	longest int64
}

func newCycle(d *dataset, seed int64, rate float64) *cycle {
	c := &cycle{period: int64(math.Round(cycleOrders * float64(calendar.Second) / rate))}
	if d.places != nil {
		return newMarketCycle(*d.places, c.period)
	}
	// All datasets draw the same lives, and each its own delays on the way.
	lives := rand.NewPCG(uint64(seed), 0)
	delays := rand.NewPCG(uint64(seed), 1+uint64(d.stage))
	for order := range int64(cycleOrders) {
		start := (order*c.period + between(lives, 0, c.period)) / cycleOrders
		life := drawLife(lives)
		if int(d.stage) >= len(life) {
			continue
		}
		e := event{order: order, time: start + life[d.stage]}
		e.arrival = e.time + drawDelay(delays)
		c.add(e)
		if chance(delays, 0.005) { // a duplicate
			e.arrival += between(delays, 0, calendar.Second)
			c.add(e)
		}
		c.longest = max(c.longest, e.arrival-start)
	}
	slices.SortFunc(c.events, func(a, b event) int {
		return cmp.Or(cmp.Compare(a.arrival, b.arrival), cmp.Compare(a.order, b.order))
	})
	return c
}

// add enters an event of the first period's orders as it looks from the period in which it arrives.
func (c *cycle) add(e event) { c.events = append(c.events, c.shift(e, -(e.arrival/c.period))) }

func (c *cycle) shift(e event, periods int64) event {
	return event{e.order + periods*cycleOrders, e.time + periods*c.period, e.arrival + periods*c.period}
}

// at returns the event at a position, counted from 1970.
func (c *cycle) at(position int64) event {
	n := int64(len(c.events))
	return c.shift(c.events[position%n], position/n)
}

// position returns the number of events that arrive before an instant.
func (c *cycle) position(instant int64) int64 {
	i, _ := slices.BinarySearchFunc(c.events, instant%c.period, func(e event, t int64) int { return cmp.Compare(e.arrival, t) })
	return instant/c.period*int64(len(c.events)) + int64(i)
}

// firstOrder returns the first order that is sure to be placed at an instant or later.
func (c *cycle) firstOrder(instant int64) int64 {
	return instant/c.period*cycleOrders + (instant%c.period*cycleOrders+c.period-1)/c.period
}

// drawLife returns, for each stage that an order reaches, how long after its placing that is.
func drawLife(r *rand.PCG) []int64 {
	if chance(r, 0.05) {
		return []int64{0}
	}
	payment := between(r, calendar.Second/2, 8*calendar.Second)
	if chance(r, 0.07) {
		payment = between(r, 31*calendar.Second, calendar.Minute)
	}
	if chance(r, 0.02) {
		return []int64{0, payment}
	}
	return []int64{0, payment, payment + between(r, 15*calendar.Second, calendar.Minute)}
}

// drawDelay returns how long a row is on its way, which is what puts rows out of order.
func drawDelay(r *rand.PCG) int64 {
	switch {
	case chance(r, 0.001):
		return between(r, 15*calendar.Second, calendar.Minute)
	case chance(r, 0.2):
		return between(r, 0, 3*calendar.Second)
	}
	return between(r, 0, 200*calendar.Millisecond)
}

// between and chance take only the bits of a PCG, so that a seed's rows do not depend on Go's version.
func between(r *rand.PCG, least, limit int64) int64 {
	return least + int64(r.Uint64()%uint64(limit-least))
}

func chance(r *rand.PCG, probability float64) bool {
	return float64(r.Uint64()) < probability*(1<<64)
}
