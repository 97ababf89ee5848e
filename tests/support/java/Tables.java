import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Commands on namespaces, tables and their descriptors. */
public final class Tables {
  private final Admin admin;

  Tables(Connection connection) throws IOException {
    admin = connection.getAdmin();
  }

  public List<String> namespaces(Request request) throws IOException {
    return List.of(admin.listNamespaces());
  }

  public void createNamespace(Request request) throws IOException {
    admin.createNamespace(
        NamespaceDescriptor.create(request.namespace).addConfiguration(request.values).build());
  }

  public Map<String, String> namespaceProperties(Request request) throws IOException {
    return admin.getNamespaceDescriptor(request.namespace).getConfiguration();
  }

  public void alterNamespace(Request request) throws IOException {
    Map<String, String> properties = new TreeMap<>(namespaceProperties(request));
    properties.putAll(request.values);
    properties.values().removeIf(value -> value == null);
    admin.modifyNamespace(
        NamespaceDescriptor.create(request.namespace).addConfiguration(properties).build());
  }

  public void dropNamespace(Request request) throws IOException {
    admin.deleteNamespace(request.namespace);
  }

  public List<String> tables(Request request) throws IOException {
    return Arrays.stream(admin.listTableNames()).map(TableName::getNameAsString).toList();
  }

  public boolean exists(Request request) throws IOException {
    return admin.tableExists(request.tableName());
  }

  public boolean isEnabled(Request request) throws IOException {
    return admin.isTableEnabled(request.tableName());
  }

  public Map<String, Object> describe(Request request) throws Exception {
    TableDescriptor table = admin.getDescriptor(request.tableName());
    Map<String, Object> families = new TreeMap<>();
    for (ColumnFamilyDescriptor family : table.getColumnFamilies()) {
      families.put(
          family.getNameAsString(),
          Map.of(
              "values", inHex(family.getValues()),
              "configuration", family.getConfiguration(),
              "effective", getterResults(ColumnFamilyDescriptor.class, family)));
    }
    return Map.of(
        "values", inHex(table.getValues()),
        "effective", getterResults(TableDescriptor.class, table),
        "families", families);
  }

  public void create(Request request) throws IOException {
    TableDescriptorBuilder table = TableDescriptorBuilder.newBuilder(request.tableName());
    request.values.forEach(table::setValue);
    request.families.forEach((name, values) -> table.setColumnFamily(newFamily(name, values)));
    byte[][] splits = request.keys.stream().map(Request::bytes).toArray(byte[][]::new);
    admin.createTable(table.build(), splits.length == 0 ? null : splits);
  }

  public void alterTable(Request request) throws IOException {
    TableDescriptorBuilder table =
        TableDescriptorBuilder.newBuilder(admin.getDescriptor(request.tableName()));
    forEachRaw(request.rawValues, table::setValue);
    admin.modifyTable(table.build());
  }

  public void alterFamily(Request request) throws IOException {
    ColumnFamilyDescriptor family =
        admin.getDescriptor(request.tableName()).getColumnFamily(Bytes.toBytes(request.family));
    ColumnFamilyDescriptorBuilder builder = ColumnFamilyDescriptorBuilder.newBuilder(family);
    forEachRaw(request.rawValues, builder::setValue);
    request.configuration.forEach(builder::setConfiguration);
    admin.modifyColumnFamily(request.tableName(), builder.build());
  }

  public void addFamily(Request request) throws IOException {
    admin.addColumnFamily(request.tableName(), newFamily(request.family, request.values));
  }

  public void dropFamily(Request request) throws IOException {
    admin.deleteColumnFamily(request.tableName(), Bytes.toBytes(request.family));
  }

  public void disable(Request request) throws IOException {
    admin.disableTable(request.tableName());
  }

  public void enable(Request request) throws IOException {
    admin.enableTable(request.tableName());
  }

  public void flush(Request request) throws IOException {
    admin.flush(request.tableName());
  }

  public void drop(Request request) throws Exception {
    dropSideBySide(List.of(request.tableName()));
  }

  public void dropContaining(Request request) throws Exception {
    dropSideBySide(
        Arrays.stream(admin.listTableNames())
            .filter(table -> table.getNameAsString().contains(request.text))
            .toList());
    for (String namespace : admin.listNamespaces()) {
      if (namespace.contains(request.text)) {
        admin.deleteNamespace(namespace);
      }
    }
  }

  private void dropSideBySide(List<TableName> tables) throws Exception {
    List<Future<Void>> work = new ArrayList<>();
    for (TableName table : tables) {
      if (admin.isTableEnabled(table)) {
        work.add(admin.disableTableAsync(table));
      }
    }
    await(work);
    for (TableName table : tables) {
      work.add(admin.deleteTableAsync(table));
    }
    await(work);
  }

  private static void await(List<Future<Void>> work) throws Exception {
    for (Future<Void> step : work) {
      step.get();
    }
  }

  private static ColumnFamilyDescriptor newFamily(String name, Map<String, String> values) {
    ColumnFamilyDescriptorBuilder builder =
        ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(name));
    values.forEach(builder::setValue);
    return builder.build();
  }

  /** The builders take a null value for a removal. */
  private static void forEachRaw(Map<String, String> inHex, BiConsumer<Bytes, Bytes> setter) {
    inHex.forEach(
        (key, value) ->
            setter.accept(
                new Bytes(Request.bytes(key)),
                value == null ? null : new Bytes(Request.bytes(value))));
  }

  /** A framed gateway can store arbitrary bytes here, so they are not decoded. */
  private static Map<String, String> inHex(Map<Bytes, Bytes> values) {
    Map<String, String> result = new TreeMap<>();
    values.forEach(
        (key, value) -> result.put(Request.hex(key.copyBytes()), Request.hex(value.copyBytes())));
    return result;
  }

  /** What HBase makes of the stored text, defaults included: every plain getter, by name. */
  private static <T> Map<String, Object> getterResults(Class<T> type, T descriptor)
      throws ReflectiveOperationException {
    Map<String, Object> results = new TreeMap<>();
    for (Method getter : type.getMethods()) {
      Class<?> returned = getter.getReturnType();
      boolean plain = returned.isPrimitive() || returned.isEnum() || returned == String.class;
      if (plain && getter.getParameterCount() == 0 && getter.getName().matches("(get|is|has).*")) {
        Object value = getter.invoke(descriptor);
        results.put(getter.getName(), value instanceof Enum<?> constant ? constant.name() : value);
      }
    }
    return results;
  }
}
