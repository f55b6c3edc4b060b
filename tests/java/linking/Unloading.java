// mode: -Xbatch -Xmn2m -XX:InitiatingHeapOccupancyPercent=0
import java.lang.invoke.MethodHandles;
import java.lang.ref.*;
import java.util.concurrent.*;
import java.util.function.*;

import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

/** A class is unloaded once nothing keeps it, and not before. */
public class Unloading extends Forge {
    static Object kept;
    static Reference<Object> watched;

    /** `Op` applies a Runnable if it has one, and multiplies by a constant. */
    static Forge forge(int factor) {
        var runnable = named("java.lang.Runnable");
        return new Forge().klass("Op", " java.util.function.IntUnaryOperator java.util.function.Consumer", builder -> builder
                .withMethodBody("applyAsInt", java.lang.constant.MethodTypeDesc.of(CD_int, CD_int), ACC_PUBLIC,
                        code -> code.iload(1).loadConstant(factor).imul().ldc("text").invokevirtual(CD_String, "length", java.lang.constant.MethodTypeDesc.of(CD_int)).iadd().ireturn())
                .withMethodBody("accept", java.lang.constant.MethodTypeDesc.of(CD_void, CD_Object), ACC_PUBLIC,
                        code -> code.aconst_null().astore(0).aload(1).checkcast(runnable).invokeinterface(runnable, "run", MTD_void).return_()));
    }

    static Object instance(Class<?> type) throws Exception { return type.getConstructor().newInstance(); }

    static Class<?> watchedClass() throws Exception {
        Class<?> type = forge(3).loadClass("Op");
        watched = new WeakReference<>(type.getClassLoader());
        return type;
    }

    static Class<?> watchedHiddenClass(MethodHandles.Lookup.ClassOption... options) throws Exception {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(forge(5).files.get("Op"), true, options).lookupClass();
        watched = new WeakReference<>(type);
        return type;
    }

    static boolean dies(int attempts) {
        for (int attempt = 0; attempt < attempts && !watched.refersTo(null); attempt++) {
            System.gc();
            java.util.concurrent.locks.LockSupport.parkNanos(attempt * 1_000_000L);
        }
        return watched.refersTo(null);
    }

    static void keptBy(String label, Callable<Object> keeper) throws Exception {
        kept = keeper.call();
        boolean early = dies(2);
        kept = null;
        System.out.println(label + ": " + early + " " + dies(100));
    }

    static int spin(IntUnaryOperator operator, int rounds) {
        int value = 1;
        for (int round = 0; round < rounds; round++) value = operator.applyAsInt(value);
        return value;
    }

    @SuppressWarnings("unchecked")
    static void runInside(Runnable action) {
        try {
            ((Consumer<Object>) instance(watchedClass())).accept(action);
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
    }

    public static void main(String[] args) throws Exception {
        keptBy("instance", () -> instance(watchedClass()));
        keptBy("mirror", () -> watchedClass());
        keptBy("array", () -> java.lang.reflect.Array.newInstance(watchedClass(), 0, 0));
        keptBy("subclass", () -> new Forge("child", watchedClass().getClassLoader()).klass("Sub", "Op").loadClass("Sub"));
        keptBy("handle", () -> MethodHandles.publicLookup().unreflectConstructor(watchedClass().getConstructor()));
        keptBy("hidden", () -> instance(watchedHiddenClass()));
        keptBy("hidden nestmate", () -> watchedHiddenClass(MethodHandles.Lookup.ClassOption.NESTMATE).arrayType());
        watchedHiddenClass(MethodHandles.Lookup.ClassOption.STRONG);
        System.out.println("tied to its loader: " + dies(2));

        runInside(() -> System.out.println("running: " + dies(2)));
        System.out.println("returned: " + dies(100));
        Semaphore parked = new Semaphore(0), released = new Semaphore(0);
        Thread virtual = Thread.startVirtualThread(() -> runInside(() -> { parked.release(); released.acquireUninterruptibly(); }));
        parked.acquire();
        System.out.println("parked: " + dies(3));
        released.release();
        virtual.join();
        System.out.println("ended: " + dies(100));

        for (int generation = 0; generation < 3; generation++) {
            int total = 0;
            IntUnaryOperator operator = (IntUnaryOperator) instance(generation == 1 ? watchedHiddenClass() : watchedClass());
            for (int call = 0; call < 300; call++) total += spin(operator, 3000 + call);
            operator = null;
            System.out.println("hot: " + total + " " + dies(100));
        }
    }
}
