// hotspot: -XX:-OmitStackTraceInFastThrow
// samovar: -Xbatch -XX:CompileThreshold=500
// samovar: -XX:CompileOnly=Intrinsics,String,BigInteger,Base64,.provider.,.zip.,Quicksort,Arrays
// mode: -Xint -XX:MaxVectorSize=32
// mode: -Xint -XX:MaxVectorSize=16
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Each family of intrinsics, on seeded inputs, for long enough to be compiled. */
public class Intrinsics {
    static final double[] DOUBLES = {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -7.25, 1e300, Double.MIN_VALUE, Double.NaN, 1 / 0.0, -1 / 0.0};
    static final Class<?>[] CLASSES = {int.class, int[].class, Object.class, Integer.class, Runnable.class};
    static final double[] HARD_ANGLES = {0x1.81ae0dffa3b33p959, 0x1.604759040fb6fp68, Math.PI, 1, -1, -0.0, Double.NaN};
    static final long[] LONGS = {0, 1, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 32};

    static long mix(long... values) {
        long sum = 0;
        for (long value : values) sum = sum * 1_000_003 + value;
        return sum;
    }

    static long bits(double value) { return Double.doubleToLongBits(value); }

    static long anyLong(Random random) {
        return random.nextInt(4) == 0 ? LONGS[random.nextInt(LONGS.length)] : random.nextLong() >> random.nextInt(64);
    }

