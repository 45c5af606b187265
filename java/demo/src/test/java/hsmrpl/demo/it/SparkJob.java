package hsmrpl.demo.it;

import hsmrpl.demo.cluster.Child;
import hsmrpl.demo.cluster.Jvms;
import hsmrpl.demo.cluster.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;

/** Submits the spark module's job to YARN, as spark-submit does, with dynamic allocation. */
final class SparkJob {
  private SparkJob() {}

  static void run(Site site, String... arguments) throws IOException, InterruptedException {
    Path spark = Jvms.buildDir().resolveSibling("spark").resolve("target");
    Path conf = site.writeConf(site.dir().resolve("spark-conf"), Collections.emptyMap());
    // Spark reads the default file system before it has loaded YARN's files.
    Files.copy(conf.resolve("yarn-site.xml"), conf.resolve("core-site.xml"));
    Path properties =
        Files.write(
            conf.resolve("spark-defaults.conf"),
            Arrays.asList(
                "spark.master yarn",
                "spark.yarn.jars local:" + spark + "/lib/*",
                "spark.local.dir " + site.dir(),
                "spark.ui.enabled false",
                "spark.driver.host localhost",
                "spark.yarn.am.memory 256m",
                "spark.yarn.am.memoryOverhead 256m",
                "spark.executor.memory 512m",
                "spark.executor.memoryOverhead 256m",
                "spark.dynamicAllocation.enabled true",
                "spark.dynamicAllocation.maxExecutors 2",
                "spark.dynamicAllocation.executorIdleTimeout 3s",
                "spark.dynamicAllocation.shuffleTracking.enabled true",
                "spark.dynamicAllocation.shuffleTracking.timeout 3s"));
    ProcessBuilder submit =
        Jvms.java(
            site,
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + site.dir(),
            "-cp",
            conf + ":" + spark + "/lib/*",
            "org.apache.spark.deploy.SparkSubmit",
            "--properties-file=" + properties,
            "--class=hsmrpl.demo.spark.CountInBursts",
            spark + "/spark-job.jar");
    submit.command().addAll(Arrays.asList(arguments));
    submit.environment().put("HADOOP_CONF_DIR", conf.toString());
    Child.start(site, submit, site.logs().resolve("spark-driver.log")).awaitSuccess();
  }
}
