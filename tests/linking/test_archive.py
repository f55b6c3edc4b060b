"""The start-up archive is used when it fits, ignored when it does not, and never changes what a program sees."""

import os
import shutil
import subprocess

import pytest

SURROUNDINGS = """
import java.util.*;

public class Surroundings {
    public static void main(String[] args) {
        System.out.println(System.getProperty("mine") + " " + System.getProperty("java.class.path"));
        System.out.println(Locale.getDefault() + " " + TimeZone.getDefault().getID());
        System.out.println(Locale.US.equals(Locale.of("en", "US")));
        System.out.println((Integer.valueOf(500) == Integer.valueOf(500)) + " " + (Long.valueOf(5) == Long.valueOf(5)));
        for (Module module : new TreeSet<>(ModuleLayer.boot().modules().stream().map(Module::getName).toList())
                .stream().map(name -> ModuleLayer.boot().findModule(name).get()).toList()) {
            var descriptor = module.getDescriptor();
            System.out.println(module + " " + module.getPackages().size()
                    + " " + module.canRead(Object.class.getModule())
                    + " " + descriptor.requires().stream().filter(required -> required.modifiers()
                            .contains(java.lang.module.ModuleDescriptor.Requires.Modifier.TRANSITIVE)).count()
                    + " " + module.getPackages().stream().filter(module::isExported).count()
                    + " " + (module.getClassLoader() == ClassLoader.getPlatformClassLoader()));
        }
        System.out.println(java.sql.Types.class.getModule());
        System.out.println(javax.tools.ToolProvider.getSystemJavaCompiler().name());
    }
}
"""
SHUFFLED = """
public class Shuffled {
    public static void main(String[] args) {
        System.out.println(java.util.Set.of("abcdefghijklmnopqrstuvwxyz".split("")));
    }
}
"""


@pytest.mark.parametrize(
    "options",
    [
        "-Xshare:on",
        "-Xshare:off",
        "-Dmine=1 -Duser.language=tr -Duser.timezone=Asia/Tokyo -XX:AutoBoxCacheMax=1000",
        "--limit-modules=java.sql,jdk.compiler",
        "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
    ],
)
def test_a_program_sees_this_run(samovar, hotspot, javac, options):
    arguments = [*options.split(), "-cp", javac("Surroundings", SURROUNDINGS), "Surroundings"]
    outcome = samovar.run("-Xint", *arguments)
    assert outcome.stdout == hotspot.run(*arguments).stdout
    assert (outcome.statistics["archive"]["classes"] > 0) == (options != "-Xshare:off")


def test_the_module_graph_is_archived_and_random_seeds_are_not(samovar, javac):
    outcomes = [samovar.run("-cp", javac("Shuffled", SHUFFLED), "Shuffled") for _ in range(8)]
    assert outcomes[0].statistics["archive"]["objects"] > 1000
    assert len({outcome.stdout for outcome in outcomes}) > 1


@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "stale"])
def test_an_unfit_archive_is_ignored(samovar, tmp_path, damage):
    server = shutil.copytree(samovar.home / "lib/server", tmp_path / "jdk/lib/server")
    for entry in (samovar.home / "lib").iterdir():
        if entry.name != "server":
            (server.parent / entry.name).symlink_to(entry)
    (tmp_path / "jdk/release").symlink_to(samovar.home / "release")
    archive = server / "classes.archive"
    if damage == "missing":
        archive.unlink()
    elif damage == "stale":
        os.utime(server / "libjvm.so", (1, 1))
    else:
        os.truncate(archive, 0 if damage == "empty" else archive.stat().st_size // 2)

    def status(option):
        command = [samovar.home / "bin/java", f"-XXaltjvm={server}", option, "-version"]
        return subprocess.run(command, capture_output=True, check=False).returncode

    assert [status(f"-Xshare:{mode}") for mode in ("auto", "on", "dump", "on")] == [0, 1, 0, 0]
