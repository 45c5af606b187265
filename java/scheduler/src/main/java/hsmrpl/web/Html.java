package hsmrpl.web;

import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.hadoop.http.HtmlQuoting;

/**
 * Writes HTML, quoting every text and attribute. Hadoop's own builder knows only HTML 4.
 *
 * <p>An element is named as in CSS, {@code "td.number"}, and attributes come in pairs of a name and
 * a value. Only the names are trusted.
 */
final class Html {
  private final StringBuilder out = new StringBuilder("<!DOCTYPE html>");
  private final Deque<String> open = new ArrayDeque<>();

  Html open(String element, Object... attributes) {
    open.push(startTag(element, attributes));
    return this;
  }

  Html close() {
    out.append("</").append(open.pop()).append('>');
    return this;
  }

  Html text(Object text) {
    out.append(HtmlQuoting.quoteHtmlChars(String.valueOf(text)));
    return this;
  }

  /** An element that holds only text. */
  Html add(String element, Object text, Object... attributes) {
    return open(element, attributes).text(text).close();
  }

  /** An element that has no end tag, such as {@code input}. */
  Html single(String element, Object... attributes) {
    startTag(element, attributes);
    return this;
  }

  /** The sheet is not quoted, so it must be the jar's own. */
  Html style(String sheet) {
    out.append("<style>").append(sheet).append("</style>");
    return this;
  }

  /** Closes what is still open. */
  String finish() {
    while (!open.isEmpty()) {
      close();
    }
    return out.toString();
  }

  private String startTag(String element, Object... attributes) {
    int dot = element.indexOf('.');
    String tag = dot < 0 ? element : element.substring(0, dot);
    out.append('<').append(tag);
    if (dot >= 0) {
      attribute("class", element.substring(dot + 1).replace('.', ' '));
    }
    for (int i = 0; i < attributes.length; i += 2) {
      attribute(attributes[i], attributes[i + 1]);
    }
    out.append('>');
    return tag;
  }

  private void attribute(Object name, Object value) {
    out.append(' ').append(name).append("=\"");
    text(value);
    out.append('"');
  }
}
