import java.util.SplittableRandom;
import samovar.*;

/** Sorts spans by a merge sort, and joins those that overlap. */
public class ValueSpans {
    @ValueClass
    record Span(int from, int to) {
        boolean precedes(Span o) { return from != o.from ? from < o.from : to <= o.to; }
        Span join(Span o) { return new Span(from, Math.max(to, o.to)); }
    }

    static void sort(Span[] spans, Span[] spare, int low, int high) {
        if (high - low < 2) return;
        int middle = (low + high) >>> 1;
        sort(spans, spare, low, middle);
        sort(spans, spare, middle, high);
        System.arraycopy(spans, low, spare, low, high - low);
        for (int at = low, left = low, right = middle; at < high; at++)
            spans[at] = right == high || left < middle && spare[left].precedes(spare[right]) ? spare[left++] : spare[right++];
    }

    public static void main(String[] args) {
        Bench.run(() -> {
            var random = new SplittableRandom(1);
            var spans = new Span[300_000];
            for (int i = 0; i < spans.length; i++) {
                int from = random.nextInt(10_000_000);
                spans[i] = new Span(from, from + random.nextInt(50));
            }
            sort(spans, new Span[spans.length], 0, spans.length);
            long covered = 0;
            Span open = spans[0];
            for (Span next : spans) {
                if (next.from() > open.to()) covered += open.to() - open.from();
                open = next.from() > open.to() ? next : open.join(next);
            }
            return covered;
        });
    }
}
