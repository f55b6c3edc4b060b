import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.*;

/** Every pair among shallow and deep classes, interfaces, primitives, and arrays of them. */
public class Subtypes {
    public static void main(String[] args) throws Exception {
        Forge forge = new Forge().face("I0", "").klass("C0", "");
        List<Class<?>> types = new ArrayList<>(List.of(Object.class, Cloneable.class, Serializable.class, int.class, long.class));
        for (int depth = 1; depth < 12; depth++) {
            forge.face("I" + depth, " I" + depth / 2).klass("C" + depth, "C" + (depth - 1) + (depth % 3 == 0 ? " I" + depth : ""));
            types.add(forge.loadClass("C" + depth));
            types.add(forge.loadClass("I" + depth));
        }
        for (Class<?> type : List.copyOf(types)) {
            for (int dimensions : new int[] {1, 2, 9}) types.add(Array.newInstance(type, new int[dimensions]).getClass());
        }
        for (Class<?> type : types) {
            StringBuilder line = new StringBuilder();
            for (Class<?> other : types) line.append(other.isAssignableFrom(type) ? '1' : '.');
            System.out.println(line + " " + type.getName() + " " + type.getModifiers() + " " + type.getSuperclass() + " " + type.getModule().getName());
        }
        Object stranger = forge.loadClass("C1").getConstructor().newInstance();
        for (Object value : new Object[] {stranger, 1, new int[0][], new Subtypes(), new Subtypes[0]}) {
            Forge.show("cast", () -> (String) value);
            Forge.show("cast", () -> (Forge[]) value);
        }
    }
}
