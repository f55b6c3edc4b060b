import static java.nio.charset.StandardCharsets.*;

import java.io.*;
import java.lang.foreign.*;
import java.lang.reflect.Array;
import java.math.*;
import java.nio.*;
import java.nio.file.Files;
import java.util.*;
import java.util.function.*;
import java.util.regex.Pattern;
import java.util.stream.*;

/** Common calls of the class library. */
public class Library {
    static String prose(int words, String extra) {
        var random = new Random(1);
        var text = new StringBuilder();
        for (int i = 0; i < words; i++) text.append(Integer.toString(random.nextInt(1 << 24), 36)).append(i % 12 == 11 ? extra + "\n" : " ");
        return text.toString();
    }

    static void strings(String kind, String text, String absent) {
        String[] words = text.split("\\s");
        String copy = new String(text.toCharArray());
        Bench.run(kind + " searches", () -> {
            long sum = 0;
            for (int i = 0; i < 20; i++) sum += text.indexOf(absent, i) + text.indexOf("~~", i) + text.indexOf('~', i) + text.compareTo(copy);
            return sum;
        });
        Bench.run(kind + " words", () -> {
            long sum = 0;
            for (String word : words) sum += word.indexOf("a1") + word.lastIndexOf('e') + word.compareTo(words[11]) + word.toUpperCase().substring(1).hashCode() + (word.equalsIgnoreCase(words[5]) ? 1 : 0);
            return sum;
        });
        Bench.run(kind + " recoding", () -> new String(text.getBytes(UTF_8), UTF_8).length() + new String(text.toCharArray()).length() + text.getBytes(UTF_16LE).length);
        Bench.run(kind + " editing", () -> String.join(",", text.replace("a", "<a>").strip().split(" ")).length() + new StringBuilder(text).reverse().length());
    }

    static void texts() {
        String text = prose(10_000, ".");
        strings("Latin-1", text, "zebra!");
        strings("UTF-16", prose(10_000, "。"), "zebra、");
        Pattern pattern = Pattern.compile("\\b([a-f]\\w*?)(\\d+)[xyz]?\\b");
        Bench.run("regex", () -> pattern.matcher(text).results().count());
        Bench.run("formatting", () -> {
            long sum = 0;
            for (int i = 0; i < 1000; i++) sum += String.format("%5d %s %.2f %x", i, "tea", i / 7.0, i).length();
            return sum;
        });
        Bench.run("builders", () -> {
            long sum = 0;
            for (int i = 0; i < 10_000; i++) sum += new StringBuilder().append("key").append(i).append('=').append("a value of some length").toString().length();
            return sum;
        });
        Bench.run("numbers as text", () -> {
            long sum = 0;
            for (int i = 0; i < 5000; i++) sum += Long.parseLong("1" + i * 7919L) + (long) Double.parseDouble(Double.toString(i / 7.0));
            return sum;
        });
        String[] words = text.split("\\s");
        Bench.run("interning", () -> Arrays.stream(words).filter(word -> word.intern() == "tea").count());
        Bench.run("dates", () -> {
            long sum = 0;
            for (int i = 0; i < 1000; i++) sum += java.time.LocalDateTime.parse(java.time.LocalDateTime.of(2020, 1, 1, 1, 1).plusHours(37L * i).toString()).getDayOfYear();
            return sum;
        });
    }

    static double sumOf(DoubleUnaryOperator function) {
        double sum = 0;
        for (int i = 1; i < 20_000; i++) sum += function.applyAsDouble(i / 20_000.0);
        return sum;
    }

