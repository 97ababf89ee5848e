import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.RegionState;
import org.apache.hadoop.hbase.util.RegionSplitter;

/** Commands on regions and their boundaries. A region is named by any key that it holds. */
public final class Regions {
  private static final Pattern STILL_TIED_TO_PARENT =
      Pattern.compile("(?i)not splittable|not mergeable|merge qualifier");
  private static final int ATTEMPTS = 60;
  private static final int ATTEMPTS_PER_REOPENING = 8;
  private static final int PAUSE_MS = 500;
  private static final int COMPACTION_POLL_MS = 50;

  private final Admin admin;

  Regions(Connection connection) throws IOException {
    admin = connection.getAdmin();
  }

  public List<Map<String, Object>> regions(Request request) throws IOException {
    // hbase:meta keeps the last server of a closed region, so ask the servers themselves.
    Map<String, String> servers = new HashMap<>();
    for (ServerName server : admin.getRegionServers()) {
      for (RegionInfo region : admin.getRegions(server)) {
        servers.put(region.getEncodedName(), server.getAddress().toString());
      }
    }
    List<Map<String, Object>> result = new ArrayList<>();
    for (RegionInfo region : primaries(admin, request.tableName())) {
      Map<String, Object> fields = new HashMap<>();
      fields.put("start", Request.hex(region.getStartKey()));
      fields.put("end", Request.hex(region.getEndKey()));
      fields.put("encodedName", region.getEncodedName());
      fields.put("server", servers.get(region.getEncodedName()));
      result.add(fields);
    }
    return result;
  }

  public void split(Request request) throws Exception {
    byte[] region = holder(request).getRegionName();
    reshape(request, () -> admin.splitRegionAsync(region, Request.bytes(request.key)));
  }

  public void merge(Request request) throws Exception {
    byte[] boundary = Request.bytes(request.key);
    byte[][] neighbours =
        primaries(admin, request.tableName()).stream()
            .filter(
                region ->
                    Arrays.equals(region.getEndKey(), boundary)
                        || Arrays.equals(region.getStartKey(), boundary))
            .map(RegionInfo::getEncodedNameAsBytes)
            .toArray(byte[][]::new);
    if (boundary.length == 0 || neighbours.length != 2) {
      throw new IllegalArgumentException("no boundary at " + request.key);
    }
    reshape(request, () -> admin.mergeRegionsAsync(neighbours, false));
  }

  /** HBase may put the region elsewhere and still report success, so look where it went. */
  public void move(Request request) throws IOException {
    RegionInfo region = holder(request);
    ServerName server = Servers.named(admin, request.server);
    admin.move(region.getEncodedNameAsBytes(), server);
    if (!admin.getRegions(server).contains(region)) {
      throw new IOException(region.getEncodedName() + " did not move to " + server);
    }
  }

  record Load(
      byte[] name, long reads, long writes, int storeFiles, double storeMb, double locality) {}

  public List<Load> regionLoads(Request request) throws IOException {
    Map<String, RegionMetrics> byName = new HashMap<>();
    for (ServerName server : admin.getRegionServers()) {
      for (RegionMetrics load : admin.getRegionMetrics(server, request.tableName())) {
        byName.put(Request.hex(load.getRegionName()), load);
      }
    }
    return primaries(admin, request.tableName()).stream()
        .map(region -> byName.get(Request.hex(region.getRegionName())))
        .map(load -> load == null ? null : describe(load))
        .toList();
  }

  public List<String> regionsInTransition(Request request) throws IOException {
    return admin.getClusterMetrics().getRegionStatesInTransition().stream()
        .map(RegionState::getRegion)
        .filter(region -> region.getTable().equals(request.tableName()))
        .map(RegionInfo::getEncodedName)
        .toList();
  }

  /** HBase only queues a compaction, so wait until each region with files has had it. */
  public void majorCompact(Request request) throws Exception {
    admin.flush(request.tableName());
    long asked = System.currentTimeMillis();
    admin.majorCompact(request.tableName());
    while (awaitsCompaction(request.tableName(), asked)) {
      Thread.sleep(COMPACTION_POLL_MS);
    }
  }

  public void unassign(Request request) throws IOException {
    admin.unassign(holder(request).getRegionName());
  }

  public void assign(Request request) throws IOException {
    admin.assign(holder(request).getRegionName());
  }

  public List<String> regionSplitter(Request request) throws IOException {
    RegionSplitter.SplitAlgorithm algorithm =
        RegionSplitter.newSplitAlgoInstance(admin.getConfiguration(), request.algorithm);
    if (request.first != null) {
      algorithm.setFirstRow(request.first);
    }
    if (request.last != null) {
      algorithm.setLastRow(request.last);
    }
    return Arrays.stream(algorithm.split(Math.toIntExact(request.number)))
        .map(Request::hex)
        .toList();
  }

  /** The table's regions in key order, without replicas and the parents of splits. */
  static List<RegionInfo> primaries(Admin admin, TableName table) throws IOException {
    admin.getDescriptor(table); // Throws for a missing table, which would just have no regions.
    return admin.getRegions(table).stream()
        .filter(region -> region.getReplicaId() == RegionInfo.DEFAULT_REPLICA_ID)
        .filter(region -> !region.isSplitParent())
        .sorted(RegionInfo.COMPARATOR)
        .toList();
  }

  private static Load describe(RegionMetrics load) {
    return new Load(
        load.getRegionName(),
        load.getReadRequestCount(),
        load.getWriteRequestCount(),
        load.getStoreFileCount(),
        load.getStoreFileSize().get(Size.Unit.MEGABYTE),
        load.getDataLocality());
  }

  private boolean awaitsCompaction(TableName table, long asked) throws IOException {
    for (ServerName server : admin.getRegionServers()) {
      for (RegionMetrics load : admin.getRegionMetrics(server, table)) {
        if (load.getStoreFileCount() > 0 && load.getLastMajorCompactionTimestamp() < asked) {
          return true;
        }
      }
    }
    return false;
  }

  private RegionInfo holder(Request request) throws IOException {
    return primaries(admin, request.tableName()).stream()
        .filter(region -> region.containsRow(Request.bytes(request.key)))
        .findFirst()
        .orElseThrow();
  }

  /** HBase will not reshape a region again until it has shed its parent's files and records. */
  private void reshape(Request request, Callable<Future<Void>> operation) throws Exception {
    for (int attempt = 1; ; attempt++) {
      try {
        operation.call().get();
        return;
      } catch (IOException | ExecutionException refusal) {
        if (attempt == ATTEMPTS || !STILL_TIED_TO_PARENT.matcher(refusal.toString()).find()) {
          throw refusal;
        }
      }
      admin.majorCompact(request.tableName());
      admin.runCatalogJanitor();
      if (attempt % ATTEMPTS_PER_REOPENING == 0) {
        reopenAround(request);
      }
      Thread.sleep(PAUSE_MS);
    }
  }

  /** With HBase's own timers, only closing a region clears its compacted files away soon. */
  private void reopenAround(Request request) throws IOException {
    byte[] key = Request.bytes(request.key);
    for (RegionInfo region : primaries(admin, request.tableName())) {
      if (region.containsRow(key) || Arrays.equals(region.getEndKey(), key)) {
        admin.unassign(region.getRegionName());
        admin.assign(region.getRegionName());
      }
    }
  }
}
