package hsmrpl.demo.jobs;

import java.util.List;
import java.util.Random;
import org.apache.hadoop.mapreduce.Job;

/** One of Hadoop's example programs, with a way to make its input and to know its answer. */
public interface Program {
  String name();

  /** Random input for one map, of about this size. */
  byte[] block(Random random, int bytes);

  void configure(Job job);

  /** What the job's one reducer must write, worked out without Hadoop. */
  byte[] expectedOutput(List<byte[]> blocks);
}
