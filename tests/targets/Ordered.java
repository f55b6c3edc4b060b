/** One method for each kind of access whose instructions are checked against a memory model. */
public class Ordered {
    static final class Frozen {
        final long value;

        Frozen(long value) { this.value = value; }
    }

    volatile int flag;
    long plain;
    Object held;

    int volatileLoad() { return flag; }

    void volatileStore(int value) { flag = value; }

    int storeThenLoad(Ordered other) { flag = 1; return other.flag; }

    void plainStore(long value) { plain = value; }

    void publish(long value) { held = new Frozen(value + 0x7654321); }

    void locked(long value) { synchronized (this) { plain = value; } }

    void referenceStore(Object value) { held = value; }

    public static void main(String[] args) {
        var ordered = new Ordered();
        for (int i = 0; i < 1500; i++) {
            ordered.volatileStore(ordered.volatileLoad() + ordered.storeThenLoad(ordered));
            ordered.plainStore(i);
            ordered.publish(i);
            ordered.locked(i);
            ordered.referenceStore(args);
        }
    }
}
