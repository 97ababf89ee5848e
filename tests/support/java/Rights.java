import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.access.UserPermission;
import org.apache.hadoop.hbase.util.Bytes;

/** Commands on users' rights, for a cluster that runs the AccessController. */
public final class Rights {
  private static final int POLL_MS = 20;

  private final Admin admin;

  Rights(Connection connection) throws IOException {
    admin = connection.getAdmin();
  }

  record Grant(String user, String rights, String namespace, String table) {
    Permission permission() {
      Permission.Builder builder = Permission.newBuilder();
      if (table != null) {
        builder = Permission.newBuilder(TableName.valueOf(table));
      } else if (namespace != null) {
        builder = Permission.newBuilder(namespace);
      }
      return builder.withActionCodes(Bytes.toBytes(rights)).build();
    }
  }

  /** The servers learn of a grant through ZooKeeper, a moment after it is stored. */
  public void grant(Grant request) throws IOException, InterruptedException {
    Permission permission = request.permission();
    admin.grant(new UserPermission(request.user, permission), false);
    while (!admin.hasUserPermissions(request.user, List.of(permission)).get(0)) {
      Thread.sleep(POLL_MS);
    }
  }
}
