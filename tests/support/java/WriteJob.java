import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** Writes new rows at a steady rate, and remembers those that HBase acknowledged. */
final class WriteJob extends Job {
  private static final byte[] QUALIFIER = {0, 0};

  private final Connection reader;
  private final Connection writer;
  private final Load load;
  private final Random random;
  private final double[] weightsSoFar;
  private final List<byte[]> acknowledged = new ArrayList<>();
  private long lastStep = System.nanoTime();

  record Load(
      String table,
      String family,
      List<byte[]> prefixes,
      double[] weights,
      int rowsPerSecond,
      int valueBytes) {}

  WriteJob(Connection connection, Load load, long seed) throws IOException {
    // A stall should be as long as an application would find it, so retry as applications do.
    Configuration settings = new Configuration(connection.getConfiguration());
    settings.setLong(HConstants.HBASE_CLIENT_PAUSE, HConstants.DEFAULT_HBASE_CLIENT_PAUSE);
    reader = connection;
    writer = ConnectionFactory.createConnection(settings);
    this.load = load;
    random = new Random(seed);
    weightsSoFar = load.weights.clone();
    Arrays.parallelPrefix(weightsSoFar, Double::sum);
  }

  @Override
  int step() throws IOException {
    long now = System.nanoTime();
    double seconds = Math.min(1, (now - lastStep) / 1e9);
    lastStep = now;
    List<Put> puts = new ArrayList<>();
    while (puts.size() < seconds * load.rowsPerSecond) {
      byte[] value = new byte[load.valueBytes];
      random.nextBytes(value);
      puts.add(new Put(nextKey()).addColumn(Bytes.toBytes(load.family), QUALIFIER, value));
    }
    try (Table table = writer.getTable(TableName.valueOf(load.table))) {
      table.put(puts);
    }
    synchronized (acknowledged) {
      puts.forEach(put -> acknowledged.add(put.getRow()));
    }
    return puts.size();
  }

  @Override
  void release() throws IOException {
    writer.close();
  }

  List<byte[]> rows() {
    synchronized (acknowledged) {
      return List.copyOf(acknowledged);
    }
  }

  List<byte[]> lost() throws IOException {
    Set<byte[]> unseen = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    unseen.addAll(rows());
    try (Table table = reader.getTable(TableName.valueOf(load.table));
        ResultScanner found = table.getScanner(new Scan().setFilter(new KeyOnlyFilter()))) {
      for (Result row : found) {
        unseen.remove(row.getRow());
      }
    }
    return List.copyOf(unseen);
  }

  private byte[] nextKey() {
    double drawn = random.nextDouble() * weightsSoFar[weightsSoFar.length - 1];
    int place = Arrays.binarySearch(weightsSoFar, drawn);
    byte[] prefix = load.prefixes.get(place < 0 ? -place - 1 : place);
    return Bytes.add(prefix, Bytes.toBytes(random.nextLong()));
  }
}
