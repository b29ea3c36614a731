package engine

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"stsql/bench/answer"
	"stsql/bench/workload"
)

var (
	//go:embed flink/TimedJob.java
	flinkLauncher []byte
	//go:embed flink/flink.properties
	flinkProperties string
)

type flink struct {
	classPath, version string
	// kafkaJars is on the class path only of jobs that read Kafka.
	kafkaJars string
}

func openFlink(ctx context.Context, tools, buildDir string) (Engine, error) {
	jars := filepath.Join(tools, "flink", "jars")
	dist := filesIn(jars, "flink-dist-*.jar")
	if len(dist) == 0 {
		return nil, notInstalled("flink")
	}
	release := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(dist[0]), "flink-dist-"), ".jar")
	java, err := output(ctx, "java", "--version")
	if err != nil {
		return nil, err
	}

	source := filepath.Join(buildDir, "TimedJob.java")
	if err := os.WriteFile(source, flinkLauncher, 0o644); err != nil {
		return nil, err
	}
	classPath := filepath.Join(jars, "*") + string(os.PathListSeparator) + buildDir
	if _, err := output(ctx, "javac", "-proc:none", "-cp", classPath, source); err != nil {
		return nil, err
	}
	version := fmt.Sprintf("Flink %s (%s)", release, firstLine(java))
	return flink{classPath: classPath, version: version, kafkaJars: filepath.Join(tools, "flink-kafka", "jars")}, nil
}

func (e flink) Name() string    { return "flink" }
func (e flink) Version() string { return e.version }

// Run reports the wall and CPU time of the job alone: a real cluster is already
// running when a job comes, and planning is done once. Memory is the whole JVM's.
func (e flink) Run(ctx context.Context, job Job) (Cost, *answer.Answer, error) {
	if job.Data.Files > job.Parallelism {
		return Cost{}, nil, fmt.Errorf("a Flink task reads its files one after another, so with %d files a stream "+
			"at parallelism %d it would drop rows as late; use fewer files or leave Flink out", job.Data.Files, job.Parallelism)
	}
	classPath := e.classPath
	if job.Data.Broker != "" {
		connector := filesIn(e.kafkaJars, "*.jar")
		if len(connector) == 0 {
			return Cost{}, nil, notInstalled("flink-kafka")
		}
		classPath += string(os.PathListSeparator) + connector[0]
	}
	sink := filepath.Join(job.Scratch, "answer")
	if err := e.writeJob(job, sink); err != nil {
		return Cost{}, nil, err
	}
	cost, _, err := measure(ctx, job.Scratch, nil, "java",
		"-XX:+UseParallelGC", // the collector with the best throughput
		"-XX:MaxRAMPercentage=50",
		fmt.Sprintf("-XX:ActiveProcessorCount=%d", job.Parallelism),
		"-Dfile.encoding=UTF-8",
		"-Djava.io.tmpdir="+job.Scratch,
		"-cp", classPath,
		"TimedJob", "flink.properties", "statements", "times")
	if err != nil {
		return Cost{}, nil, err
	}
	if cost.Wall, cost.CPU, err = readJobTimes(filepath.Join(job.Scratch, "times")); err != nil {
		return Cost{}, nil, err
	}
	rows, err := readAnswer(false, filesIn(sink, "part-*")...) // there are none for an empty answer
	return cost, rows, err
}

// writeJob writes the launcher's two input files into the scratch folder.
func (e flink) writeJob(job Job, sink string) error {
	statements, query, err := job.Data.SQL(e.Name(), job.Query)
	if err != nil {
		return err
	}
	statements = append(statements, fmt.Sprintf(
		"CREATE TABLE answer WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s') AS %s",
		workload.EscapePath(sink), query))
	if err := os.WriteFile(filepath.Join(job.Scratch, "statements"), []byte(strings.Join(statements, "\x00")), 0o644); err != nil {
		return err
	}
	properties := fmt.Appendf(nil, "%s\nparallelism.default = %d\n", flinkProperties, job.Parallelism)
	return os.WriteFile(filepath.Join(job.Scratch, "flink.properties"), properties, 0o644)
}

func readJobTimes(path string) (wall, cpu time.Duration, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, 0, err
	}
	if _, err := fmt.Sscan(string(text), &wall, &cpu); err != nil {
		return 0, 0, fmt.Errorf("reading Flink's times %q: %w", text, err)
	}
	return wall, cpu, nil
}
