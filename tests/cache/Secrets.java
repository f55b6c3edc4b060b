import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.invoke.*;

/** A key that reaches hot code as a dynamic constant, and as a value bound into a call site. */
public class Secrets {
    public static long constant(MethodHandles.Lookup lookup, String name, Class<?> type) {
        return Long.getLong("key");
    }

    public static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type) {
        return new ConstantCallSite(MethodHandles.constant(long.class, Long.getLong("key")));
    }

    public static void main(String[] args) throws Throwable {
        ClassDesc self = ClassDesc.of("Secrets"), number = ConstantDescs.CD_long;
        var constant = DynamicConstantDesc.of(ConstantDescs.ofConstantBootstrap(self, "constant", number));
        var bootstrap = ConstantDescs.ofCallsiteBootstrap(self, "site", ConstantDescs.CD_CallSite);
        var site = DynamicCallSiteDesc.of(bootstrap, MethodTypeDesc.of(number));
        var type = MethodTypeDesc.of(number, number);
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Made$$Subject"), made -> made.withMethodBody(
                "hot", type, ClassFile.ACC_STATIC,
                code -> code.lload(0).ldc(constant).lmul().invokedynamic(site).lxor().lreturn()));
        var lookup = MethodHandles.lookup();
        var hot = lookup.findStatic(lookup.defineClass(bytes), "hot", MethodType.methodType(long.class, long.class));
        long total = 0;
        for (long i = 0; i < 3000; i++) total += (long) hot.invokeExact(i);
        System.out.println(total);
    }
}
