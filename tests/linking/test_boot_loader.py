"""The boot loader's other sources, and the options that enable assertions."""

import shutil
import zipfile

import pytest

WHERE = """
public class Where {
    public static void main(String[] args) throws Exception {
        try {
            Class<?> found = Class.forName(args[0]);
            System.out.println(found.getClassLoader() + " " + found.getModule().getName() + " " + found.getPackage());
        } catch (Throwable failure) {
            System.out.println(failure);
        }
    }
}
"""
ASSERTIONS = """
package a.b;
public class Checked {
    public static void main(String[] args) {
        System.out.println(Checked.class.desiredAssertionStatus() + " " + String.class.desiredAssertionStatus());
        Checked.class.getClassLoader().setClassAssertionStatus("Other", true);  // Java now keeps the rules itself.
        System.out.println(Checked.class.desiredAssertionStatus());
    }
}
"""


def jar_of(folder, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as jar:
        for file in folder.rglob("*.class"):
            jar.write(file, file.relative_to(folder))
    return path


def agreed_output(samovar, hotspot, *args):
    output = samovar.run(*args).stdout
    assert output == hotspot.run(*args).stdout
    return output


@pytest.mark.parametrize("packed", [False, True])
def test_boot_class_path(samovar, hotspot, javac, tmp_path, packed):
    extra = javac("Extra", "package extra; public class Extra { }")
    entry = jar_of(extra, tmp_path / "extra.jar") if packed else extra
    not_a_jar = tmp_path / "Extra.java"
    option = f"-Xbootclasspath/a:{tmp_path / 'missing'}:{not_a_jar}:{entry}"
    output = agreed_output(samovar, hotspot, option, "-cp", javac("Where", WHERE), "Where", "extra.Extra")
    assert output == "null null package extra\n"


def test_truncated_class_on_the_boot_class_path(samovar, hotspot, javac, tmp_path):
    folder = shutil.copytree(javac("Extra", "public class Extra { }"), tmp_path / "boot")
    (folder / "Extra.class").write_bytes((folder / "Extra.class").read_bytes()[:40])
    output = agreed_output(
        samovar, hotspot, f"-Xbootclasspath/a:{folder}", "-cp", javac("Where", WHERE), "Where", "Extra"
    )
    assert "ClassFormatError" in output


def test_patched_module(samovar, hotspot, javac, tmp_path):
    patch = javac("Added", "package java.util; public class Added { }", "--patch-module", f"java.base={tmp_path}")
    option = f"--patch-module=java.base={jar_of(patch, tmp_path / 'patch.jar')}"
    output = agreed_output(samovar, hotspot, option, "-cp", javac("Where", WHERE), "Where", "java.util.Added")
    assert output == "null java.base package java.util\n"


@pytest.mark.parametrize(
    "options",
    ["", "-ea", "-esa", "-ea:a...", "-ea:...", "-ea:a... -da:a.b...", "-ea:a.b.Checked -da:a...", "-ea:java..."],
)
def test_assertion_options(samovar, hotspot, javac, options):
    assert agreed_output(samovar, hotspot, *options.split(), "-cp", javac("Checked", ASSERTIONS), "a.b.Checked")
