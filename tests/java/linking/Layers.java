import java.lang.module.*;
import java.util.*;

/** Readability and exports between modules that a program defines, and the boot loader's packages. */
public class Layers extends Forge {
    public static void main(String[] args) throws Exception {
        for (int grants = 0; grants < 4; grants++) {
            Forge forge = new Forge().klass("b.B", "").klass("a.A", "", runs(code -> code.ldc(named("b.B"))))
                    .klass("Main", "", runs(code -> code.ldc(named("b.B"))));
            ModuleLayer.Controller controller = layer(forge);
            Module a = forge.loadClass("a.A").getModule(), b = forge.loadClass("b.B").getModule();
            if ((grants & 1) != 0) controller.addReads(a, b);
            if ((grants & 2) != 0) controller.addExports(b, "b", a);
            if (grants == 3) controller.addExports(b, "b", forge.getUnnamedModule());
            show(a + " " + grants, () -> forge.run("a.A"));
            show("unnamed " + grants, () -> forge.run("Main"));
            Object instance = forge.loadClass("a.A").getConstructor().newInstance();
            show("cast", () -> (String) instance);
        }
        Forge forge = new Forge();
        layer(forge);
        show("defined twice", () -> { try { return layer(forge); } catch (LayerInstantiationException refused) { return "refused"; } });
        System.out.println(String.class.getPackage() + " " + int[].class.getModule() + " " + void.class.getModule());
        System.out.println(Arrays.stream(Package.getPackages()).anyMatch(known -> known.getName().equals("java.util")));
    }

    static ModuleLayer.Controller layer(ClassLoader loader) {
        Map<String, ModuleReference> modules = Map.of(
                "a", reference(ModuleDescriptor.newModule("a").version("1.2").exports("a").build()),
                "b", reference(ModuleDescriptor.newModule("b").packages(Set.of("b")).build()));
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.ofNullable(modules.get(name)); }
            public Set<ModuleReference> findAll() { return Set.copyOf(modules.values()); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), modules.keySet());
        return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
    }

    static ModuleReference reference(ModuleDescriptor descriptor) {
        return new ModuleReference(descriptor, null) {
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
    }
}
