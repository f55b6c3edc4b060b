// samovar: -Xbatch -XX:CompileOnly=Hazards
// flags: -Xmn2m

/** Loops from which the compiler may take a poll, or move a load, only with care. */
public class Hazards {
    static volatile boolean collected;
    static volatile Object sink;

    /** Its only call is native, and it ends only once another thread has stopped the world. */
    static void spin(long limit) {
        for (long turn = 0; System.currentTimeMillis() > 0 && turn != limit && !collected; turn++) {}
    }

    /** The element is loaded only if there is one, though nothing about the load changes in the loop. */
    static int guarded(int length, int turns) {
        Object[] array = new Object[length];
        sink = array;
        sink = new long[] {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
        int found = 0;
        for (int turn = 0; turn < turns; turn++) {
            if (length > 12 && array[12] == null) found++;
            sink = new byte[400];
        }
        return found;
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 3000; i++) spin(20);
        Thread spinner = Thread.ofPlatform().start(() -> spin(-1));
        Thread.sleep(50);
        System.gc();
        collected = true;
        spinner.join();

        int found = 0;
        for (int i = 0; i < 3000; i++) found += guarded(i % 8 == 0 ? 0 : 20, 20);
        System.out.println(found + guarded(0, 50_000));
    }
}
