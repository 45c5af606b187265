package hsmrpl.demo.jobs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;

/** Hadoop's WordCount. */
public final class WordCountProgram implements Program {
  private static final int VOCABULARY = 5000;
  private static final int WORDS_PER_LINE = 10;

  @Override
  public String name() {
    return "wordcount";
  }

  @Override
  public byte[] block(Random random, int bytes) {
    StringBuilder text = new StringBuilder();
    while (text.length() < bytes) {
      for (int word = 1; word <= WORDS_PER_LINE; word++) {
        text.append("word").append(random.nextInt(VOCABULARY));
        text.append(word < WORDS_PER_LINE ? ' ' : '\n');
      }
    }
    return text.toString().getBytes(US_ASCII);
  }

  @Override
  public void configure(Job job) {
    job.setMapperClass(WordCount.TokenizerMapper.class);
    job.setCombinerClass(WordCount.IntSumReducer.class);
    job.setReducerClass(WordCount.IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
  }

  @Override
  public byte[] expectedOutput(List<byte[]> blocks) {
    Map<String, Integer> counts = new TreeMap<>();
    for (byte[] block : blocks) {
      for (String word : new String(block, US_ASCII).split("\\s")) {
        counts.merge(word, 1, Integer::sum);
      }
    }
    StringBuilder lines = new StringBuilder();
    counts.forEach((word, count) -> lines.append(word).append('\t').append(count).append('\n'));
    return lines.toString().getBytes(US_ASCII);
  }
}
