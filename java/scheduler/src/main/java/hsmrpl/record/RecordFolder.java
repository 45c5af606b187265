package hsmrpl.record;

import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** Where recordings go. All of them together stay within its limit, and none is ever deleted. */
class RecordFolder {
  private static final String PREFIX = "hsmrpl-";
  private static final String SUFFIX = ".jsonl";
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'-").withZone(ZoneOffset.UTC);

  private final Path path;
  private final long maxBytes;

  RecordFolder(Path path, long maxBytes) {
    this.path = path;
    this.maxBytes = maxBytes;
  }

  /** What earlier recordings leave of the limit. Creates the folder if it is missing. */
  long room() throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(
          path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    long room = maxBytes;
    try (DirectoryStream<Path> earlier = Files.newDirectoryStream(path, PREFIX + "*" + SUFFIX)) {
      for (Path file : earlier) {
        room -= Files.size(file);
      }
    }
    return room;
  }

  /** A new file that only its owner can read. */
  SeekableByteChannel create() throws IOException {
    Path file =
        Files.createTempFile(
            path,
            PREFIX + STAMP.format(Instant.now()),
            SUFFIX,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    return Files.newByteChannel(file, StandardOpenOption.WRITE);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
