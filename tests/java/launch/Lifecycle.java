// flags: -ea -da:Lifecycle$Quiet --add-opens=java.base/java.lang=ALL-UNNAMED -XX:AutoBoxCacheMax=500 -XX:MaxDirectMemorySize=1m
// exit: 42
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.concurrent.SynchronousQueue;
import sun.misc.Signal;

/** Options that the class library acts on, clocks, signals and exit. */
public class Lifecycle {
    static class Quiet {}

    public static void main(String[] args) throws Exception {
        System.out.println(Lifecycle.class.desiredAssertionStatus() + " " + Quiet.class.desiredAssertionStatus());
        System.out.println(String.class.getDeclaredField("value").trySetAccessible());
        System.out.println((Integer.valueOf(500) == Integer.valueOf(500)) + " " + (Integer.valueOf(501) == Integer.valueOf(501)));
        try {
            ByteBuffer.allocateDirect(2 << 20);
        } catch (OutOfMemoryError error) {
            System.out.println("direct memory is limited");
        }
        for (var name : "java.vm.specification.version java.vm.specification.name java.library.path jdk.debug".split(" ")) {
            System.out.println(System.getProperty(name));
        }
        System.out.println(Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 5000);

        java.lang.reflect.Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        System.out.println(java.util.Arrays.asList(Package.getPackages()).contains(null));

        var received = new SynchronousQueue<Signal>();
        var signal = new Signal("USR1");
        Signal.handle(signal, arrived -> {
            while (!received.offer(arrived)) Thread.yield();
        });
        Signal.raise(signal);
        System.out.println(received.take() + " " + signal.getNumber());
        for (var name : new String[] {"SEGV", "KILL", "TEA"}) {
            try {
                Signal.handle(new Signal(name), arrived -> {});
            } catch (IllegalArgumentException refused) {
                System.out.println(refused.getMessage());
            }
        }

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> System.exit(42)).start();
        Thread.sleep(Long.MAX_VALUE);
    }
}
