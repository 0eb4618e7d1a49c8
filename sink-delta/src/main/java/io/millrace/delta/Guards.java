package io.millrace.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.common.Refusal;
import io.millrace.common.storage.Checkpoint;
import io.millrace.common.storage.Folder;
import io.millrace.common.storage.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.types.StructType;

/** Checks that a table, its writer and its checkpoint belong together. */
final class Guards {
  static final String OWNER = "millrace.owner";

  private final Table table;
  private final Checkpoint checkpoint;
  private final DeltaSink.Options options;
  private final Folder receipts;
  private final String receiptName;

  Guards(Table table, Checkpoint checkpoint, DeltaSink.Options options) {
    this.table = table;
    this.checkpoint = checkpoint;
    this.options = options;
    this.receipts = checkpoint.notes().child("receipts");
    this.receiptName =
        table.name().matches("\\w[\\w.-]*")
            ? table.name()
            : UUID.nameUUIDFromBytes(table.name().getBytes(UTF_8)).toString();
  }

  /** Runs every guard, and returns the state that passed. Safe beside a running writer. */
  Log.State checkAll(StructType columns) {
    checkpoint.requireWhole(options.remedy());
    // The receipt first, the table second, the plan last: the reverse of the order of writing.
    Optional<Receipt> receipt = checkpoint.isNew() ? Optional.empty() : receipt();
    Log.State state = table.log().refresh();
    receipt.ifPresent(seen -> requireSuccessor(seen, state));
    if (state.exists()) {
      requireOwner(state);
      requireNotAhead(state);
      if (!checkpoint.isNew()) {
        requireNoOtherQuery(receipt, state);
      }
      // Until a batch has committed, the first may yet replace the table, columns and all.
      if (checkpoint.lastCommitted().isPresent() || options.fixedShape().isPresent()) {
        requireFit(state, columns);
      }
    }
    return state;
  }

  /** Refuses unless the table has only moved forward since a receipt. */
  void requireSuccessor(Receipt seen, Log.State state) {
    if (!state.exists()) {
      throw mismatch("has disappeared");
    }
    if (!state.id().equals(seen.tableId())) {
      throw mismatch("was replaced by another table");
    }
    if (state.version() == seen.version() && state.batches().equals(seen.batches())) {
      return;
    }
    Map<String, Long> batches = state.batches();
    if (state.version() < seen.version()
        || seen.batches().entrySet().stream()
            .anyMatch(last -> batches.getOrDefault(last.getKey(), -1L) < last.getValue())) {
      throw mismatch("was put back to a state before version " + seen.version());
    }
    for (long version = state.version(); version > seen.version(); version--) {
      if (table.log().entry(version).filter(Log.Entry::isRestore).isPresent()) {
        throw mismatch("was restored to an earlier state, in version " + version);
      }
    }
  }

  /** Refuses columns or partitions that the table cannot take without being replaced. */
  void requireFit(Log.State state, StructType columns) {
    String remedy = options.fixedShape().orElse(options.remedy());
    List<String> changed = Columns.compare(state.schema(), columns).changed();
    if (!changed.isEmpty()) {
      throw new Refusal(
          "A column of the table %s has changed its type: %s. Change it back, or else: %s"
              .formatted(table, String.join("; ", changed), remedy));
    }
    List<String> wanted = table.spec().partitionBy();
    if (!Columns.sameNames(wanted, state.partitionBy())) {
      throw new Refusal(
          "The table %s is partitioned by %s, but partition-by = %s. Change it back, or else: %s"
              .formatted(table, state.partitionBy(), wanted, remedy));
    }
  }

  void store(Receipt receipt) {
    receipts.write(receiptName, Json.write(receipt));
  }

  private Optional<Receipt> receipt() {
    Optional<Receipt> receipt =
        receipts.read(receiptName).map(text -> Json.read(text, Receipt.class));
    if (receipt.isPresent() && receipt.get().format() != Receipt.FORMAT) {
      throw new Refusal(
          "A newer Millrace has written the checkpoint " + checkpoint + ". Run that version.");
    }
    return receipt;
  }

  private void requireOwner(Log.State state) {
    String owner = state.properties().get(OWNER);
    if (!options.owner().equals(owner)) {
      throw new Refusal(
          "The table %s %s, so '%s' may not write it. Choose another place, or hand it over by setting its property %s to '%s'."
              .formatted(
                  table,
                  owner == null ? "was not made by Millrace" : "belongs to '" + owner + "'",
                  options.owner(),
                  OWNER,
                  options.owner()));
    }
  }

  private void requireNotAhead(Log.State state) {
    long written = checkpoint.queryId().map(state.batches()::get).orElse(-1L);
    if (written > checkpoint.lastPlanned().orElse(-1)) {
      throw new Refusal(
          "The table %s already has batch %d, which the checkpoint %s has not reached: that is an older copy. %s"
              .formatted(table, written, checkpoint, options.remedy()));
    }
  }

  private void requireNoOtherQuery(Optional<Receipt> receipt, Log.State state) {
    String own = checkpoint.queryId().orElseThrow();
    Map<String, Long> batches = state.batches();
    if (receipt.isEmpty() && batches.containsKey(own)) {
      return; // With no receipt there is no telling whether the others came before or after.
    }
    Map<String, Long> seen = receipt.map(Receipt::batches).orElse(Map.of());
    batches.forEach(
        (query, batch) -> {
          if (!query.equals(own) && !batch.equals(seen.get(query))) {
            throw mismatch("was written under another checkpoint (query " + query + ")");
          }
        });
  }

  private Refusal mismatch(String what) {
    return new Refusal(
        "The table %s %s since the checkpoint %s last saw it. %s"
            .formatted(table, what, checkpoint, options.remedy()));
  }
}
