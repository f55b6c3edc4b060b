// flags: -Xmx64m -Dtea=green
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** The management beans, by what holds on any VM. */
public class Beans {
    static Object kept;

    public static void main(String[] args) throws Exception {
        runtime();
        memory();
        threads();
        deadlock();
        var server = ManagementFactory.getPlatformMBeanServer();
        System.out.println(server.getAttribute(new ObjectName("java.lang:type=Runtime"), "SpecVersion"));
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.out.println(diagnostics.getVMOption("MaxHeapSize").getValue());
        var dump = java.nio.file.Path.of("threads.txt").toAbsolutePath();
        diagnostics.dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        String text = java.nio.file.Files.readString(dump);
        for (String part : new String[] {"\"first\" WAITING", "\"second\" BLOCKED", "parking to wait", "waiting to lock", "Beans.main"}) {
            System.out.println(part + ": " + text.contains(part));
        }
    }

    static void runtime() {
        var runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(runtime.getInputArguments().containsAll(Arrays.asList("-Xmx64m", "-Dtea=green")));
        System.out.println(runtime.getPid() == ProcessHandle.current().pid());
        System.out.println(Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 5000);
        System.out.println(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 400);
        System.out.println(ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors());
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(bean -> bean.getCollectionCount()).sum();
    }

    static void memory() {
        var memory = ManagementFactory.getMemoryMXBean();
        long before = collections();
        memory.gc();
        System.out.println(collections() > before);
        long used = memory.getHeapMemoryUsage().getUsed();
        kept = new byte[8 << 20];
        System.out.println(memory.getHeapMemoryUsage().getUsed() - used >= 7 << 20);
        System.out.println(memory.getNonHeapMemoryUsage().getUsed() > 0);
        boolean consistent = true;
        for (var pool : ManagementFactory.getMemoryPoolMXBeans()) {
            consistent &= pool.getMemoryManagerNames().length > 0 && pool.getUsage().getUsed() <= pool.getPeakUsage().getUsed();
        }
        for (var manager : ManagementFactory.getMemoryManagerMXBeans()) consistent &= manager.getMemoryPoolNames().length > 0;
        System.out.println(consistent);
    }

    static void threads() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long id = Thread.currentThread().threadId();
        System.out.println(threads.getThreadCount() == threads.getAllThreadIds().length);
        System.out.println(threads.getCurrentThreadCpuTime() > 0 && threads.getThreadUserTime(id) >= 0);
        System.out.println(threads.getThreadCpuTime(1L << 40) + " " + threads.getThreadInfo(1L << 40));
        long allocated = threads.getCurrentThreadAllocatedBytes();
        kept = new byte[1 << 20];
        System.out.println(threads.getThreadAllocatedBytes(id) - allocated >= 1 << 20);
        var info = threads.getThreadInfo(id, 100);
        System.out.println(info.getThreadName() + " " + info.getThreadState() + " " + info.getStackTrace()[info.getStackTrace().length - 1].getMethodName());
        System.out.println(threads.findDeadlockedThreads());
    }

    static void deadlock() throws Exception {
        var monitor = new Object();
        var lock = new ReentrantLock();
        var holding = new CountDownLatch(2);
        var first = Thread.ofPlatform().daemon().name("first").start(() -> {
            synchronized (monitor) {
                meet(holding);
                lock.lock();
            }
        });
        var second = Thread.ofPlatform().daemon().name("second").start(() -> {
            lock.lock();
            meet(holding);
            synchronized (monitor) {}
        });
        var threads = ManagementFactory.getThreadMXBean();
        while (threads.findDeadlockedThreads() == null) Thread.sleep(5);
        System.out.println(threads.findDeadlockedThreads().length + " " + threads.findMonitorDeadlockedThreads());
        for (var info : threads.getThreadInfo(new long[] {first.threadId(), second.threadId()}, true, true)) {
            System.out.println(info.getThreadName() + " " + info.getThreadState() + " on " + info.getLockInfo().getClassName()
                + " of " + info.getLockOwnerName() + ", holding " + info.getLockedMonitors().length + " and " + info.getLockedSynchronizers().length);
        }
    }

    static void meet(CountDownLatch latch) {
        latch.countDown();
        while (latch.getCount() > 0) Thread.yield();
    }
}
