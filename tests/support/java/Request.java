import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.TableName;

/** The arguments of the common commands. Each command reads the few that it needs. */
final class Request {
  String table;
  String namespace;
  String family;
  String text;
  String server;
  String algorithm;
  String first;
  String last;
  Map<String, String> values;
  Map<String, Map<String, String>> families;
  Map<String, String> configuration;
  long number;
  Long timestamp;

  // In hex.
  String key;
  String stop;
  String qualifier;
  String value;
  Map<String, String> rawValues;
  List<String> keys;
  List<CellText> cells;

  /** A cell with its row, qualifier and value in hex. */
  static final class CellText {
    String row;
    String family;
    String qualifier;
    String value;
    Long timestamp;
  }

  TableName tableName() {
    return TableName.valueOf(table);
  }

  static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex);
  }

  static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
