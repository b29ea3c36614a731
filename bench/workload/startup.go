package workload

// Startup returns a query that reads nothing, so that its time is that of starting an engine.
func Startup() Workload {
	s := parseScript("-- query: startup\nSELECT 1;\n")
	return Workload{
		Title:   "none; from the start of the process to the result of SELECT 1",
		Queries: s.names,
		scripts: map[string]script{"stsql": s, "duckdb": s, "flink": s},
	}
}
