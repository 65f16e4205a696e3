import java.lang.reflect.Array;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prints maps, collections, arrays, numbers and text as JSON in ASCII. */
final class Json {
    private Json() {}

    static String of(Object value) {
        if (value instanceof Map<?, ?> map) {
            var entries = map.entrySet().stream().map(entry -> of(entry.getKey()) + ":" + of(entry.getValue()));
            return entries.collect(Collectors.joining(",", "{", "}"));
        } else if (value instanceof Collection<?> items) {
            return of(items.toArray());
        } else if (value.getClass().isArray()) {
            var items = IntStream.range(0, Array.getLength(value)).mapToObj(index -> of(Array.get(value, index)));
            return items.collect(Collectors.joining(",", "[", "]"));
        } else if (value instanceof Number || value instanceof Boolean) {
            return value.toString();
        }
        String text = value instanceof Enum<?> ? value.toString().toLowerCase(Locale.ROOT) : (String) value;
        var units = text.chars().mapToObj(unit -> "\\u" + Integer.toHexString(0x10000 | unit).substring(1));
        return units.collect(Collectors.joining("", "\"", "\""));
    }
}
