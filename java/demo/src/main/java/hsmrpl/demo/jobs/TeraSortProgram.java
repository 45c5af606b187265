package hsmrpl.demo.jobs;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.examples.terasort.TeraInputFormat;
import org.apache.hadoop.examples.terasort.TeraOutputFormat;
import org.apache.hadoop.examples.terasort.TeraSortConfigKeys;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;

/** Hadoop's TeraSort: records of 100 random bytes, sorted by their first ten. */
public final class TeraSortProgram implements Program {
  private static final int RECORD_BYTES = 100;
  private static final int KEY_BYTES = 10;

  @Override
  public String name() {
    return "terasort";
  }

  @Override
  public byte[] block(Random random, int bytes) {
    byte[] records = new byte[bytes - bytes % RECORD_BYTES];
    random.nextBytes(records);
    return records;
  }

  @Override
  public void configure(Job job) {
    job.setInputFormatClass(TeraInputFormat.class);
    job.setOutputFormatClass(TeraOutputFormat.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    // TeraSort would otherwise pick hosts itself, and placement is the scheduler's to get right.
    job.getConfiguration().setBoolean(TeraSortConfigKeys.USE_TERA_SCHEDULER.key(), false);
  }

  @Override
  public byte[] expectedOutput(List<byte[]> blocks) {
    List<byte[]> records = new ArrayList<>();
    for (byte[] block : blocks) {
      for (int start = 0; start < block.length; start += RECORD_BYTES) {
        records.add(Arrays.copyOfRange(block, start, start + RECORD_BYTES));
      }
    }
    records.sort((a, b) -> WritableComparator.compareBytes(a, 0, KEY_BYTES, b, 0, KEY_BYTES));
    ByteBuffer sorted = ByteBuffer.allocate(records.size() * RECORD_BYTES);
    records.forEach(sorted::put);
    return sorted.array();
  }
}
