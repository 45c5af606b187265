package hsmrpl.demo.jobs;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatasetTest {
  private static String answer(Program program, String first, String second) {
    byte[] output =
        program.expectedOutput(Arrays.asList(first.getBytes(US_ASCII), second.getBytes(US_ASCII)));
    return new String(output, US_ASCII);
  }

  @Test
  void wordsAreCountedAcrossBlocks() {
    assertEquals("a\t1\nb\t3\n", answer(new WordCountProgram(), "b a\nb\n", "b\n"));
  }

  @Test
  void recordsAreSortedAcrossBlocks() {
    String a = StringUtils.repeat('a', 100);
    String b = StringUtils.repeat('b', 100);
    String c = StringUtils.repeat('c', 100);
    assertEquals(a + b + c, answer(new TeraSortProgram(), c + a, b));
  }

  @Test
  void outputWithOneWrongByteIsRefused(@TempDir Path folder) throws IOException {
    Program program = new TeraSortProgram();
    Dataset dataset = new Dataset("test", program, 1, 1000, new Random(7));
    byte[] output =
        program.expectedOutput(Collections.singletonList(program.block(new Random(7), 1000)));
    FileSystem files = FileSystem.getLocal(new Configuration());
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(folder.toUri());

    Files.write(folder.resolve("part-r-00000"), output);
    dataset.verify(files, path);

    output[output.length - 1]++;
    Files.write(folder.resolve("part-r-00000"), output);
    assertThrows(IOException.class, () -> dataset.verify(files, path));
  }
}
