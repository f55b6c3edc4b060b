import java.util.*;

/** Identity hashes rarely collide, spread over their low bits, and survive locking by this thread and by another. */
public class Hashes {
    static volatile Object current = new Object();

    public static void main(String[] args) throws Exception {
        int[] hashes = new int[300_000];
        Arrays.setAll(hashes, _ -> new Object().hashCode());
        // 29 random bits give about 84 collisions, and 23 would give 5,300.
        System.out.println(hashes.length - Arrays.stream(hashes).distinct().count() < 400);
        System.out.println(Arrays.stream(hashes).map(hash -> hash & 1023).distinct().count());

        Thread locker = Thread.ofPlatform().daemon().start(() -> {
            while (true) synchronized (current) { Thread.onSpinWait(); }
        });
        int changed = 0;
        for (int i = 0; i < 100_000; i++) {
            Object object = current = new Object();
            int hash = object.hashCode();
            synchronized (object) { changed += object.hashCode() == hash ? 0 : 1; }
            changed += object.hashCode() == hash ? 0 : 1;
        }
        System.out.println(changed + " " + locker.isAlive());
    }
}
