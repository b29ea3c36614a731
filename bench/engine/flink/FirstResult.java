import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Prints the first value of a query's first row and stops at once, so that the life of the JVM is
 * the time to that result.
 *
 * <p>Usage: {@code FirstResult PROPERTIES QUERY}, both of which are files.
 */
public final class FirstResult {
  public static void main(String[] args) {
    try {
      TableEnvironment tables = TableEnvironment.create(TimedJob.load(Path.of(args[0])));
      String query = Files.readString(Path.of(args[1]));
      System.out.println(tables.executeSql(query).collect().next().getField(0));
      Runtime.getRuntime().halt(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }
}
