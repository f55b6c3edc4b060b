import java.lang.constant.*;
import java.lang.invoke.*;
import java.util.*;

import static java.lang.constant.ConstantDescs.*;

/** invokedynamic and dynamic constants, with bootstrap methods that succeed, fail and count their calls. */
public class Bootstraps extends Forge {
    static final ClassDesc SELF = named("Bootstraps");
    static final DirectMethodHandleDesc SITE = ofCallsiteBootstrap(SELF, "site", CD_CallSite, CD_Object.arrayType());
    static final DirectMethodHandleDesc CONSTANT = ofConstantBootstrap(SELF, "constant", CD_Object, CD_Object.arrayType());
    static int calls;

    public static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) throws Exception {
        calls++;
        return switch (name) {
            case "exception" -> throw new Exception("call " + calls);
            case "linkage" -> throw new NoSuchFieldError("call " + calls);
            case "error" -> throw new AssertionError("call " + calls);
            case "null" -> null;
            case "first" -> arguments[0];
            case "array" -> new String[] {"a", "b"};
            default -> calls + Arrays.deepToString(arguments);
        };
    }

    public static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type, Object... arguments) throws Exception {
        Object value = constant(lookup, name, Object.class, arguments);
        return value == null ? null : new ConstantCallSite(MethodHandles.constant(Object.class, value));
    }

    static Forge forge() { return new Forge("forge", Bootstraps.class.getClassLoader()); }

    static DynamicConstantDesc<?> dynamic(String name, ClassDesc type, ConstantDesc... arguments) {
        return DynamicConstantDesc.ofNamed(CONSTANT, name, type, arguments);
    }

    static DynamicCallSiteDesc call(String name, ConstantDesc... arguments) {
        return DynamicCallSiteDesc.of(SITE, name, MethodTypeDesc.of(CD_Object), arguments);
    }

    public static void main(String[] args) {
        ConstantDesc[] all = {1, 2L, 3f, 4d, "five", CD_List, GIVES_TEXT, CONSTANT, dynamic("null", CD_String), dynamic("first", CD_int, 6)};
        for (String name : List.of("list", "exception", "linkage", "error", "null")) {
            forge().attempt("site " + name, code -> code.invokedynamic(call(name, all)));
            forge().attempt("constant " + name, code -> code.ldc(dynamic(name, CD_Object, all)));
        }
        forge().attempt("each instruction links", code -> code.invokedynamic(call("list")).pop().invokedynamic(call("list")));
        forge().attempt("a constant links once", code -> code.ldc(dynamic("list", CD_Object)).pop().ldc(dynamic("list", CD_Object)));
        forge().attempt("lone null", code -> code.invokedynamic(call("list", dynamic("null", CD_String))));
        forge().attempt("lone array", code -> code.invokedynamic(call("list", dynamic("array", CD_Object))));
        forge().attempt("missing argument", code -> code.invokedynamic(call("list", named("Gone"))));
        forge().attempt("missing in a type", code -> code.ldc(MethodTypeDesc.of(named("Gone"))));
        forge().attempt("missing method", code -> code.ldc(MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, SELF, "gone", MTD_void)));
        forge().attempt("field handle", code -> code.ldc(MethodHandleDesc.ofField(DirectMethodHandleDesc.Kind.STATIC_GETTER, CD_Integer, "SIZE", CD_int)));
        forge().attempt("wrong kind of handle", code -> code.ldc(MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, CD_List, "of", MethodTypeDesc.of(CD_List))));
        for (ConstantDesc value : new ConstantDesc[] {-7, 1L << 40, 0.5f, 0.25}) {
            ClassDesc type = MethodType.methodType(value.getClass()).unwrap().returnType().describeConstable().orElseThrow();
            forge().attempt("primitive", code -> code.loadConstant(dynamic("first", type, value))
                    .invokestatic(CD_String, "valueOf", GIVES_TEXT.insertParameterTypes(0, type)));
        }
    }
}
