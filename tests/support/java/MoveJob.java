import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.RegionInfo;

/** Moves a table's regions, each to a server that does not hold it. */
final class MoveJob extends Job {
  private final Admin admin;
  private final TableName table;
  private final Random random = new Random(0);

  MoveJob(Admin admin, TableName table) {
    this.admin = admin;
    this.table = table;
  }

  @Override
  int step() throws IOException {
    RegionInfo region = anyOf(Regions.primaries(admin, table));
    List<ServerName> others = new ArrayList<>();
    for (ServerName server : admin.getRegionServers()) {
      if (!admin.getRegions(server).contains(region)) {
        others.add(server);
      }
    }
    admin.move(region.getEncodedNameAsBytes(), anyOf(others));
    return 1;
  }

  private <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
