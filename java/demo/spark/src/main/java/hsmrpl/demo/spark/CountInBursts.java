package hsmrpl.demo.spark;

import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * Counts the words of the first argument into each further one. Before each count it idles until it
 * has no executor, so every burst must win its executors from YARN anew.
 */
public final class CountInBursts {
  private static final long POLL_MS = 250;

  private CountInBursts() {}

  public static void main(String[] folders) throws InterruptedException {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      for (String output : Arrays.copyOfRange(folders, 1, folders.length)) {
        while (executors(spark) > 0) {
          Thread.sleep(POLL_MS);
        }
        count(spark, folders[0], output);
      }
    }
  }

  private static int executors(JavaSparkContext spark) {
    // The list includes the driver.
    return spark.sc().statusTracker().getExecutorInfos().length - 1;
  }

  private static void count(JavaSparkContext spark, String input, String output) {
    spark
        .textFile(input)
        .flatMap(line -> Arrays.asList(line.split(" ")).iterator())
        .mapToPair(word -> new Tuple2<>(word, 1))
        .reduceByKey(Integer::sum)
        .sortByKey()
        .map(count -> count._1() + "\t" + count._2())
        .saveAsTextFile(output);
  }
}
