import java.util.concurrent.locks.ReentrantLock;

/** A stack overflow never leaves a ReentrantLock half taken, wherever in the taking it strikes. */
public class OverflowInLocks {
    static final class Lock extends ReentrantLock {
        boolean isWhole() { return isLocked() == (getOwner() != null); }
    }

    static final Lock[] locks = new Lock[200];
    static int attempts;

    static void descend() {
        try {
            descend();
        } catch (StackOverflowError e) {
            if (attempts == locks.length) return;
            locks[attempts++].lock();
            throw e;
        }
    }

    public static void main(String[] args) {
        new Lock().lock();
        for (int i = 0; i < locks.length; i++) locks[i] = new Lock();
        descend();
        System.out.println(java.util.Arrays.stream(locks).allMatch(Lock::isWhole));
    }
}
