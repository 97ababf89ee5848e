import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Hbck;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;

/** Commands that put a table into an unusual state, or get it out of one. */
public final class Descriptors {
  private final Connection connection;
  private final Admin admin;

  Descriptors(Connection connection) throws IOException {
    this.connection = connection;
    admin = connection.getAdmin();
  }

  record Replica(String table, int replica) {}

  record Snapshot(String name) {}

  record Procedure(long id) {}

  record Table(String table) {}

  /** Closes one replica of the table's first region. */
  public void closeReplica(Replica request) throws IOException {
    RegionInfo first = admin.getRegions(TableName.valueOf(request.table)).get(0);
    admin.unassign(
        RegionReplicaUtil.getRegionInfoForReplica(first, request.replica).getRegionName());
  }

  /** The snapshot's table must be disabled. */
  public void restoreSnapshot(Snapshot request) throws IOException {
    admin.restoreSnapshot(request.name, false);
  }

  /** What the shell's list_procedures shows, as JSON. */
  public String procedures(Table request) throws IOException {
    return admin.getProcedures();
  }

  /** What HBCK2 does for "bypass -o -r ID". */
  public boolean bypass(Procedure request) throws IOException {
    try (Hbck hbck = connection.getHbck()) {
      return hbck.bypassProcedure(List.of(request.id), 1000, true, true).get(0);
    }
  }

  /** What HBCK2 does for "assigns -o", with each region of the table. */
  public List<Long> assignAll(Table request) throws IOException {
    List<RegionInfo> regions = admin.getRegions(TableName.valueOf(request.table));
    try (Hbck hbck = connection.getHbck()) {
      return hbck.assigns(regions.stream().map(RegionInfo::getEncodedName).toList(), true);
    }
  }
}
