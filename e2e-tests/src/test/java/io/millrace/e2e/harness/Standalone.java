package io.millrace.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A standalone Spark cluster on loopback: a master, and two workers of three cores. */
public final class Standalone implements AutoCloseable {
  private final List<Integer> ports = Loopback.freePorts(2);
  private final List<Running> daemons = new ArrayList<>();

  /** Returns at once. Its {@link #state} tells when the workers have joined. */
  public Standalone(SparkHome home) {
    String master =
        "--host %s --port %d --webui-port %d"
            .formatted(Loopback.ADDRESS, ports.get(0), ports.get(1));
    daemons.add(home.start("org.apache.spark.deploy.master.Master", (Object[]) master.split(" ")));
    for (String name : List.of("one", "two")) {
      String worker =
          "--host %s --webui-port 0 --cores 3 --memory 2g --work-dir %s %s"
              .formatted(Loopback.ADDRESS, name, url());
      daemons.add(
          home.start("org.apache.spark.deploy.worker.Worker", (Object[]) worker.split(" ")));
    }
  }

  public String url() {
    return "spark://" + Loopback.ADDRESS + ":" + ports.get(0);
  }

  /** What the master knows of its workers and applications. */
  public JsonNode state() {
    return Loopback.json(Loopback.url(ports.get(1)) + "/json/");
  }

  public Stream<ProcessHandle> executors() {
    return daemons.stream().flatMap(daemon -> daemon.descendants().stream());
  }

  @Override
  public void close() {
    List<ProcessHandle> executors = executors().toList();
    daemons.forEach(Running::close);
    executors.forEach(ProcessHandle::destroyForcibly);
    executors.forEach(executor -> executor.onExit().join());
  }
}
