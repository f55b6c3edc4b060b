// javac: --add-exports java.base/jdk.internal.reflect=ALL-UNNAMED --add-exports java.base/jdk.internal.access=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.reflect=ALL-UNNAMED --add-exports java.base/jdk.internal.access=ALL-UNNAMED
import java.util.List;
import jdk.internal.access.SharedSecrets;
import jdk.internal.reflect.ConstantPool;

/** Every accessor of the JDK's ConstantPool, on every entry of a small class. */
public class PoolEntries {
    static class Sample {
        int count = 100_000;
        double all(List<String> list) { return count + list.size() + (1L << 40) * count + 1.5f * count + 2.5 + "text".length(); }
    }

    public static void main(String[] args) {
        new Sample().all(List.of());  // HotSpot reads strings only from a class that is linked.
        ConstantPool pool = SharedSecrets.getJavaLangAccess().getConstantPool(Sample.class);
        for (int i = -1; i <= pool.getSize(); i++) {
            int index = i;
            Attempt.show(index + " tag", () -> pool.getTagAt(index));
            Attempt.show("text", () -> pool.getUTF8At(index));
            Attempt.show("string", () -> pool.getStringAt(index));
            Attempt.show("int", () -> pool.getIntAt(index));
            Attempt.show("long", () -> pool.getLongAt(index));
            Attempt.show("float", () -> pool.getFloatAt(index));
            Attempt.show("double", () -> pool.getDoubleAt(index));
            Attempt.show("class", () -> List.of(pool.getClassAt(index), pool.getClassAtIfLoaded(index)));
            Attempt.show("field", () -> List.of(pool.getFieldAt(index), pool.getFieldAtIfLoaded(index)));
            Attempt.show("method", () -> pool.getMethodAt(index));
            Attempt.show("member", () -> pool.getMemberRefInfoAt(index));
            Attempt.show("parts", () -> List.of(pool.getClassRefIndexAt(index), pool.getNameAndTypeRefIndexAt(index)));
            Attempt.show("name and type", () -> pool.getNameAndTypeRefInfoAt(index));
        }
    }
}
