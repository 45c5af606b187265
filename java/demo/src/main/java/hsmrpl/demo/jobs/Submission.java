package hsmrpl.demo.jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.JobInfo;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobHistoryUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** One run of a MapReduce job over a dataset. */
public final class Submission {
  public final Dataset dataset;
  private final YarnClient client;
  private final FileSystem files;
  private final Job job;
  private final Path output;

  /** Submits the job, and returns once the ResourceManager has accepted it. */
  public Submission(Dataset dataset, Configuration conf, YarnClient client)
      throws IOException, InterruptedException {
    this.dataset = dataset;
    this.client = client;
    files = FileSystem.get(conf);
    output = new Path("/output", dataset.name + "-" + UUID.randomUUID());
    job = Job.getInstance(conf, dataset.name);
    dataset.configure(job);
    FileOutputFormat.setOutputPath(job, output);
    try {
      job.submit();
    } catch (ClassNotFoundException e) {
      throw new IOException("cannot submit " + dataset.name, e);
    }
  }

  public ApplicationId app() {
    return TypeConverter.toYarn(job.getJobID()).getAppId();
  }

  public ApplicationReport report() throws IOException, YarnException {
    return client.getApplicationReport(app());
  }

  /** Whether the job has succeeded. One that ended in any other way is an error. */
  public boolean succeeded() throws IOException, YarnException {
    ApplicationReport report = report();
    FinalApplicationStatus status = report.getFinalApplicationStatus();
    if (status != FinalApplicationStatus.SUCCEEDED && status != FinalApplicationStatus.UNDEFINED) {
      throw new IOException(dataset.name + " ended as " + status + ": " + report.getDiagnostics());
    }
    return status == FinalApplicationStatus.SUCCEEDED;
  }

  /** Verifies the output of a job that has succeeded, and returns its history. */
  public JobInfo verify() throws IOException {
    dataset.verify(files, output);
    JobHistoryParser parser = new JobHistoryParser(files, historyFiles("-*.jhist")[0].getPath());
    JobInfo history = parser.parse();
    if (parser.getParseException() != null) {
      throw parser.getParseException();
    }
    return history;
  }

  /** Copies the job's history and configuration files into a local folder. */
  public void copyHistory(java.nio.file.Path folder) throws IOException {
    Files.createDirectories(folder);
    for (FileStatus file : historyFiles("{-*.jhist,_conf.xml}")) {
      files.copyToLocalFile(false, file.getPath(), new Path(folder.toUri()), true);
    }
  }

  private FileStatus[] historyFiles(String suffixes) throws IOException {
    String folder = JobHistoryUtils.getHistoryIntermediateDoneDirForUser(job.getConfiguration());
    FileStatus[] found = files.globStatus(new Path(folder, job.getJobID() + suffixes));
    if (found == null || found.length == 0) {
      throw new IOException(dataset.name + " left no history in " + folder);
    }
    return found;
  }
}
