import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.List;

import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

/** Classes that a Lookup defines. */
public class HiddenClasses extends Forge {
    private static String secret() { return "secret"; }

    static byte[] bytes(String name, java.util.function.Consumer<java.lang.classfile.CodeBuilder> body) {
        return new Forge().klass(name, "", m(ACC_STATIC, "own"), runs(body)).files.get(name);
    }

    static Object run(Lookup lookup) throws Exception { return lookup.lookupClass().getMethod("run").invoke(null); }

    public static void main(String[] args) throws Exception {
        Lookup lookup = MethodHandles.lookup();
        byte[] curious = bytes("H", code -> code.invokestatic(named("HiddenClasses"), "secret", GIVES_TEXT));
        show("nestmate", () -> run(lookup.defineHiddenClass(curious, true, Lookup.ClassOption.NESTMATE)));
        show("stranger", () -> run(lookup.defineHiddenClass(curious, true)));
        show("itself", () -> run(lookup.defineHiddenClass(bytes("H", code -> code.invokestatic(named("H"), "m", GIVES_TEXT)), false)));
        show("its own class", () -> run(lookup.defineHiddenClass(bytes("H", code -> create(code, "H").checkcast(named("H"))), false)));
        show("its array", () -> run(lookup.defineHiddenClass(bytes("H", code -> code.iconst_1().anewarray(named("H"))), false)));
        show("class data", () -> run(lookup.defineHiddenClassWithClassData(
                bytes("H", code -> code.ldc(java.lang.constant.DynamicConstantDesc.of(BSM_CLASS_DATA))), List.of(1, 2), true)));
        Class<?> hidden = lookup.defineHiddenClass(curious, false, Lookup.ClassOption.NESTMATE).lookupClass();
        show("names", () -> List.of(hidden.getName(), hidden.arrayType().getName(), hidden.getSimpleName(), hidden.isHidden(),
                hidden.arrayType().isHidden(), hidden.getNestHost()));
        show("by name", () -> Class.forName(hidden.getName()));
        show("by its file's name", () -> Class.forName("H"));
        show("ordinary", () -> lookup.defineClass(curious) == Class.forName("H"));
        show("ordinary twice", () -> lookup.defineClass(curious));
    }
}
