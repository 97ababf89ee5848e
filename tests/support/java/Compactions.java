import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;

/** Stops and starts the compactions of every region server, as `compaction_switch` does. */
public final class Compactions {
  private final Connection connection;

  record Switch(boolean on) {}

  Compactions(Connection connection) {
    this.connection = connection;
  }

  public Object turn(Switch wanted) throws IOException {
    try (Admin admin = connection.getAdmin()) {
      return admin.compactionSwitch(wanted.on, List.of()).size();
    }
  }
}
