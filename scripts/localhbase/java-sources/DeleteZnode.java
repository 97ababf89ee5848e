import org.apache.zookeeper.ZooKeeper;

/** Deletes a killed server's znode, so that the cluster need not wait for its session to end. */
public final class DeleteZnode {
  private static final int SESSION_MS = 60_000;

  public static void main(String[] quorumAndPath) throws Exception {
    new ZooKeeper(quorumAndPath[0], SESSION_MS, event -> {}).delete(quorumAndPath[1], -1);
  }
}
