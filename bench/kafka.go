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
func runKafka(ctx context.Context, o options, root, scratch string, engines []engine.Engine) error {
	data, err := prepareOrders(ctx, o, root, o.orders)
	if err != nil {
		return err
	}
	b, err := broker.Start(ctx, scratch)
	if err != nil {
		return err
	}
	defer b.Kill()
	for name, files := range data.Streams(o.queries) {
		log.Printf("loading %s into Kafka", name)
		if err := b.Load(ctx, name, files); err != nil {
			return err
		}
	}
	data.Broker, data.Title = b.Addr(), data.Title+", in Kafka with a partition for each file"

	log.Print("warming the broker up, so that the first engine does not pay for that")
	once := o
	once.queries, once.runs = o.queries[:1], 1
	if _, err := raceQueries(ctx, once, data, engines[:1]); err != nil {
		return err
	}
	outcomes, err := raceQueries(ctx, o, data, engines)
	if err != nil {
		return err
	}
	report.Setting(os.Stdout, []workload.Dataset{data}, engines, o.runs)
	report.Speed(os.Stdout, outcomes)
	return mismatches(outcomes)
}

// delayRates are in records a second. The highest is first, since it warms the broker up soonest.
var delayRates = []int{10_000, 1_000, 200}

// runDelay times records from a producer to a continuous filter and to a bare consumer, at several rates.
func runDelay(ctx context.Context, o options, root, scratch string, stsql engine.Engine) (err error) {
	trial := delay.Trial{Partitions: o.files, Parallelism: o.parallelism[0], Length: o.delay}
	if trial.Stsql, err = engine.Build(ctx, root, "./cmd/stsql", scratch); err != nil {
		return err
	}
	if trial.Consumer, err = engine.Build(ctx, root, "./bench/delay/consumer", scratch); err != nil {
		return err
	}
	b, err := broker.Start(ctx, scratch)
	if err != nil {
		return err
	}
	defer b.Kill()
	var results []delay.Result
	for _, rate := range delayRates {
		log.Printf("sending %d records a second", rate)
		trial.Broker, trial.Topic, trial.Rate = b.Addr(), fmt.Sprint("delay-", rate), rate
		if err := b.CreateTopic(ctx, trial.Topic, trial.Partitions, nil); err != nil {
			return err
		}
		result, err := trial.Run(ctx)
		if err != nil {
			return err
		}
		results = append(results, result)
	}
	title := fmt.Sprintf("%s at each rate, in %d partitions; half of the records pass the filter", o.delay.Round(time.Millisecond), o.files)
	report.Setting(os.Stdout, []workload.Dataset{{Workload: workload.Workload{Title: title}}}, []engine.Engine{stsql}, 1)
	report.Delays(os.Stdout, results)
	return nil
}
