import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hbase.thirdparty.com.google.gson.Gson;
import org.apache.hbase.thirdparty.com.google.gson.GsonBuilder;
import org.apache.hbase.thirdparty.com.google.gson.JsonDeserializer;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;
import org.apache.hbase.thirdparty.com.google.gson.JsonPrimitive;
import org.apache.hbase.thirdparty.com.google.gson.JsonSerializer;

/**
 * Serves HBase's Java client on standard input and output, one JSON object a line.
 *
 * <p>A request's "command" is CLASS.METHOD: a public method of any class in this folder, which is
 * made once, by a constructor that takes the Connection. The request's other fields fill the
 * method's one parameter, which may be a record. The reply holds "result" or "error". A byte[]
 * travels as hex. The methods of Tables, Regions and Rows need no CLASS.
 */
public final class Oracle {
  private static final Gson JSON =
      new GsonBuilder()
          .serializeNulls()
          .registerTypeAdapter(
              byte[].class,
              (JsonSerializer<byte[]>) (bytes, type, all) -> new JsonPrimitive(Request.hex(bytes)))
          .registerTypeAdapter(
              byte[].class,
              (JsonDeserializer<byte[]>) (hex, type, all) -> Request.bytes(hex.getAsString()))
          .create();
  private static final List<Class<?>> DEFAULT_CLASSES =
      List.of(Tables.class, Regions.class, Rows.class);

  private final Connection connection;
  private final Map<Class<?>, Object> handlers = new HashMap<>();

  private Oracle(Connection connection) {
    this.connection = connection;
  }

  public static void main(String[] arguments) throws IOException {
    // A call that waits for a dead cluster would not notice that standard input has closed.
    ProcessHandle.current()
        .parent()
        .ifPresent(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
    PrintStream replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    // Whatever a library prints must not be taken for a reply.
    System.setOut(System.err);
    BufferedReader requests =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    Oracle oracle = new Oracle(ConnectionFactory.createConnection());
    for (String line; (line = requests.readLine()) != null; ) {
      replies.println(JSON.toJson(oracle.answer(JSON.fromJson(line, JsonObject.class))));
    }
    System.exit(0);
  }

  private Map<String, Object> answer(JsonObject request) {
    try {
      return Collections.singletonMap("result", dispatch(request));
    } catch (InvocationTargetException failure) {
      return Map.of("error", failure.getCause().toString());
    } catch (ReflectiveOperationException failure) {
      return Map.of("error", failure.toString());
    }
  }

  private Object dispatch(JsonObject request) throws ReflectiveOperationException {
    Method method = find(request.get("command").getAsString());
    Object handler = handler(method.getDeclaringClass());
    return method.getParameterCount() == 0
        ? method.invoke(handler)
        : method.invoke(handler, (Object) JSON.fromJson(request, method.getParameterTypes()[0]));
  }

  private static Method find(String command) throws ReflectiveOperationException {
    int dot = command.indexOf('.');
    List<Class<?>> classes =
        dot < 0 ? DEFAULT_CLASSES : List.of(Class.forName(command.substring(0, dot)));
    for (Class<?> type : classes) {
      for (Method method : type.getMethods()) {
        if (method.getName().equals(command.substring(dot + 1))) {
          return method;
        }
      }
    }
    throw new NoSuchMethodException(command);
  }

  private Object handler(Class<?> type) throws ReflectiveOperationException {
    if (!handlers.containsKey(type)) {
      Constructor<?> constructor = type.getDeclaredConstructor(Connection.class);
      handlers.put(type, constructor.newInstance(connection));
    }
    return handlers.get(type);
  }
}
