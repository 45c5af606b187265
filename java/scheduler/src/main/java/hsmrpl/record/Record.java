package hsmrpl.record;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** One line of a recording. Its values never change, so another thread can spell them out. */
final class Record {
  private static final JsonFactory JSON = new JsonFactory();

  private final Map<String, Object> fields = new LinkedHashMap<>();
  private final Map<String, Integer> counts = new LinkedHashMap<>();

  Record() {}

  Record(long timeMs, String event) {
    with("t", timeMs).with("event", event);
  }

  /** Whatever is not a number or a boolean is written as text. */
  Record with(String name, Object value) {
    fields.put(name, value);
    return this;
  }

  void count(String place, int containers) {
    counts.put(place, containers);
  }

  /** In proportion to the memory that it holds. */
  int weight() {
    return fields.size() + counts.size();
  }

  void writeTo(ByteArrayOutputStream out) throws IOException {
    try (JsonGenerator json = JSON.createGenerator(out)) {
      json.writeStartObject();
      for (Map.Entry<String, Object> field : fields.entrySet()) {
        Object value = field.getValue();
        boolean isBare = value instanceof Number || value instanceof Boolean;
        json.writeObjectField(field.getKey(), isBare ? value : value.toString());
      }
      if (!counts.isEmpty()) {
        json.writeObjectFieldStart("counts");
        for (Map.Entry<String, Integer> count : counts.entrySet()) {
          json.writeNumberField(count.getKey(), count.getValue());
        }
        json.writeEndObject();
      }
      json.writeEndObject();
    }
    out.write('\n');
  }
}
