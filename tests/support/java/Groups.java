import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.net.Address;
import org.apache.hadoop.hbase.rsgroup.RSGroupAdminClient;
import org.apache.hadoop.hbase.rsgroup.RSGroupInfo;

/** Commands on server groups, for a cluster that runs their coprocessor. */
public final class Groups {
  private final RSGroupAdminClient groups;

  Groups(Connection connection) throws IOException {
    groups = new RSGroupAdminClient(connection);
  }

  record Group(String group, Set<String> servers, String table) {}

  public void add(Group request) throws IOException {
    groups.addRSGroup(request.group);
    groups.moveServers(
        request.servers.stream().map(Address::fromString).collect(Collectors.toSet()),
        request.group);
  }

  public void moveTable(Group request) throws IOException {
    groups.moveTables(Set.of(TableName.valueOf(request.table)), request.group);
  }

  public void remove(Group request) throws IOException {
    RSGroupInfo group = groups.getRSGroupInfo(request.group);
    if (!group.getTables().isEmpty()) {
      groups.moveTables(group.getTables(), RSGroupInfo.DEFAULT_GROUP);
    }
    groups.moveServers(group.getServers(), RSGroupInfo.DEFAULT_GROUP);
    groups.removeRSGroup(request.group);
  }
}
