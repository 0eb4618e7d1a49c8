package io.millrace.e2e;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static org.apache.spark.sql.functions.input_file_name;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.e2e.harness.Operator;
import io.millrace.e2e.harness.Rig;
import io.millrace.e2e.harness.Visit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The audit fails when it should. */
class AuditIT {
  @TempDir Path folder;

  @Test
  void namesADeletedRowADoubledRowAndAFileThatLeftTheLog() throws IOException {
    Rig rig = new Rig(folder, 1, "");
    Operator operator = new Operator(rig);
    rig.send(Visit.shuffled(1, 100, 10, 1, 0)).run("ingest", "--once");
    rig.send(Visit.shuffled(2, 50, 10, 1, 100)).run("run", "--drain");
    String events = rig.data("tables/events").toString();
    String second =
        Path.of(
                (String)
                    rig.table("events")
                        .where("_offset = 100")
                        .select(input_file_name())
                        .head()
                        .get(0))
            .getFileName()
            .toString();

    operator.delta("events").delete("_offset = 7");
    assertThat(rig.call("audit").hasStatus(1).out())
        .contains("deleted  " + rig.topic() + "-0: 1 records are in no table, of offsets 7\n");

    Files.writeString(
        rig.data("tables/events/_delta_log/00000000000000000004.json"),
        "{\"remove\":{\"path\":\"" + second + "\",\"dataChange\":true}}\n",
        CREATE_NEW);
    rig.table("events")
        .where("_offset in (20, 21)")
        .write()
        .format("delta")
        .mode("append")
        .save(events);
    operator.delta("sessions").delete("key = 'user-1'");

    assertThat(rig.call("audit", "--accept-deletes").hasStatus(1).out())
        .contains(
            "missing  " + rig.topic() + "-0: 51 records are in no table, of offsets 7, 100-149",
            "stored twice: offsets 20-21",
            "deleted  sessions:");
  }
}