    static void numbers() {
        Bench.run("common Math", () -> (long) sumOf(x -> Math.sin(x) + Math.cos(9 * x) + Math.exp(x) + Math.log(x) + Math.pow(x, 1.7)));
        Bench.run("rarer Math", () -> (long) sumOf(x -> Math.log10(x) + Math.cbrt(x) + Math.tanh(x) + Math.atan2(x, 0.3) + Math.hypot(x, 2)));
        Bench.run("exact Math", () -> {
            long sum = 0;
            for (int i = 0; i < 100_000; i++) sum = Math.addExact(sum, Math.multiplyExact(i, 31L)) + Math.round(i * 0.37) + Math.round(i * 0.7f) + Math.toIntExact(i) + (long) Math.signum(i - 9.0) + Float.floatToFloat16(i);
            return sum;
        });
        Bench.run("BigDecimal", () -> {
            var sum = BigDecimal.ZERO;
            for (int i = 1; i < 2000; i++) sum = sum.add(BigDecimal.valueOf(i, 2).multiply(new BigDecimal("1.0825")).divide(BigDecimal.valueOf(i + 7), MathContext.DECIMAL128));
            return sum.setScale(2, RoundingMode.HALF_EVEN).unscaledValue().longValue();
        });
        BigInteger big = BigInteger.valueOf(7).pow(3000);
        Bench.run("BigInteger", () -> big.shiftLeft(77).add(big.shiftRight(13)).divide(big.sqrt()).toString().length());
        Bench.run("random numbers", () -> new Random(1).ints(20_000, 0, 100).sum() + (long) new SplittableRandom(2).doubles(50_000).sum());
    }

    static void collections() {
        int[] numbers = new Random(1).ints(20_000, 0, 1 << 20).toArray();
        List<Integer> boxes = Arrays.stream(numbers).boxed().toList();
        Bench.run("sorting numbers", () -> Arrays.stream(numbers).sorted().toArray()[9]);
        Bench.run("sorting objects", () -> boxes.stream().sorted(Comparator.comparing((Integer n) -> n & 255).thenComparing(Comparator.reverseOrder())).toList().get(9));
        Bench.run("trees and heaps", () -> {
            var heap = new PriorityQueue<>(new TreeSet<>(boxes.subList(0, 5000)).descendingSet().stream().toList());
            while (heap.size() > 1) heap.poll();
            return heap.peek();
        });
        Bench.run("grouping", () -> boxes.stream().collect(Collectors.groupingBy(n -> n % 997, Collectors.toSet())).size());
        Bench.run("small lists", () -> {
            long sum = 0;
            for (int i = 0; i < 10_000; i++) {
                var list = new ArrayList<>(List.of(i, 2, 3));
                list.add(0, 7);
                sum += list.toArray(new Integer[0]).length + Set.copyOf(list).size() + new ArrayDeque<>(list).peekLast();
            }
            return sum;
        });
        Object[] things = {"tea", 5, new ArrayList<>(), new int[1], new String[2], Thread.State.NEW, 2.5};
        Bench.run("Class queries", () -> {
            long sum = 0;
            for (int i = 0; i < 50_000; i++) {
                Class<?> type = things[i % 7].getClass();
                sum += (type.isArray() ? Array.getLength(things[i % 7]) : 0) + (type.isInterface() || type.isHidden() || type.isEnum() || type.isRecord() ? 1 : 0)
                    + type.getModifiers() + type.getSimpleName().length() + (type.isInstance(things[i % 5]) ? 1 : 0) + (Number.class.isAssignableFrom(type) ? 1 : 0);
            }
            return sum;
        });
    }

    static void bytes() throws IOException {
        ByteBuffer heap = ByteBuffer.allocate(1 << 16), direct = ByteBuffer.allocateDirect(1 << 16);
        Bench.run("buffers", () -> {
            long sum = 0;
            for (heap.clear(); heap.hasRemaining(); ) heap.putInt(heap.position());
            for (direct.clear().put(heap.flip()).flip(); direct.hasRemaining(); ) sum += direct.getLong();
            return sum;
        });
        Bench.run("segments", () -> {
            long sum = 0;
            try (var arena = Arena.ofConfined()) {
                MemorySegment memory = arena.allocate(1 << 18).fill((byte) 1);
                for (long i = 0; i < 1 << 16; i++) sum += memory.getAtIndex(ValueLayout.JAVA_INT, i);
            }
            return sum;
        });
        var path = Files.writeString(Files.createTempFile("lines", null), prose(30_000, "é"));
        path.toFile().deleteOnExit();
        Bench.run("reading lines", () -> {
            try (var lines = Files.lines(path)) {
                return lines.mapToInt(String::length).sum();
            }
        });
        var entries = new HashMap<>(IntStream.range(0, 500).boxed().collect(Collectors.toMap(n -> "key" + n, n -> new ArrayList<>(List.of(n, 1.5)))));
        Bench.run("serialization", () -> {
            var bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject(entries);
            return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject().hashCode();
        });
    }

    public static void main(String[] args) throws IOException {
        texts();
        numbers();
        collections();
        bytes();
    }
}
