import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionInfo;

/** Splits as an operator's script would: it asks, and does nothing to get a region ready. */
public final class PlainSplits {
  private final Connection connection;

  record Keys(String table, List<byte[]> keys) {}

  PlainSplits(Connection connection) {
    this.connection = connection;
  }

  /** Sends all the splits side by side, and returns how many of them HBase refused. */
  public Object attempt(Keys wanted) throws IOException, InterruptedException {
    int refused = 0;
    List<Future<Void>> splits = new ArrayList<>();
    try (Admin admin = connection.getAdmin()) {
      for (RegionInfo region : admin.getRegions(TableName.valueOf(wanted.table))) {
        for (byte[] key : wanted.keys.stream().filter(region::containsRow).toList()) {
          try {
            splits.add(admin.splitRegionAsync(region.getRegionName(), key));
          } catch (IOException refusal) {
            refused++;
          }
        }
      }
      for (Future<Void> split : splits) {
        try {
          split.get();
        } catch (ExecutionException refusal) {
          refused++;
        }
      }
    }
    return refused;
  }
}
