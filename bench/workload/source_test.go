package workload

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheStreamsOfTheQueriesAreLoaded(t *testing.T) {
	data := Dataset{Workload: Orders(1, 3, 1)}
	for query, want := range map[string][]string{"filter": {"orders"}, "join3": {"deliveries", "orders", "payments"}} {
		streams := data.Streams([]string{query})
		if got := slices.Sorted(maps.Keys(streams)); !slices.Equal(got, want) || len(streams["orders"]) != 3 {
			t.Errorf("%s reads %v, want three files for each of %v", query, streams, want)
		}
	}
}

func TestABrokerTakesThePlaceOfTheFiles(t *testing.T) {
	for _, dialect := range []string{"stsql", "flink"} {
		for broker, want := range map[string]string{"": "/it''s/orders", "localhost:1": "'localhost:1'"} {
			setup, _, err := Dataset{Workload: Orders(1, 1, 1), Dir: "/it's", Broker: broker}.SQL(dialect, "filter")
			if err != nil || !strings.Contains(setup[0], want) || strings.Contains(setup[0], "$") {
				t.Errorf("%s: want %s in %q; error %v", dialect, want, setup, err)
			}
		}
	}
}
