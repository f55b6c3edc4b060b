"""A Java agent transforms classes as they load, and redefines them afterwards."""

import zipfile
from pathlib import Path

import pytest

AGENT = """
import java.lang.classfile.*;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.Arrays;

public class Agent implements ClassFileTransformer {
    static Instrumentation tools;

    static class Target { static String word() { return "before"; } }

    public static void agentmain(String options, Instrumentation given) { premain(options, given); }

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options);
        tools = given;
        given.addTransformer(new Agent());
    }

    @Override
    public byte[] transform(Module module, ClassLoader loader, String name, Class<?> old, ProtectionDomain domain,
            byte[] bytes) {
        if (!name.equals("Agent$Target") && !name.equals("java/util/OptionalInt")) return null;
        System.out.println(name + " " + module.getName() + " " + (loader == null) + " " + (domain == null));
        return ClassFile.of().transformClass(ClassFile.of().parse(bytes), ClassTransform.transformingMethodBodies(
                (code, element) -> {
                    if (element instanceof ConstantInstruction load && load.constantValue() instanceof String text) {
                        code.ldc(text + ", after");
                    } else {
                        code.with(element);
                    }
                }));
    }

    public static void main(String[] args) {
        System.out.println(Target.word() + " " + java.util.OptionalInt.empty());
        System.out.println(Arrays.asList(tools.getAllLoadedClasses()).contains(Target.class));
        ClassLoader loader = Agent.class.getClassLoader();
        System.out.println(Arrays.asList(tools.getInitiatedClasses(loader)).contains(Agent.class));
        System.out.println(tools.getObjectSize(new long[10]));
        System.out.println(String.class.getModule().canRead(Agent.class.getModule()));
    }
}
"""


def agent_jar(classes, path, attributes):
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", f"Main-Class: Agent\nCan-Retransform-Classes: true\n{attributes}\n")
        for file in classes.glob("*.class"):
            jar.write(file, file.name)
    return path


@pytest.mark.parametrize("attribute", ["Premain-Class", "Launcher-Agent-Class"])
def test_classes_are_transformed(samovar, hotspot, javac, tmp_path, attribute):
    jar = agent_jar(javac("Agent", AGENT), tmp_path / "agent.jar", f"{attribute}: Agent")
    arguments = [f"-javaagent:{jar}=given", "-jar", jar] if attribute == "Premain-Class" else ["-jar", jar]
    outcome = samovar.run(*arguments)
    assert "before, after OptionalInt.empty, after" in outcome.stdout
    assert (outcome.stdout, outcome.stderr) == (hotspot.run(*arguments).stdout, "")


@pytest.fixture
def redefiner(javac, tmp_path):
    classes = javac("Redefiner", Path(__file__).with_name("Redefiner.java").read_text())
    attributes = "Premain-Class: Redefiner\nAgent-Class: Redefiner\nCan-Redefine-Classes: true"
    return agent_jar(classes, tmp_path / "agent.jar", attributes)


@pytest.mark.parametrize("mode", ["-Xint", "-Xbatch"])
def test_classes_are_redefined(samovar, hotspot, redefiner, mode):
    arguments = ["-XX:+AllowRedefinitionToAddDeleteMethods", f"-javaagent:{redefiner}", "-cp", redefiner, "Redefiner"]
    expected, actual = hotspot.run(*arguments), samovar.run(mode, *arguments)
    assert (actual.stdout, actual.stderr, expected.status) == (expected.stdout, "", 0)
    assert actual.statistics["compiler"]["failed"] == 0


def test_saved_code_serves_only_the_version_that_it_was_made_from(samovar, redefiner, tmp_path):
    arguments = ["-Xbatch", f"-XX:CodeCacheDirectory={tmp_path / 'code'}", f"-javaagent:{redefiner}", "-cp", redefiner]
    cold, warm = (samovar.run(*arguments, "Redefiner") for _ in range(2))
    assert (warm.stdout, warm.status) == (cold.stdout, 0)
    assert warm.statistics["compiler"]["loaded"] > 0


def test_a_program_attaches_an_agent_to_itself(samovar, hotspot, redefiner):
    flags = ["-Djdk.attach.allowAttachSelf", "-XX:+EnableDynamicAgentLoading"]
    expected, actual = (vm.run(*flags, "-cp", redefiner, "Redefiner", redefiner) for vm in (hotspot, samovar))
    assert (actual.stdout, actual.stderr, expected.status) == (expected.stdout, "", 0)


def test_a_missing_agent_stops_the_start(samovar, hotspot):
    ours, theirs = (vm.run("-javaagent:missing.jar", "-version") for vm in (samovar, hotspot))
    assert (ours.status, ours.stdout, ours.stderr) == (theirs.status, theirs.stdout, theirs.stderr)
