import java.net.InetSocketAddress;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.net.NetUtils;

/**
 * Writes a region server's store files to its own DataNode. HDFS does that by itself, but tells
 * machines apart by their addresses, and here all have the same one.
 */
public final class NearbyFileSystem extends DistributedFileSystem {
  @Override
  public HdfsDataOutputStreamBuilder createFile(Path path) {
    InetSocketAddress nearby = NetUtils.createSocketAddr(getConf().get("dfs.datanode.address"));
    return super.createFile(path).favoredNodes(new InetSocketAddress[] {nearby});
  }
}