    static long integers(Random random) {
        long a = anyLong(random), b = anyLong(random);
        int i = (int) a, j = (int) b;
        return mix(Long.bitCount(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Long.reverse(a),
            Long.reverseBytes(a), Math.abs(a), Math.min(a, b), Math.max(a, b), Math.multiplyHigh(a, b),
            Math.unsignedMultiplyHigh(a, b), Integer.bitCount(i), Integer.numberOfLeadingZeros(i),
            Integer.numberOfTrailingZeros(i), Integer.reverse(i), Integer.reverseBytes(i), Math.abs(i), Math.min(i, j),
            Long.compress(a, b), Long.expand(a, b), Integer.compress(i, j), Integer.expand(i, j),
            Long.divideUnsigned(a, b | 2), Integer.remainderUnsigned(i, j | 4), exactly(a, b), Math.max(i, j), a / (b | 1), a % (b | 1), i / (j | 1), i % (j | 1), a << j, a >> j, a >>> j, i << j, i >> j, i >>> j);
    }

    static long exactly(long a, long b) {
        try {
            return Math.multiplyExact(a, b) + Long.remainderUnsigned(a, b);
        } catch (ArithmeticException e) {
            return String.valueOf(e.getMessage()).length();
        }
    }

    static long reals(Random random) {
        double a = DOUBLES[random.nextInt(DOUBLES.length)], b = DOUBLES[random.nextInt(DOUBLES.length)];
        float f = (float) a, g = (float) b;
        return mix(bits(Math.sqrt(a)), bits(Math.floor(a)), bits(Math.ceil(a)), bits(Math.rint(a)), bits(Math.abs(a)),
            bits(Math.min(a, b)), bits(Math.max(a, b)), bits(Math.min(f, g)), bits(Math.max(f, g)), bits(Math.fma(f, g, 0.1f)),
            Math.round(a), Math.round(f), Math.round(Math.nextDown(a)), Math.round(Math.nextUp(f)), Math.round(a + 0x1p52), Math.round(f + 0x1p23f),
            bits(a % b), bits(f % g), (int) a, (long) a, (int) f, (long) f, a < b ? 1 : 0, a >= b ? 1 : 0);
    }

    /** These may differ from HotSpot's in the last place, so each is held to the exact functions' tolerance. */
    static long transcendentals(Random random) {
        double x = random.nextBoolean() ? random.nextDouble() * 40 - 20 : HARD_ANGLES[random.nextInt(HARD_ANGLES.length)];
        double a = DOUBLES[random.nextInt(DOUBLES.length)];
        return mix(near(Math.sin(x), StrictMath.sin(x)), near(Math.cos(x), StrictMath.cos(x)), near(Math.tan(x), StrictMath.tan(x)),
            near(Math.exp(x), StrictMath.exp(x)), near(Math.log(x), StrictMath.log(x)), near(Math.pow(x, a), StrictMath.pow(x, a)));
    }

    static long near(double actual, double expected) {
        return Double.compare(actual, expected) == 0 || Math.abs(actual - expected) <= 2 * Math.ulp(expected) ? 1 : 0;
    }

    static String text(Random random, int longest) {
        char[] chars = new char[random.nextInt(longest)];
        for (int i = 0; i < chars.length; i++) chars[i] = (char) ('a' + random.nextInt(2));
        if (chars.length > 0 && random.nextBoolean()) chars[random.nextInt(chars.length)] = random.nextBoolean() ? '\u00e9' : '\u20ac';
        return new String(chars);
    }

    static long strings(Random random) {
        String a = text(random, 250), b = random.nextBoolean() ? text(random, 9) : a.substring(0, random.nextInt(a.length() + 1));
        return mix(a.equals(b) ? 1 : 0, a.compareTo(b), b.compareTo(a), a.indexOf(b), a.indexOf(b, 3), a.indexOf('\u00e9'),
            a.indexOf('b', 9), a.indexOf('\u20ac', 2), a.hashCode(), Arrays.hashCode(a.toCharArray()), (a + '\u20ac' + b).hashCode());
    }

    static long encodings(Random random) {
        String a = text(random, 70);
        byte[] utf8 = a.getBytes(StandardCharsets.UTF_8);
        return mix(Arrays.hashCode(utf8), Arrays.hashCode(a.getBytes(StandardCharsets.ISO_8859_1)),
            new String(utf8, StandardCharsets.UTF_8).hashCode(), StandardCharsets.US_ASCII.encode(a).hashCode());
    }

    static long codecs(Random random) {
        byte[] data = new byte[random.nextInt(300)];
        random.nextBytes(data);
        byte[] plain = Base64.getEncoder().encode(data), url = Base64.getUrlEncoder().encode(data);
        byte[] damaged = Arrays.copyOf(plain, plain.length / 4 * 4);
        for (int i = 0; i < 4 && damaged.length > 8; i++) damaged[i + damaged.length / 3] = (byte) "-.\u00c1{".charAt(i);
        return mix(Arrays.hashCode(plain), Arrays.hashCode(url), Arrays.hashCode(Base64.getDecoder().decode(plain)),
            Arrays.hashCode(Base64.getUrlDecoder().decode(url)), Arrays.hashCode(Base64.getMimeDecoder().decode(damaged)));
    }

    static long digests(Random random) {
        byte[] data = new byte[random.nextInt(50) == 0 ? 20_000 : 1 + random.nextInt(700)];
        if (random.nextInt(4) == 0) Arrays.fill(data, (byte) -1); else random.nextBytes(data);
        int start = random.nextInt(Math.min(data.length, 9));
        long sum = 0;
        for (MessageDigest digest : DIGESTS) {
            digest.update(data, start, data.length - start);
            sum = mix(sum, Arrays.hashCode(digest.digest()));
        }
        for (Checksum checksum : CHECKSUMS) {
            checksum.update(data, start, data.length - start);
            checksum.update(DIRECT.clear().put(data, 0, data.length % 2000).flip().position(Math.min(start, data.length % 2000)));
            checksum.update(random.nextInt());
            sum = mix(sum, checksum.getValue());
        }
        return sum;
    }

    static long ciphers(Random random) {
        byte[] key = new byte[16 + 8 * random.nextInt(3)], start = new byte[16], data = new byte[random.nextInt(random.nextBoolean() ? 100 : 2500)];
        for (byte[] bytes : List.of(key, start, data)) random.nextBytes(bytes);
        if (random.nextBoolean()) Arrays.fill(start, 4, 16, (byte) -1);
        start[15] -= (byte) random.nextInt(40);
        if (random.nextInt(8) == 0) Arrays.fill(data, (byte) -1);
        Cipher cipher = CIPHERS.get(random.nextInt(CIPHERS.size()));
        boolean isAes = cipher.getAlgorithm().startsWith("AES");
        var parameters = cipher.getAlgorithm().contains("GCM") ? new GCMParameterSpec(128, start)
            : cipher.getAlgorithm().contains("ECB") ? null : new IvParameterSpec(start, 0, isAes ? 16 : 12);
        var secretKey = isAes ? new SecretKeySpec(key, "AES") : new SecretKeySpec(Arrays.copyOf(key, 32), "ChaCha20");
        try {
            cipher.init(Cipher.ENCRYPT_MODE, secretKey, parameters);
            byte[] secret = new byte[cipher.getOutputSize(data.length)];
            int cut = data.length / 3;
            cipher.doFinal(data, cut, data.length - cut, secret, cipher.update(data, 0, cut, secret));
            cipher.init(Cipher.DECRYPT_MODE, secretKey, parameters);
            return mix(Arrays.hashCode(secret), cipher.doFinal(secret, 0, secret.length, secret), Arrays.hashCode(secret));
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    static long arrays(Random random) {
        int length = random.nextInt(480), spread = 1 << random.nextInt(12);
        int[] ints = new int[length];
        long[] longs = new long[length];
        float[] floats = new float[length];
        double[] doubles = new double[length];
        for (int i = 0; i < length; i++) {
            ints[i] = random.nextInt(spread) - spread / 2;
            longs[i] = ints[i] * 5_000_000_000L;
            if (spread == 2 && ints[i] < 0) longs[i] = (long) (ints[i] = Integer.MIN_VALUE) << 32;
            doubles[i] = floats[i] = (float) (ints[i] * DOUBLES[random.nextInt(DOUBLES.length)]);
        }
        int[] other = ints.clone();
        if (length > 0) other[random.nextInt(length)] += random.nextInt(2);
        long before = mix(Arrays.mismatch(ints, other), Arrays.compare(ints, length / 2, length, other, length / 2, length));
        Arrays.sort(ints);
        Arrays.sort(longs, length / 5, length);
        Arrays.sort(floats);
        Arrays.sort(doubles);
        return mix(before, Arrays.hashCode(ints), Arrays.hashCode(longs), Arrays.hashCode(floats), Arrays.hashCode(doubles),
            DIRECT.clear().asIntBuffer().put(ints).flip().hashCode());
    }

    static BigInteger big(Random random, int longest) {
        int bits = 1 + random.nextInt(longest);
        return random.nextInt(8) == 0 ? BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE) : new BigInteger(bits, random);
    }

    static long bigIntegers(Random random) {
        BigInteger a = big(random, 900), b = big(random, 400);
        BigInteger modulus = big(random, 4400).setBit(0);
        return mix(big(random, 4400).modPow(big(random, 6), modulus).hashCode(), modulus.subtract(BigInteger.TWO).modPow(BigInteger.TEN, modulus).hashCode(),
            a.multiply(b).hashCode(), a.pow(2).hashCode(), a.modPow(big(random, 12), b.setBit(0)).hashCode());
    }

    /** Only that a NaN stays one is specified. */
    static long halves(Random random) {
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            float wide = Float.float16ToFloat((short) random.nextInt()), middle = Float.intBitsToFloat(Float.floatToIntBits(wide) + (random.nextInt(3) << 12) - random.nextInt(2));
            float any = i % 4 == 0 ? Float.intBitsToFloat(random.nextInt()) : i % 4 == 1 ? wide / 2 : middle;
            sum = mix(sum, Float.floatToIntBits(wide), Float.floatToIntBits(Float.float16ToFloat(Float.floatToFloat16(any))));
        }
        return sum;
    }

    static long casts(Random random) {
        double[] values = new double[99];
        for (int i = 0; i < values.length; i++) values[i] = i % 3 == 0 ? DOUBLES[random.nextInt(DOUBLES.length)] : anyLong(random) + (i & 1) * 0.5;
        long sum = 0;
        for (double value : values) sum += (int) value + 3 * (long) value + 5L * (int) (float) value + 7 * (long) (float) value;
        return sum;
    }

    static long objects(Random random) {
        Object fresh = new Object();
        var weak = new WeakReference<>(fresh);
        Object array = Array.newInstance(random.nextBoolean() ? long.class : String.class, random.nextInt(5));
        return mix(fresh.hashCode() == System.identityHashCode(fresh) ? 1 : 0, System.identityHashCode(null),
            weak.get() == fresh ? 1 : 0, weak.refersTo(array) ? 1 : 0, array.getClass().getName().length(), Array.getLength(array),
            String.valueOf(CLASSES[random.nextInt(CLASSES.length)].getSuperclass()).length(),
            (random.nextBoolean() ? fresh : (Runnable) () -> { }).getClass().isHidden() ? 1 : 0,
            Thread.currentThread().getName().length());
    }

    static final List<MessageDigest> DIGESTS = new ArrayList<>();
    static final List<Cipher> CIPHERS = new ArrayList<>();
    static final List<Checksum> CHECKSUMS = List.of(new CRC32(), new CRC32C(), new Adler32());
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(2000).order(ByteOrder.nativeOrder());

    static void run(String name, ToLongFunction<Random> family) {
        var random = new Random(1);
        long sum = 0;
        for (int round = 0; round < 1000; round++) sum = sum * 31 + family.applyAsLong(random);
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) throws Exception {
        for (String name : List.of("MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-224", "SHA3-512")) DIGESTS.add(MessageDigest.getInstance(name));
        for (String mode : List.of("CTR/NoPadding", "GCM/NoPadding", "CBC/PKCS5Padding", "ECB/PKCS5Padding")) CIPHERS.add(Cipher.getInstance("AES/" + mode));
        CIPHERS.add(Cipher.getInstance("ChaCha20-Poly1305"));
        run("integers", Intrinsics::integers);
        run("reals", Intrinsics::reals);
        run("transcendentals", Intrinsics::transcendentals);
        run("strings", Intrinsics::strings);
        run("encodings", Intrinsics::encodings);
        run("codecs", Intrinsics::codecs);
        run("digests", Intrinsics::digests);
        run("ciphers", Intrinsics::ciphers);
        run("arrays", Intrinsics::arrays);
        run("big integers", Intrinsics::bigIntegers);
        run("halves", Intrinsics::halves);
        run("casts", Intrinsics::casts);
        run("objects", Intrinsics::objects);
    }
}
