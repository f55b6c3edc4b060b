// samovar: -XX:+VerifyHeap
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;

/** Each strength of reference is cleared when it should be, and no sooner. */
public class References {
    static Object garbage;
    static volatile Phoenix risen;
    static final CountDownLatch finalized = new CountDownLatch(1);

    static final class Phoenix {
        final int[] cargo = {1, 2, 3};

        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            risen = this;
            finalized.countDown();
        }
    }

    static void weakAndSoft() throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        Object held = new Object();
        var toHeld = new WeakReference<>(held, queue);
        var toDropped = new WeakReference<>(new Object(), queue);
        var soft = new SoftReference<>(new int[] {42});
        var toSoft = new WeakReference<>(soft.get());
        System.gc();
        System.out.println("held " + (toHeld.get() == held) + ", dropped " + toDropped.get());
        System.out.println("queued " + (queue.remove() == toDropped) + ", then " + queue.poll());
        System.out.println("soft " + soft.get()[0] + ", weak to it " + toSoft.refersTo(soft.get()));
    }

    static void clearedByAllocationAlone() {
        var young = new WeakReference<>(new Object());
        while (!young.refersTo(null)) garbage = new byte[1 << 14];
        System.out.println("cleared without System.gc()");
    }

    static void resurrection() throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        var phoenix = new Phoenix();
        var weak = new WeakReference<>(phoenix);
        var phantom = new PhantomReference<>(phoenix, queue);
        phoenix = null;
        System.gc();
        finalized.await();
        System.out.println("weak " + weak.get() + ", phantom holds " + phantom.refersTo(risen) + " " + risen.cargo[2]);
        risen = null;
        while (queue.remove(10) == null) System.gc();
        System.out.println("phantom cleared " + phantom.refersTo(null) + ", finalized again " + (risen != null));
    }

    static void cleaner() throws InterruptedException {
        var cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Object(), cleaned::countDown);
        System.gc();
        cleaned.await();
        System.out.println("cleaned");
    }

    static void weakMap() throws InterruptedException {
        var map = new WeakHashMap<Object, Integer>();
        Object[] keys = new Object[1000];
        for (int i = 0; i < keys.length; i++) map.put(keys[i] = new Object(), i);
        for (int i = 0; i < keys.length; i += 2) keys[i] = null;
        System.gc();
        while (map.size() > keys.length / 2) Thread.sleep(1);
        System.out.println("entries " + map.size() + ", last " + map.get(keys[999]));
        Reference.reachabilityFence(keys);
    }

    static void interned() {
        String kept = new StringBuilder("kept \u20ac").append(1).toString().intern();
        var dropped = new WeakReference<>(new StringBuilder("dropped").append(2).toString().intern());
        for (int i = 0; i < 20_000; i++) garbage = Integer.toString(i).intern();
        System.gc();
        System.out.println("interned " + (kept == "kept \u20ac1") + ", dropped " + dropped.get());
    }

    public static void main(String[] args) throws InterruptedException {
        weakAndSoft();
        clearedByAllocationAlone();
        resurrection();
        cleaner();
        weakMap();
        interned();
    }
}
