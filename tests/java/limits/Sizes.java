// only: -Xint
// mode: -Xbatch -XX:CompileOnly=C0.run
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.*;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;

/** Things of which a program may have many. Given a case and a factor, it runs that, and prints the compiler's milliseconds. */
public class Sizes {
    interface Work { Object at(int size) throws Throwable; }
    record Case(int usual, Work work) {}

    static final Map<String, Case> CASES = new TreeMap<>();
    static final int HOT = 3000;

    static void add(String name, int usual, Work work) { CASES.put(name, new Case(usual, work)); }

    static {
        add("classes", 2000, n -> new Forms((c, _) -> Forms.constructor(c, CD_Object)).upTo(n).getName());
        add("loaders", 1000, n -> {
            var kept = new ArrayList<Class<?>>();
            while (kept.size() < n) kept.add(Forms.callers().get(0));
            System.gc();
            kept.clear();
            System.gc();
            return n;
        });
        add("superclasses", 50, n -> Forms.subclasses().upTo(n).getConstructor().newInstance().hashCode());
        add("interfaces", 100, n -> new Forms((c, number) -> {
            if (number < n) c.withFlags(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT)
                .withMethodBody("m" + number, MTD_void, ACC_PUBLIC, CodeBuilder::return_);
            else c.withInterfaceSymbols(IntStream.range(0, n).mapToObj(Forms::named).toList());
        }).upTo(n).getMethods().length);
        add("diamonds", 4, n -> Forms.heat(Forms.diamonds(2 * n).upTo(2 * n), 1));
        add("methods", 3000, n -> new Forms((c, number) -> {
            Forms.constructor(c, number == 0 ? CD_Object : Forms.named(0));
            for (int i = 0; i < n; i++) c.withMethod("m" + i, MTD_void, ACC_PUBLIC | ACC_NATIVE, _ -> {});
        }).get(1).getDeclaredMethods().length);
        add("fields", 3000, n -> new Forms((c, _) -> {
            for (int i = 0; i < n; i++) c.withField("f" + i, List.of(CD_byte, CD_long, CD_Object).get(i % 3), 0);
        }).get(0).getDeclaredFields().length);
        add("names", 6000, n -> IntStream.range(0, 100).map(i -> new Forms(null)
            .define(Forms.build(ClassDesc.of("p.".repeat(n / 2) + "N" + i), _ -> {})).getName().length()).sum());
        add("call-chain", 100, n -> Forms.heat(Forms.callers().upTo(n), 1));
        add("arithmetic", 600, n -> Forms.heat(Forms.repeating(n,
            (code, i) -> code.iload(0).dup().bipush(i % 30 + 1).iushr().ixor().istore(0)), HOT));
        add("branches", 300, n -> Forms.heat(Forms.repeating(n,
            (code, i) -> code.iload(0).bipush(1 << i % 7).iand().ifThen(then -> then.iinc(0, i % 100))), HOT));
        add("locals", 300, n -> Forms.heat(Forms.repeating(2 * n, (code, i) -> {
            if (i < n) code.iload(i).iconst_3().imul().istore(i + 1);
            else code.iload(0).iload(2 * n - i).iadd().istore(0);
        }), HOT));
        add("loops", 30, n -> Forms.heat(Forms.repeating(n, (code, _) -> {
            Label top = code.iload(0).iconst_3().iand().istore(1).newBoundLabel();
            code.iload(0).iconst_5().imul().iload(1).iadd().istore(0).iinc(1, -1).iload(1).ifge(top);
        }), HOT));
        add("handlers", 100, n -> Forms.heat(Forms.repeating(n, (code, _) -> code.trying(
            body -> body.iload(0).iload(0).bipush(63).iand().idiv().iload(0).iadd().istore(0),
            handlers -> handlers.catchingAll(handler -> handler.pop().iinc(0, 1)))), HOT));
        add("allocations", 100, n -> Forms.heat(Forms.repeating(n, (code, _) -> code.iconst_1().newarray(TypeKind.INT)
            .dup().iconst_0().iload(0).iastore().iconst_0().iaload().iconst_1().iadd().istore(0)), HOT));
        add("switch", 300, n -> Forms.heat(Forms.repeating(1, (code, _) -> {
            var cases = IntStream.range(0, n).mapToObj(key -> SwitchCase.of(key, code.newLabel())).toList();
            Label end = code.newLabel();
            code.iload(0).lookupswitch(end, cases);
            cases.forEach(each -> code.labelBinding(each.target()).iinc(0, each.caseValue() % 99).goto_(end));
            code.labelBinding(end);
        }), HOT));
        add("threads", 200, n -> gather(n, Thread.ofPlatform()));
        add("virtual-threads", 10_000, n -> gather(n, Thread.ofVirtual()));
        add("held-monitors", 2000, n -> deeply(() -> hold(Stream.generate(Object::new).limit(n).toArray(), 0)));
        add("frames", 50_000, n -> deeply(() -> descend(n)));
        add("interned", 50_000, n -> IntStream.range(0, n).mapToObj(i -> ("s" + i).intern()).toList().size());
        add("weak-references", 100_000, n -> {
            var references = Stream.generate(() -> new WeakReference<>(new Object())).limit(n).toList();
            System.gc();
            return references.stream().filter(each -> each.refersTo(null)).count();
        });
        add("linked-list", 300_000, n -> {
            var list = IntStream.range(0, n).boxed().collect(Collectors.toCollection(LinkedList::new));
            System.gc();
            return list.size();
        });
        add("hashed-objects", 200_000, n -> {
            var set = Collections.newSetFromMap(new IdentityHashMap<>());
            while (set.size() < n) set.add(new Object());
            return n;
        });
    }

    /** All wait on one monitor, through a collection, and are then woken at once. */
    static int gather(int count, Thread.Builder builder) throws InterruptedException {
        var arrived = new CountDownLatch(count);
        int[] gate = {0};
        var threads = Stream.generate(() -> builder.start(() -> {
            synchronized (gate) {
                arrived.countDown();
                try { while (gate[0] == 0) gate.wait(); } catch (InterruptedException e) { return; }
                gate[0]++;
            }
        })).limit(count).toList();
        arrived.await();
        System.gc();
        synchronized (gate) { gate[0]++; gate.notifyAll(); }
        for (Thread thread : threads) thread.join();
        return gate[0];
    }

    static Object deeply(Callable<Object> work) throws Exception {
        var task = new FutureTask<>(work);
        new Thread(null, task, "deep", 1 << 28).start();
        return task.get();
    }

    static int hold(Object[] locks, int at) {
        if (at == locks.length) return at;
        synchronized (locks[at]) { synchronized (locks[at / 2]) { return hold(locks, at + 1); } }
    }

    static int descend(int depth) {
        if (depth == 0) System.gc();
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }

    public static void main(String[] args) throws Throwable {
        if (args.length == 0) {
            for (var entry : CASES.entrySet()) System.out.println(entry.getKey() + " " + entry.getValue().work.at(entry.getValue().usual));
            return;
        }
        Case chosen = CASES.get(args[0]);
        System.out.println(chosen.work.at(Math.max(chosen.usual * Integer.parseInt(args[1]), 1)));
        System.out.println(ProcessHandle.current().children().mapToLong(child -> child.info().totalCpuDuration().get().toMillis()).sum());
    }
}
