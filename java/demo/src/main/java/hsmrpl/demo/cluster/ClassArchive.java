package hsmrpl.demo.cluster;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A class-data archive for MapReduce's JVMs, which otherwise spend most of a small task on loading
 * classes. It is made from the classes that one job loads, and kept in the build folder.
 */
public final class ClassArchive {
  private final Site site;
  private final Path file;

  public ClassArchive(Site site) throws IOException {
    this.site = site;
    // An archive fits only the JVM and the jars that it was made with.
    List<Object> fits = new ArrayList<>();
    fits.add(System.getProperty("java.vm.version"));
    for (Path jar : Jvms.hadoopJars()) {
      fits.add(jar + " " + Files.getLastModifiedTime(jar));
    }
    file = Jvms.buildDir().resolve(String.format("classes-%08x.jsa", fits.hashCode()));
  }

  public boolean exists() {
    return Files.exists(file);
  }

  /** Makes the jobs that are configured from now on list the classes that they load. */
  public void record() {
    Jvms.setMapReduceOptions(
        site, "-XX:DumpLoadedClassList=" + site.dir() + "/$CONTAINER_ID.classes");
  }

  /** Archives the classes that were recorded. */
  public void create() throws IOException, InterruptedException {
    Path classes = Files.write(site.dir().resolve("classes"), recordedClasses());
    // Renamed when complete, so that an interrupted run leaves no broken archive in use.
    Path partial = file.resolveSibling(site.dir().getFileName() + ".jsa");
    partial.toFile().deleteOnExit();
    Path log = site.logs().resolve("class-archive.log");
    ProcessBuilder dump =
        Jvms.java(
            site,
            "-Xshare:dump",
            "-XX:SharedClassListFile=" + classes,
            "-XX:SharedArchiveFile=" + partial,
            "-cp",
            Jvms.hadoopClassPath());
    Child.start(site, dump, log).awaitSuccess();
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** The JVMs' lists as one, without the numbers that each gave its classes. */
  private Set<String> recordedClasses() throws IOException {
    Set<String> entries = new LinkedHashSet<>();
    try (DirectoryStream<Path> lists = Files.newDirectoryStream(site.dir(), "*.classes")) {
      for (Path list : lists) {
        List<String> lines = Files.readAllLines(list);
        // A JVM that was killed may have left its last line unfinished.
        for (String line : lines.subList(0, lines.size() - 1)) {
          entries.add(line.replaceFirst(" id: .*", ""));
        }
      }
    }
    return entries;
  }

  /** Makes the jobs that are configured from now on start from the archive, if it exists. */
  public void use() {
    Jvms.setMapReduceOptions(site, exists() ? "'-XX:SharedArchiveFile=" + file + "'" : " ");
  }
}
