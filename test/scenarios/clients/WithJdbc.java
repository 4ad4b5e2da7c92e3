// Loads table t through JDBC's CopyManager, and prints how each load ended.

import java.io.StringReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;

public class WithJdbc {
    private static final String COPY = "COPY t FROM STDIN (parallel 2)";

    private static String rows(int first, int end) {
        StringBuilder text = new StringBuilder();
        for (int n = first; n < end; n++)
            text.append(n).append("\ttab\\t").append(n).append("\\n\u00e9\n");
        return text.toString();
    }

    private static void load(CopyManager manager, String rows) throws Exception {
        try {
            System.out.println(manager.copyIn(COPY, new StringReader(rows)));
        } catch (SQLException error) {
            System.out.println(error.getSQLState());
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (Connection connection = DriverManager.getConnection(arguments[0], "postgres", arguments[1])) {
            CopyManager manager = connection.unwrap(PGConnection.class).getCopyAPI();
            load(manager, rows(0, 20000));
            load(manager, rows(20000, 30000) + rows(5, 6));

            CopyIn abandoned = manager.copyIn(COPY);
            byte[] bytes = rows(20000, 30000).getBytes("UTF-8");
            abandoned.writeToCopy(bytes, 0, bytes.length);
            abandoned.cancelCopy();
            System.out.println("gave up");

            // The driver's cancel request may arrive late, and must not meet the next load.
            try (Connection next = DriverManager.getConnection(arguments[0], "postgres", arguments[1])) {
                next.setAutoCommit(false);
                load(next.unwrap(PGConnection.class).getCopyAPI(), rows(20000, 40000));
                next.commit();
            }
        }
    }
}
