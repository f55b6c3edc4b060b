"""The library exports all that the JDK's own libraries import from a VM, and implements real native methods."""

import subprocess
import sys

from elftools.elf.elffile import ELFFile

BUILTINS = "import samovar.vm.launch.missing, samovar.vm.natives.entry as entry; print(*entry.BUILTINS)"
IN_LATER_UPDATES = {"java/lang/ref/Reference.get0()Ljava/lang/Object;"}
NATIVES = """
import java.lang.classfile.ClassFile;
import java.lang.reflect.AccessFlag;
import java.nio.file.*;

public class Natives {
    public static void main(String[] args) throws Exception {
        for (String module : "java.base java.management jdk.management".split(" ")) {
            for (Path path : Files.walk(Path.of(java.net.URI.create("jrt:/" + module))).toList()) {
                if (!path.toString().endsWith(".class")) continue;
                var model = ClassFile.of().parse(Files.readAllBytes(path));
                for (var method : model.methods()) {
                    if (method.flags().has(AccessFlag.NATIVE)) {
                        System.out.println(model.thisClass().name() + "." + method.methodName() + method.methodType());
                    }
                }
            }
        }
    }
}
"""


def vm_symbols(library, defined):
    with library.open("rb") as file:
        return {
            symbol.name
            for symbol in ELFFile(file).get_section_by_name(".dynsym").iter_symbols()
            if symbol.name.startswith(("JVM_", "jio_")) and (symbol["st_shndx"] != "SHN_UNDEF") == defined
        }


def missing_exports(home):
    imported = {name for library in home.glob("lib/*.so") for name in vm_symbols(library, defined=False)}
    assert len(imported) > 190
    exporters = (home / "lib/server/libjvm.so", home / "lib/libjava.so")
    return imported.difference(*(vm_symbols(library, defined=True) for library in exporters))


def test_every_import_is_exported(samovar):
    assert missing_exports(samovar.home) == set()


def test_every_builtin_is_a_native_method_of_the_jdk(hotspot, javac):
    """A misspelt name or descriptor would leave the method to a library that cannot serve it."""
    natives = set(hotspot.run("-cp", javac("Natives", NATIVES), "Natives").stdout.split())
    builtins = set(subprocess.check_output([sys.executable, "-c", BUILTINS], text=True).split())
    assert len(builtins) > 200
    assert builtins - natives <= IN_LATER_UPDATES
