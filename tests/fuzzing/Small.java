/** Touches what options steer: the heap, a thread, a hot loop, a stack trace and a class defined at run time. */
public class Small {
    static Object kept;

    static int step(int sum, int i) { return sum * 31 + Integer.valueOf(i); }

    public static void main(String[] args) throws InterruptedException {
        int[] sum = {0};
        Thread thread = new Thread(() -> {
            for (int i = 0; i < 20_000; i++) sum[0] = step(sum[0], i & 63);
            for (int i = 0; i < 200; i++) kept = new byte[60_000];
        });
        thread.start();
        thread.join();
        System.gc();
        kept = new Exception().getStackTrace();
        System.out.println("sum " + sum[0]);
    }
}
