package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"stsql/bench/broker"
	"stsql/bench/delay"
	"stsql/bench/engine"
	"stsql/bench/report"
	"stsql/bench/workload"
)

// runKafka loads the streams into the topics of a new broker, and races the engines on those.
func runKafka(ctx context.Context, o options, b bench) error {
	data, err := prepareOrders(ctx, o, b.root, o.orders)
	if err != nil {
		return err
	}
	kafka, err := broker.Start(ctx, b.buildDir)
	if err != nil {
		return err
	}
	defer kafka.Kill()
	for name, files := range data.Streams(o.queries) {
		log.Printf("loading %s into Kafka", name)
		if err := kafka.Load(ctx, name, files); err != nil {
			return err
		}
	}
	data.Broker, data.Title = kafka.Addr(), data.Title+", in Kafka with a partition for each file"

	log.Print("warming the broker up, so that the first engine does not pay for that")
	once := o
	once.queries, once.runs = o.queries[:1], 1
	if _, err := raceQueries(ctx, once, data, b.engines[:1]); err != nil {
		return err
	}
	outcomes, err := raceQueries(ctx, o, data, b.engines)
	if err != nil {
		return err
	}
	report.Setting(os.Stdout, []workload.Dataset{data}, b.engines, o.runs)
	report.Speed(os.Stdout, outcomes)
	return mismatches(outcomes)
}

// delayRates are in records a second. The highest is first, since it warms the broker up soonest.
var delayRates = []int{10_000, 1_000, 200}

// runDelay times records from a producer to a continuous filter and to a bare consumer, at several rates.
func runDelay(ctx context.Context, o options, b bench) (err error) {
	trial := delay.Trial{Partitions: o.files, Parallelism: o.parallelism[0], Length: o.delay}
	if trial.Stsql, err = engine.Build(ctx, b.root, "./cmd/stsql", b.buildDir); err != nil {
		return err
	}
	if trial.Consumer, err = engine.Build(ctx, b.root, "./bench/delay/consumer", b.buildDir); err != nil {
		return err
	}
	kafka, err := broker.Start(ctx, b.buildDir)
	if err != nil {
		return err
	}
	defer kafka.Kill()
	var results []delay.Result
	for _, rate := range delayRates {
		log.Printf("sending %d records a second", rate)
		trial.Broker, trial.Topic, trial.Rate = kafka.Addr(), fmt.Sprint("delay-", rate), rate
		if err := kafka.CreateTopic(ctx, trial.Topic, trial.Partitions, nil); err != nil {
			return err
		}
		result, err := trial.Run(ctx)
		if err != nil {
			return err
		}
		results = append(results, result)
	}
	title := fmt.Sprintf("%s at each rate, in %d partitions; half of the records pass the filter", o.delay.Round(time.Millisecond), o.files)
	report.Setting(os.Stdout, []workload.Dataset{{Workload: workload.Workload{Title: title}}}, b.engines, 1)
	report.Delays(os.Stdout, results)
	return nil
}
