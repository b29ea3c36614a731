import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs one SQL job on a cluster inside this JVM and records what the job alone took.
 *
 * <p>Usage: {@code TimedJob PROPERTIES STATEMENTS TIMES LIMIT}. The statements are separated by NUL, and
 * the last one starts the job. TIMES receives its wall and CPU time in nanoseconds. A job that
 * takes more than LIMIT nanoseconds is given up, and its wall time is then exactly that.
 */
public final class TimedJob {
  public static void main(String[] args) {
    // The cluster's threads could keep the JVM alive, so both ways out are explicit.
    try {
      run(Path.of(args[0]), Path.of(args[1]), Path.of(args[2]), Long.parseLong(args[3]));
      Runtime.getRuntime().halt(0); // an orderly exit could wait for a job that was given up
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private static void run(Path properties, Path statements, Path times, long limit) throws Exception {
    TableEnvironment tables = TableEnvironment.create(load(properties));
    JobClient job = null;
    for (String statement : Files.readString(statements).split("\0")) {
      job = tables.executeSql(statement).getJobClient().orElse(null);
    }
    if (job == null) {
      throw new IllegalArgumentException("the last statement started no job");
    }

    Duration cpuAtStart = cpuSoFar();
    long wall;
    try {
      JobExecutionResult result = job.getJobExecutionResult().get(limit, TimeUnit.NANOSECONDS);
      wall = result.getNetRuntime(TimeUnit.NANOSECONDS);
    } catch (TimeoutException unfinished) {
      wall = limit;
    }
    Duration cpu = cpuSoFar().minus(cpuAtStart);
    Files.writeString(times, wall + " " + cpu.toNanos());
  }

  static Configuration load(Path file) throws Exception {
    Properties properties = new Properties();
    try (Reader reader = Files.newBufferedReader(file)) {
      properties.load(reader);
    }
    return ConfigurationUtils.createConfiguration(properties);
  }

  private static Duration cpuSoFar() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
