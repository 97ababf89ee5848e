import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A thread that repeats one step, and keeps count of the work, the failures and the time. */
abstract class Job extends Thread {
  private static final long PAUSE_MS = 50;

  private final List<String> failures = new ArrayList<>();
  private volatile boolean finishing;
  private long done;
  private long longestNanos;

  record Progress(long done, double longestSeconds, List<String> failures) {}

  /** Returns how much it has done. */
  abstract int step() throws IOException;

  void release() throws IOException {}

  @Override
  public void run() {
    try {
      while (!finishing) {
        timeStep();
        Thread.sleep(PAUSE_MS);
      }
      release();
    } catch (IOException | InterruptedException failure) {
      fail(failure);
    }
  }

  /** Lets the current step end, so that nothing is under way on return. */
  void finish() throws InterruptedException {
    finishing = true;
    join();
  }

  synchronized Progress progress() {
    return new Progress(done, longestNanos / 1e9, List.copyOf(failures));
  }

  private void timeStep() {
    long started = System.nanoTime();
    int count = 0;
    try {
      count = step();
    } catch (IOException | RuntimeException failure) {
      fail(failure);
    }
    synchronized (this) {
      done += count;
      longestNanos = Math.max(longestNanos, System.nanoTime() - started);
    }
  }

  private synchronized void fail(Exception failure) {
    failures.add(failure.toString());
  }
}
