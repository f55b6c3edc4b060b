import java.util.*;

/** A recursive-descent parser, into maps and lists. */
public class Json {
    final String text;
    int at;

    Json(String text) { this.text = text; }

    Object value() {
        switch (text.charAt(at)) {
            case '{':
                var object = new LinkedHashMap<String, Object>();
                do {
                    at++;
                    String key = string();
                    at++;
                    object.put(key, value());
                } while (text.charAt(at) == ',');
                at++;
                return object;
            case '[':
                var array = new ArrayList<>();
                do {
                    at++;
                    array.add(value());
                } while (text.charAt(at) == ',');
                at++;
                return array;
            case '"':
                return string();
            default:
                int start = at;
                while (Character.isDigit(text.charAt(at))) at++;
                return Long.parseLong(text, start, at, 10);
        }
    }

    String string() {
        var result = new StringBuilder();
        for (char c = text.charAt(++at); c != '"'; c = text.charAt(++at)) result.append(c == '\\' ? text.charAt(++at) : c);
        at++;
        return result.toString();
    }

    static String document(Random random, int depth) {
        if (depth == 0) return random.nextBoolean() ? "" + random.nextInt(1_000_000) : "\"word\\\"" + random.nextInt(999) + "\"";
        boolean isObject = random.nextBoolean();
        var parts = isObject ? new StringJoiner(",", "{", "}") : new StringJoiner(",", "[", "]");
        for (int i = 2 + random.nextInt(5); i > 0; i--) parts.add((isObject ? "\"key" + i + "\":" : "") + document(random, depth - 1));
        return parts.toString();
    }

    public static void main(String[] args) {
        String text = document(new Random(5), 9);
        Bench.run(() -> new Json(text).value().hashCode());
    }
}
