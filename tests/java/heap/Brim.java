// flags: -Xmx32m
// only: -XX:CopyReserve=0 -XX:ParallelGCThreads=4 -XX:+VerifyHeap
// mode: -XX:CopyReserve=8m -XX:ParallelGCThreads=8 -Xmn12m
// mode: -XX:CopyReserve=2m -XX:InitiatingHeapOccupancyPercent=0 -Xmn1m
// mode: -Xmn30m
import java.util.*;

/** Fills the heap to the brim with objects that pack badly when they are copied, and keeps replacing them there. */
public class Brim {
    static final int[][] MIXES = {{131_000, 200}, {87_400}, {130_000, 44_000, 24}, {140_000, 65_600}, {3000, 40}};

    public static void main(String[] args) {
        var random = new Random(Long.getLong("seed", 1));
        for (int round = 0; round < Integer.getInteger("rounds", MIXES.length); round++) {
            int[] sizes = MIXES[round % MIXES.length];
            byte[][] kept = new byte[30_000][];
            int count = 0, damaged = 0;
            try {
                // The copies are made in another order than the originals.
                for (; ; count++) swapIn(kept, count, random.nextInt(count + 1), sizes[count % sizes.length]);
            } catch (OutOfMemoryError full) {
                for (int i = 0; i < count; i += 1 + round % 3 * 3) kept[i] = i % 8 == 0 ? null : kept[i];
            }
            for (int step = 0; step < count * 3; step++) {
                int at = random.nextInt(count);
                if (kept[at] == null) continue;
                int size = kept[at].length;
                damaged += kept[at][0] == (byte) size && kept[at][size - 1] == (byte) ~size ? 0 : 1;
                kept[at] = null;
                try {
                    swapIn(kept, at, at, size);
                } catch (OutOfMemoryError full) {
                    // The place stays empty.
                }
            }
            kept = null;
            System.out.println(Arrays.toString(sizes) + ": " + damaged + " damaged");
        }
    }

    static void swapIn(byte[][] kept, int from, int to, int size) {
        byte[] made = new byte[size];
        made[0] = (byte) size;
        made[size - 1] = (byte) ~size;
        kept[from] = kept[to];
        kept[to] = made;
    }
}
