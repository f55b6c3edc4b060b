// flags: -Xmx64m
// hotspot: -XX:MaxMetaspaceSize=24m
// only: -XX:MetadataLimit=24m
import static java.lang.constant.ConstantDescs.*;

import java.lang.invoke.MethodHandles;
import java.util.*;

/** Running out of room for classes can be caught, and is over once they are let go. */
public class Shortage {
    /** A name that is not found must leave nothing behind. */
    static void lookFor(String name) {
        try { Class.forName(name, false, null); } catch (ClassNotFoundException expected) {}
        try { Class.forName("[L" + name + ";", false, null); } catch (ClassNotFoundException expected) {}
        try { MethodHandles.lookup().findStaticGetter(Shortage.class, name, int.class); } catch (ReflectiveOperationException expected) {}
    }

    public static void main(String[] args) {
        byte[] file = Forms.build(Forms.named(0), c -> {
            for (int i = 0; i < 200; i++) c.withMethodBody("m" + i, MTD_void, 0, code -> code.return_());
        });
        for (int i = 0; i < 1000; i++) lookFor("n".repeat(30_000) + i);
        var kept = new ArrayList<Class<?>>();
        for (int round = 0; round < 3; round++) {
            try {
                while (true) kept.add(new Forms(null).define(file));
            } catch (OutOfMemoryError e) {
                boolean wereMany = kept.size() > 50;
                kept.clear();
                System.out.println(e.getMessage());
                System.out.println(wereMany);
            }
        }
    }
}
