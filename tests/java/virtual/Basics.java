import java.io.*;
import java.net.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads: deep yields, exceptions through frozen frames, scoped values, parks, sockets and stack traces. */
public class Basics {
    static final ScopedValue<String> USER = ScopedValue.newInstance();

    static <T> T inVirtual(Callable<T> task) throws Exception {
        var result = new FutureTask<>(task);
        Thread.startVirtualThread(result);
        return result.get();
    }

    static long descend(int depth, boolean fail) {
        long[] mine = {depth};
        double half = depth / 2.0;
        if (depth == 0) {
            Thread.yield();
            if (fail) throw new IllegalStateException();
            return 0;
        }
        if (depth % 97 == 0) Thread.yield();
        return descend(depth - 1, fail) + mine[0] + (long) half;
    }

    static int endless(int depth) {
        return endless(depth + 1) + 1;
    }

    static void parkHere() {
        LockSupport.park();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(inVirtual(() -> {
            long sum = 0;
            for (int i = 0; i < 300; i++) {
                sum += descend(i, false);
                try {
                    descend(i, true);
                } catch (IllegalStateException e) {
                    sum += e.getStackTrace().length;
                }
                if (i % 100 == 0) System.gc();
            }
            return sum;
        }));
        System.out.println(inVirtual(() -> ScopedValue.where(USER, "outer").call(() -> {
            Thread.sleep(2);
            try {
                ScopedValue.where(USER, "inner").run(() -> endless(0));
            } catch (StackOverflowError e) {
                Thread.yield();
            }
            return USER.get();
        })));

        Thread parked = Thread.ofVirtual().name("parked").start(Basics::parkHere);
        while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
        System.gc();
        for (var frame : parked.getStackTrace()) System.out.println(frame.getClassName() + "." + frame.getMethodName());
        parked.interrupt();
        System.out.println(parked.join(Duration.ofSeconds(30)));

        System.out.println(inVirtual(() -> {
            long start = System.nanoTime();
            Thread.sleep(20);
            Thread.currentThread().interrupt();
            try {
                Thread.sleep(60_000);
                return "slept";
            } catch (InterruptedException e) {
                return "interrupted " + (System.nanoTime() - start >= 20_000_000);
            }
        }));

        try (var server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Thread.startVirtualThread(() -> {
                try (Socket peer = server.accept()) {
                    peer.getInputStream().transferTo(peer.getOutputStream());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            System.out.println(inVirtual(() -> {
                try (var socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
                    int sum = 0;
                    for (int i = 0; i < 200; i++) {
                        socket.getOutputStream().write(i);
                        sum += socket.getInputStream().read();
                    }
                    return sum;
                }
            }));
        }
    }
}
