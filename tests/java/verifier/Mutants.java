// javac: -g
import java.lang.classfile.*;
import java.lang.classfile.attribute.CodeAttribute;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;

/**
 * Damages class files at random, and prints the verdict on each.
 *
 * <p>Arguments: the first seed, how many seeds, and optionally a file to hold the last mutant.
 */
public class Mutants {
    record Specimen(String name, byte[] bytes, List<Integer> codePositions) {}

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        int count = args.length > 1 ? Integer.parseInt(args[1]) : 1000;
        List<Specimen> specimens = new ArrayList<>();
        for (Class<?> c : Specimens.MODERN) specimens.add(specimen(c, 69));
        for (Class<?> c : Specimens.WITHOUT_NEW_FEATURES) {
            for (int version : new int[] {69, 51, 50, 49, 46}) specimens.add(specimen(c, version));
        }
        StringBuilder report = new StringBuilder();
        for (Specimen specimen : specimens) report.append(specimen.name + " " + Judge.verdict(specimen.bytes) + "\n");
        for (int seed = first; seed < first + count; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Specimen specimen = specimens.get(random.nextInt(specimens.size()));
            byte[] mutant = mutate(specimen, random);
            if (args.length > 2) Files.write(Path.of(args[2]), mutant);
            report.append(seed).append(' ').append(specimen.name).append(' ').append(Judge.verdict(mutant)).append('\n');
        }
        System.out.print(report);
    }

    static Specimen specimen(Class<?> c, int version) throws Exception {
        byte[] bytes = c.getResourceAsStream(c.getName() + ".class").readAllBytes();
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        List<Integer> positions = new ArrayList<>();
        for (MethodModel method : ClassFile.of().parse(bytes).methods()) {
            CodeAttribute code = method.findAttribute(Attributes.code()).orElseThrow();
            int start = text.indexOf(new String(code.codeArray(), StandardCharsets.ISO_8859_1));
            for (int i = 0; i < code.codeLength(); i++) positions.add(start + i);
        }
        bytes[7] = (byte) version;
        return new Specimen(c.getSimpleName() + version, bytes, positions);
    }

    static byte[] mutate(Specimen specimen, SplittableRandom random) {
        byte[] bytes = specimen.bytes.clone();
        int position = switch (random.nextInt(3)) {
            case 0 -> specimen.codePositions.get(random.nextInt(specimen.codePositions.size()));
            case 1 -> bytes.length - 1 - random.nextInt(bytes.length / 2);
            default -> random.nextInt(bytes.length);
        };
        switch (random.nextInt(20)) {
            case 0 -> bytes = Arrays.copyOf(bytes, position);
            case 1, 2, 3, 4 -> bytes[position] ^= (byte) (1 << random.nextInt(8));
            case 5, 6, 7, 8, 9, 10 -> bytes[position] += (byte) random.nextInt(-3, 4);
            case 11, 12, 13 -> bytes[position] = (byte) random.nextInt(9);
            case 14, 15, 16 -> bytes[position] = bytes[random.nextInt(bytes.length)];
            default -> bytes[position] = (byte) random.nextInt(256);
        }
        return bytes;
    }
}
