// mode: -Xbatch
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import java.lang.management.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** The beans' optional parts: which frame holds a monitor, contention times, notifications and thresholds. */
public class BeanEvents {
    static final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    static final Object outer = new StringBuilder(), inner = new int[0];
    static byte[] hoard;

    static synchronized void first(long padding, boolean mustShow) {
        synchronized (outer) {
            second(mustShow);
        }
    }

    static void second(boolean mustShow) {
        synchronized (inner) {
            if (mustShow) showMonitors();
        }
    }

    static void showMonitors() {
        long[] self = {Thread.currentThread().threadId()};
        for (MonitorInfo monitor : threads.getThreadInfo(self, true, false)[0].getLockedMonitors()) {
            System.out.println(monitor.getClassName() + " in " + monitor.getLockedStackFrame().getMethodName());
        }
    }

    static void contention() throws Exception {
        threads.setThreadContentionMonitoringEnabled(true);
        Thread blocked = new Thread(() -> { synchronized (outer) {} });
        synchronized (outer) {
            blocked.start();
            while (blocked.getState() != Thread.State.BLOCKED) Thread.yield();
            Thread.sleep(30);
            System.out.println("blocked: " + (threads.getThreadInfo(blocked.threadId()).getBlockedTime() >= 20));
        }
        System.out.println("waited: " + (threads.getThreadInfo(Thread.currentThread().threadId()).getWaitedTime() >= 20));
    }

    static void userTime() throws Exception {
        if (!System.getProperty("java.vm.name").equals("samovar")) return; // HotSpot's coarser clock can run ahead.
        for (int count = 0; count < 200; count++) {
            Thread.ofPlatform().start(() -> {
                while (threads.getCurrentThreadCpuTime() < 300_000) {}
                if (threads.getCurrentThreadUserTime() > threads.getCurrentThreadCpuTime()) System.out.println("too much");
            }).join();
        }
    }

    static void collections() throws Exception {
        var heard = new LinkedBlockingQueue<GarbageCollectionNotificationInfo>();
        var collectors = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
        for (var collector : collectors) {
            ((NotificationEmitter) collector).addNotificationListener(
                    (news, _) -> heard.add(GarbageCollectionNotificationInfo.from((CompositeData) news.getUserData())), null, null);
        }
        System.gc();
        var news = heard.take();
        while (!news.getGcCause().equals("System.gc()")) news = heard.take();
        System.out.println(news.getGcAction());
        for (var collector : collectors) {
            if (collector.getName().equals(news.getGcName())) {
                System.out.println("last: " + (collector.getLastGcInfo().getId() == collector.getCollectionCount()));
            }
        }
    }

    static void thresholds() throws Exception {
        var heard = new LinkedBlockingQueue<String>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                .addNotificationListener((news, _) -> heard.add(news.getType()), null, null);
        var old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findFirst().get();
        old.setCollectionUsageThreshold(old.getUsage().getUsed() + (8 << 20));
        hoard = new byte[16 << 20];
        System.gc();
        System.out.println(heard.take() + " " + old.isCollectionUsageThresholdExceeded());
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round <= 5000; round++) first(round, round % 1000 == 0);
        contention();
        userTime();
        collections();
        thresholds();
        var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        System.out.println(ManagementFactory.getPlatformMBeanServer().invoke(commands, "gcRun", null, null).toString().isEmpty());
    }
}
