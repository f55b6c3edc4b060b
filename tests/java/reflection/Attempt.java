import java.util.Arrays;
import java.util.concurrent.Callable;

/** Prints what an action returns or throws. */
class Attempt {
    static void show(String label, Callable<Object> action) {
        try {
            Object result = action.call();
            String type = result == null ? "" : result.getClass().getSimpleName();
            System.out.println(label + ": " + type + Arrays.deepToString(new Object[] {result}));
        } catch (Throwable thrown) {
            System.out.println(label + ": " + thrown + (thrown.getCause() == null ? "" : " from " + thrown.getCause()));
        }
    }
}
