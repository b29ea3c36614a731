import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.*;
import java.util.*;
import org.postgresql.PGConnection;

/** Uses a server as a Java program would: JdbcClient ADDRESS PASSWORD. */
public class JdbcClient {
    public static void main(String[] args) throws Exception {
        try (Connection conn = DriverManager.getConnection("jdbc:postgresql://" + args[0] + "/stsql", "stsql", args[1])) {
            expect(true, conn.isValid(10));
            values(conn);
            metadata(conn.getMetaData());
            endless(conn);
        }
    }

    static void values(Connection conn) throws Exception {
        conn.createStatement().execute("CREATE STREAM java (b BOOLEAN, i INT, n BIGINT, f DOUBLE, d DECIMAL(5,2), s VARCHAR, day DATE, ts TIMESTAMP)");
        List<Object> row = List.of(true, 7, 1L << 40, 0.25, new BigDecimal("-10.50"), "it's", java.sql.Date.valueOf("2026-01-02"),
                Timestamp.valueOf("2026-07-02 03:04:05.678"));
        PreparedStatement insert = conn.prepareStatement("INSERT INTO java VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
        for (int i = 0; i < row.size(); i++) insert.setObject(i + 1, row.get(i));
        expect(1, insert.executeUpdate());
        for (int i = 0; i < 8; i++) insert.addBatch();
        expect(8, Arrays.stream(insert.executeBatch()).sum());
        expect(1L, conn.unwrap(PGConnection.class).getCopyAPI()
                .copyIn("COPY java FROM STDIN (FORMAT csv)", new StringReader("t,7,1099511627776,0.25,-10.5,it's,2026-01-02,2026-07-02 03:04:05.678\n")));

        // From its sixth run on, the driver names the statement and asks for binary values.
        PreparedStatement query = conn.prepareStatement("SELECT * FROM java WHERE i = ? AND ts = ?");
        for (int run = 0; run < 8; run++) {
            query.setInt(1, 7);
            query.setObject(2, row.get(7));
            expect(Collections.nCopies(10, row), rowsOf(query.executeQuery(), "b", "i", "n", "f", "d", "s", "day", "ts"));
        }
        try {
            conn.createStatement().execute("SELECT none FROM java");
            throw new AssertionError("there is no such column");
        } catch (SQLException e) {
            expect("42703", e.getSQLState());
        }
    }

    static void metadata(DatabaseMetaData about) throws SQLException {
        expect(List.of(List.of("shops", "TABLE")), rowsOf(about.getTables(null, "public", "sh%", new String[] {"TABLE"}), "TABLE_NAME", "TABLE_TYPE"));
        expect(List.of(List.of("id", "int4"), List.of("city", "text")), rowsOf(about.getColumns(null, null, "shops", "%"), "COLUMN_NAME", "TYPE_NAME"));
        expect(List.of(List.of("id")), rowsOf(about.getPrimaryKeys(null, null, "shops"), "COLUMN_NAME"));
        expect(List.of(List.of("public"), List.of("sys")), rowsOf(about.getSchemas(), "TABLE_SCHEM"));
    }

    /** The driver reads a result bit by bit only with a fetch size, and with autocommit off. */
    static void endless(Connection conn) throws SQLException {
        conn.setAutoCommit(false);
        try (Statement statement = conn.createStatement()) {
            statement.setFetchSize(10);
            ResultSet rows = statement.executeQuery("SELECT order_id FROM orders EMIT FINAL");
            for (int i = 0; i < 35; i++) expect(true, rows.next());
        }
        conn.rollback();
        conn.setAutoCommit(true);
        try (Statement statement = conn.createStatement()) {
            statement.setQueryTimeout(1);
            statement.executeQuery("SELECT order_id FROM orders WHERE amount < 0 EMIT FINAL");
            throw new AssertionError("the query has ended");
        } catch (SQLException e) {
            expect("57014", e.getSQLState());
        }
    }

    static List<List<Object>> rowsOf(ResultSet result, String... columns) throws SQLException {
        List<List<Object>> rows = new ArrayList<>();
        while (result.next()) {
            List<Object> row = new ArrayList<>();
            for (String column : columns) row.add(result.getObject(column));
            rows.add(row);
        }
        return rows;
    }

    static void expect(Object want, Object got) {
        if (!want.equals(got)) throw new AssertionError("got " + got + ", want " + want);
    }
}
