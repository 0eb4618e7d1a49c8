package io.millrace.common.spark;

import java.io.Serializable;
import java.util.Comparator;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/**
 * Many records packed into one array. Spark's cost is per row, so the jobs cache and shuffle these
 * instead. It is a class and not a record, because Kryo cannot serialize records.
 */
public final class Block implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int target;
  private final long rank;
  private final byte[] bytes;

  /**
   * The target is a partition or a key group, and the rank orders the blocks of one target. A block
   * with a negative target holds a packer's own figures instead of records.
   */
  public Block(int target, long rank, byte[] bytes) {
    this.target = target;
    this.rank = rank;
    this.bytes = bytes;
  }

  public int target() {
    return target;
  }

  public long rank() {
    return rank;
  }

  public byte[] bytes() {
    return bytes;
  }

  /** Brings each target's blocks together, in the order of their ranks. */
  public static JavaRDD<Block> shuffle(JavaRDD<Block> blocks, int partitions) {
    return blocks
        .mapToPair(block -> new Tuple2<>(block, true))
        .repartitionAndSortWithinPartitions(new ByTarget(partitions), new InOrder())
        .keys();
  }

  private static final class ByTarget extends Partitioner {
    private static final long serialVersionUID = 1L;
    private final int partitions;

    ByTarget(int partitions) {
      this.partitions = partitions;
    }

    @Override
    public int numPartitions() {
      return partitions;
    }

    @Override
    public int getPartition(Object block) {
      return Math.floorMod(((Block) block).target, partitions);
    }
  }

  private static final class InOrder implements Comparator<Block>, Serializable {
    private static final long serialVersionUID = 1L;

    @Override
    public int compare(Block left, Block right) {
      int order = Integer.compare(left.target, right.target);
      return order != 0 ? order : Long.compare(left.rank, right.rank);
    }
  }
}
