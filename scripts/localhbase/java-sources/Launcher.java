import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/**
 * Runs so many masters and so many region servers in one JVM, with a ZooKeeper that is elsewhere.
 * It uses only what every version of HBase has.
 */
public final class Launcher {
  public static void main(String[] counts) throws Exception {
    // Otherwise the second region server aborts, since its metrics have the names of the first's.
    DefaultMetricsSystem.setMiniClusterMode(true);
    int masters = Integer.parseInt(counts[0]);
    LocalHBaseCluster cluster =
        new LocalHBaseCluster(HBaseConfiguration.create(), masters, Integer.parseInt(counts[1]));
    if (masters > 0) {
      cluster.startup();
    } else {
      cluster.getRegionServers().forEach(Thread::start);
    }
    cluster.join();
  }
}
