import java.lang.invoke.*;
import java.lang.module.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;

/** Requests that the VM turns down, and the moment at which it does. */
public class Refusals {
    interface Plain { String word(); }
    interface WithDefault { default String word() { return "default"; } }
    interface Reabstracted extends WithDefault { String word(); }
    abstract static class Silent implements Plain {}
    abstract static class Silenced implements Reabstracted {}

    static class First extends Silent {
        public String word() { return "first"; }
        static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
    }

    static class Second extends Silenced {
        public String word() { return "second"; }
        static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
    }

    static void callSuper(MethodHandles.Lookup lookup, Object receiver) throws Throwable {
        Class<?> own = lookup.lookupClass();
        try {
            MethodHandle handle = lookup.findSpecial(own.getSuperclass(), "word", MethodType.methodType(String.class), own);
            System.out.println(lookup.revealDirect(handle));
            handle.invoke(receiver);
        } catch (IllegalAccessException | AbstractMethodError refusal) {
            System.out.println(refusal.getClass() + " " + refusal.getCause());
        }
    }

    static void defineEmptyModuleTwice() {
        var empty = new ModuleReference(ModuleDescriptor.newModule("empty").build(), null) {
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        var finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.<ModuleReference>of(empty).filter(_ -> name.equals("empty")); }
            public Set<ModuleReference> findAll() { return Set.of(empty); }
        };
        var configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("empty"));
        var loader = new ClassLoader() {};
        try {
            for (int time = 0; time < 2; time++) System.out.println(ModuleLayer.boot().defineModules(configuration, _ -> loader));
        } catch (LayerInstantiationException refusal) {
            System.out.println(refusal);
        }
    }

    public static void main(String[] args) throws Throwable {
        callSuper(First.lookup(), new First());
        callSuper(Second.lookup(), new Second());
        defineEmptyModuleTwice();
        try {
            VarHandle.class.getMethod("get", Object[].class).invoke(MethodHandles.arrayElementVarHandle(int[].class), (Object) args);
        } catch (InvocationTargetException refusal) {
            System.out.println(refusal.getCause().getClass());
        }
    }
}
