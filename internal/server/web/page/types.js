// The JSON that the server sends, as status.go and view.go write it.

/**
 * @typedef {{Jobs: Summary[], Detail: ?Detail, Views: string[]}} Status
 * @typedef {{Name: string, Target: string, State: string, At: number, RowsIn: number, RowsOut: number, Late: number, Bad: number,
 *   StateRows: number, StateBytes: number, Backlog: Record<string, number>, WatermarkDelay: ?number, CheckpointAge: ?number}} Summary
 * @typedef {{Name: string, At: number, Findings: string[], Operators: Operator[], Splits: Split[], MoreSplits: number}} Detail
 * @typedef {{Name: string, Detail: string, HotKeys: string, RowsOut: number, StateRows: ?number, Partitions: ?number[],
 *   Inputs: {From: number, Grouping: string}[]}} Operator
 * @typedef {{Stream: string, Name: string, State: string, Unit: string, Watermark: string, Backlog: number, Rows: number,
 *   WatermarkDelay: ?number}} Split
 * @typedef {{Measures: string[], Measure: string, Time: string, Points: Point[]}} Chart
 * @typedef {{Label: string, At: number, Clock: string, Value: number}} Point
 */

export {};
