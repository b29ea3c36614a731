// Package oracle compares the engine with a naive evaluator on random streams and queries.
//
// The evaluator buffers and rescans plain Go rows and shares no code with the engine. A query is a
// tree whose nodes both print their SQL and work out their rows. One seed gives one bounded query,
// and one that runs as jobs while its streams and tables are fed:
//
//	go test ./tests/oracle -seeds 10000          # search further
//	go test ./tests/oracle -seed 42 -artifacts   # repeat a case and keep its script and files
//
// Most tests run each case with a fixed list of settings. TestSimulation draws the kind of case, its
// settings and its faults from the seed too, and shrinks a case that fails:
//
//	go test ./tests/oracle -run Simulation -seeds 100000 -timeout 0
package oracle
