// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// javac: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// only: -Xint
// only: -Xbatch -XX:CompileOnly=ByteOrders
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.zip.*;
import jdk.internal.misc.Unsafe;

/** Everything that could show the machine's byte order or alignment. The output must be the same on every machine. */
public class ByteOrders {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long BYTES = UNSAFE.arrayBaseOffset(byte[].class);
    static final VarHandle BIG_INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle LITTLE_LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(32);

    static long views(long value) {
        byte[] bytes = new byte[24];
        BIG_INTS.set(bytes, 1, (int) value);
        LITTLE_LONGS.set(bytes, 7, value);
        DIRECT.order(ByteOrder.LITTLE_ENDIAN).putLong(3, value).order(ByteOrder.BIG_ENDIAN).putChar(13, (char) value);
        return Arrays.hashCode(bytes) + DIRECT.getInt(5) + DIRECT.get(13) + ByteBuffer.wrap(bytes).getLong(2);
    }

    static long unaligned(long value) {
        byte[] bytes = new byte[24];
        UNSAFE.putLongUnaligned(bytes, BYTES + 1, value, true);
        UNSAFE.putShortUnaligned(bytes, BYTES + 11, (short) value, false);
        UNSAFE.putInt(bytes, BYTES + 16, UNSAFE.isBigEndian() ? Integer.reverseBytes((int) value) : (int) value);
        return Arrays.hashCode(bytes) + UNSAFE.getIntUnaligned(bytes, BYTES + 3, false);
    }

    static long subWordAtomics(long value) {
        byte[] bytes = new byte[8];
        short[] shorts = new short[4];
        int place = (int) value & 3;
        UNSAFE.getAndAddByte(bytes, BYTES + place, (byte) value);
        UNSAFE.compareAndSetByte(bytes, BYTES + place + 4, (byte) 0, (byte) (value >> 8));
        UNSAFE.getAndSetShort(shorts, BYTES + 2 * place, (short) value);
        return 31L * Arrays.hashCode(bytes) + Arrays.hashCode(shorts);
    }

    static long merged(long value) {
        byte[] a = new byte[12];
        a[1] = (byte) value; a[2] = (byte) (value >> 8); a[3] = (byte) (value >> 16); a[4] = (byte) (value >> 24);
        a[5] = (byte) (value >> 56); a[6] = (byte) (value >> 48); a[7] = (byte) (value >> 40); a[8] = (byte) (value >> 32);
        a[9] = 1; a[10] = 2;
        int little = a[3] & 0xff | (a[4] & 0xff) << 8 | (a[5] & 0xff) << 16 | a[6] << 24;
        int big = a[2] << 24 | (a[3] & 0xff) << 16 | (a[4] & 0xff) << 8 | a[5] & 0xff;
        return Arrays.hashCode(a) + 31L * little + big;
    }

    static long wideStrings(long value) {
        char wide = (char) (0x100 + (value & 0xfff));
        String text = "\u0416uk, and some words to fill a vector " + wide + "z";
        String narrow = new String(text.toCharArray(), 1, 33);
        return text.hashCode() + text.indexOf(wide) + text.indexOf("vector") + narrow.hashCode()
            + text.compareTo(text.replace(wide, '\u0201')) + (text.equals(new StringBuilder(text).toString()) ? 1 : 0)
            + Arrays.hashCode(text.getBytes(StandardCharsets.UTF_8)) + Arrays.hashCode(text.getBytes(StandardCharsets.UTF_16LE));
    }

    static long mismatches(long value) {
        byte[] first = new byte[70], second = new byte[70];
        int place = (int) (value >>> 1) & 63;
        second[place] = 1;
        second[place + 2] = -1;
        char[] left = new char[40], right = new char[40];
        right[place / 2] = 0x100;
        return Arrays.mismatch(first, second) * 100L + Arrays.mismatch(left, right) + Arrays.compare(first, second);
    }

    /** Library methods that the VM replaces with its own, which work on words and vectors. */
    static void kernels() throws Exception {
        var random = new Random(1);
        byte[] data = new byte[1000];
        random.nextBytes(data);
        byte[] letters = Base64.getEncoder().encode(data);
        System.out.println("base64 " + Arrays.hashCode(letters) + " " + Arrays.equals(data, Base64.getDecoder().decode(letters)));
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"}) {
            System.out.println(name + " " + Arrays.hashCode(MessageDigest.getInstance(name).digest(data)));
        }
        for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            checksum.update(data, 3, 990);
            System.out.println(checksum.getClass().getSimpleName() + " " + checksum.getValue());
        }
        BigInteger number = new BigInteger(data).abs(), modulus = number.shiftRight(7000).setBit(0);
        System.out.println("integers " + number.pow(3).hashCode() + " " + number.modPow(BigInteger.TEN, modulus).hashCode());
    }

    static void report(String name, LongUnaryOperator operation) {
        long sum = 0;
        for (long i = 0; i < 3000; i++) sum = sum * 31 + operation.applyAsLong(i * 0x9E3779B97F4A7C15L);
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) throws Exception {
        kernels();
        report("views", ByteOrders::views);
        report("unaligned", ByteOrders::unaligned);
        report("sub-word atomics", ByteOrders::subWordAtomics);
        report("merged", ByteOrders::merged);
        report("wide strings", ByteOrders::wideStrings);
        report("mismatches", ByteOrders::mismatches);
        System.out.println("\u0416\u4e2d".intern().hashCode() + " " + (int) "\u4e2d".charAt(0));
    }
}
