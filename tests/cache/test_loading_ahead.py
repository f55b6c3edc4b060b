"""Classes are loaded ahead of a program only where it cannot tell."""

import shutil
import zipfile

import pytest

PROGRAM = """
import java.lang.invoke.MethodHandles;
import java.nio.file.*;
import java.util.function.IntSupplier;

public class Main {
    public static class Plugin implements IntSupplier {
        static { System.out.println("initializing"); }
        public int getAsInt() { return 12345; }
    }

    public static void premain(String options) {}

    static int warm(int value) { return value + 1; }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 2000; i = warm(i));
        Thread.sleep(Integer.getInteger("pause", 0));
        System.out.println("ready");
        Path file = Path.of(System.getProperty("java.class.path"), "Main$Plugin.class");
        byte[] bytes = Files.readAllBytes(file);
        bytes[new String(bytes, "ISO-8859-1").lastIndexOf("\\u00110") + 2]++;
        if (args[0].equals("define")) MethodHandles.lookup().defineClass(bytes);
        if (args[0].equals("write")) Files.write(file, bytes);
        System.out.println(((IntSupplier) Class.forName("Main$Plugin").getConstructor().newInstance()).getAsInt());
    }
}
"""


def two_runs(cache, javac, tmp_path, manner, *flags):
    classes = shutil.copytree(javac("Main", PROGRAM), tmp_path / "classes")
    arguments = (f"-XX:CodeCacheDirectory={cache.folder}", "-XX:-UseCompilerProcess", "-XX:ActiveProcessorCount=2")
    cache.samovar.run(*arguments, "-cp", classes, "Main", manner)
    return cache.samovar.run(*arguments, *flags, "-Dpause=700", "-verbose:class", "-cp", classes, "Main", manner).stdout


def test_a_class_is_loaded_early_but_initialized_on_time(empty, javac, tmp_path):
    output = two_runs(empty, javac, tmp_path, "plain")
    assert output.index("Main$Plugin") < output.index("ready\n") < output.index("initializing\n")


@pytest.mark.parametrize(("manner", "result"), [("define", 12346), ("write", 12347)])
def test_a_program_that_supplies_the_class_itself(empty, javac, tmp_path, manner, result):
    assert f"\n{result}\n" in two_runs(empty, javac, tmp_path, manner)


def test_an_agent_sees_each_class_on_time(empty, javac, tmp_path):
    with zipfile.ZipFile(tmp_path / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Main\n")
    output = two_runs(empty, javac, tmp_path, "plain", f"-javaagent:{tmp_path / 'agent.jar'}")
    assert output.index("ready\n") < output.index("Main$Plugin")
