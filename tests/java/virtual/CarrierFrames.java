// flags: -XX:+UnlockDiagnosticVMOptions -XX:+ShowCarrierFrames
/** With the flag, an exception's trace goes on through the carrier's frames. */
public class CarrierFrames {
    public static void main(String[] args) throws Exception {
        Thread.startVirtualThread(() -> {
            StackTraceElement[] trace = new Exception().getStackTrace();
            System.out.println(trace[0].getClassName() + " on " + trace[trace.length - 1].getClassName());
        }).join();
    }
}
