package engine

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"stsql/bench/answer"
	"stsql/bench/workload"
)

var (
	//go:embed flink/*.java flink/META-INF
	flinkSources embed.FS
	//go:embed flink/flink.properties
	flinkProperties string
)

// flinkGrace is how long past a job's limit its JVM may live. One that is short of memory may never stop by itself.
const flinkGrace = 2 * time.Minute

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

	if err := os.CopyFS(buildDir, flinkSources); err != nil {
		return nil, err
	}
	classes := filepath.Join(buildDir, "flink")
	classPath := filepath.Join(jars, "*") + string(os.PathListSeparator) + classes
	if _, err := output(ctx, "javac", append([]string{"-proc:none", "-cp", classPath}, filesIn(classes, "*.java")...)...); err != nil {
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
	traits := job.Data.Traits(e.Name(), job.Query)
	if traits.Unsupported != "" {
		return Cost{}, nil, fmt.Errorf("%w: %s", ErrUnsupported, traits.Unsupported)
	}
	statements, query, err := job.Data.SQL(e.Name(), job.Query)
	if err != nil {
		return Cost{}, nil, err
	}
	folder := filepath.Join(job.Scratch, "answer")
	sink := fmt.Sprintf("WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s')", workload.EscapePath(folder))
	if traits.Folders != "" {
		sink = fmt.Sprintf("PARTITIONED BY (%s) %s", traits.Folders, sink)
	} else if job.Discard {
		sink = "WITH ('connector' = 'blackhole')"
	}
	statements = append(statements, fmt.Sprintf("CREATE TABLE answer %s AS %s", sink, query))

	limit := time.Duration(math.MaxInt64)
	if job.Limit > 0 {
		limit = job.Limit
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit+flinkGrace, errors.New("the JVM did not stop at the time limit"))
		defer cancel()
	}
	cost, _, err := e.launch(ctx, job, "TimedJob", statements, "times", fmt.Sprint(limit.Nanoseconds()))
	if err != nil {
		return Cost{}, nil, err
	}
	if cost.Wall, cost.CPU, err = readJobTimes(filepath.Join(job.Scratch, "times")); err != nil {
		return Cost{}, nil, err
	}
	if cost.Unfinished = cost.Wall == limit; cost.Unfinished {
		return cost, nil, nil
	}
	rows, err := job.readAnswer(answer.Rows, false, filesIn(folder, "part-*")...) // there are none for an empty answer
	return cost, rows, err
}

// launch runs one of our Java classes, whose first two arguments are files of properties and of
// statements. It returns the cost of the whole JVM and the file that holds its output.
func (e flink) launch(ctx context.Context, job Job, class string, statements []string, args ...string) (Cost, string, error) {
	classPath := e.classPath
	if job.Data.Broker != "" {
		connector := filesIn(e.kafkaJars, "*.jar")
		if len(connector) == 0 {
			return Cost{}, "", notInstalled("flink-kafka")
		}
		classPath += string(os.PathListSeparator) + connector[0]
	}
	properties := fmt.Sprintf("%s\nparallelism.default = %d\n%s\n", flinkProperties, job.Parallelism, strings.Join(job.Data.Settings(e.Name()), "\n"))
	for name, text := range map[string]string{"flink.properties": properties, "statements": strings.Join(statements, "\x00")} {
		if err := os.WriteFile(filepath.Join(job.Scratch, name), []byte(text), 0o644); err != nil {
			return Cost{}, "", err
		}
	}
	return measure(ctx, job.Scratch, nil, append([]string{
		"java",
		"-XX:+UseParallelGC", // the collector with the best throughput
		"-XX:MaxRAMPercentage=50",
		fmt.Sprintf("-XX:ActiveProcessorCount=%d", job.Parallelism),
		"-Dfile.encoding=UTF-8",
		"-Djava.io.tmpdir=" + job.Scratch,
		"-cp", classPath,
		class, "flink.properties", "statements",
	}, args...)...)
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
