package hsmrpl.demo;

import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.JobInfo;

/** What a finished job's own history says of its time and locality. */
final class JobResult {
  final String name;
  final long submitMs;
  final long finishMs;
  final long localMaps;
  final long maps;

  JobResult(String name, long submitMs, long finishMs, long localMaps, long maps) {
    this.name = name;
    this.submitMs = submitMs;
    this.finishMs = finishMs;
    this.localMaps = localMaps;
    this.maps = maps;
  }

  static JobResult of(JobInfo history) {
    Counters counters = history.getTotalCounters();
    return new JobResult(
        history.getJobname(),
        history.getSubmitTime(),
        history.getFinishTime(),
        counters.findCounter(JobCounter.DATA_LOCAL_MAPS).getValue(),
        counters.findCounter(JobCounter.TOTAL_LAUNCHED_MAPS).getValue());
  }

  double seconds() {
    return (finishMs - submitMs) / 1000.0;
  }
}
