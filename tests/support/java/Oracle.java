import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hbase.thirdparty.com.google.gson.Gson;
import org.apache.hbase.thirdparty.com.google.gson.GsonBuilder;

/**
 * Serves HBase's Java client on standard input and output, one JSON object a line.
 *
 * <p>A request's "command" names a public method of Tables, Regions or Rows. The reply holds
 * "result" or "error". Bytes travel as hex.
 */
public final class Oracle {
  private static final Gson JSON = new GsonBuilder().serializeNulls().create();

  private final List<Object> handlers;

  private Oracle(Connection connection) throws IOException {
    handlers =
        List.of(new Tables(connection.getAdmin()), new Regions(connection), new Rows(connection));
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
      replies.println(JSON.toJson(oracle.answer(JSON.fromJson(line, Request.class))));
    }
    System.exit(0);
  }

  private Map<String, Object> answer(Request request) {
    try {
      return Collections.singletonMap("result", dispatch(request));
    } catch (InvocationTargetException failure) {
      return Map.of("error", failure.getCause().toString());
    } catch (ReflectiveOperationException failure) {
      return Map.of("error", failure.toString());
    }
  }

  private Object dispatch(Request request) throws ReflectiveOperationException {
    for (Object handler : handlers) {
      for (Method method : handler.getClass().getMethods()) {
        if (method.getName().equals(request.command)) {
          return method.invoke(handler, request);
        }
      }
    }
    throw new NoSuchMethodException(request.command);
  }
}
