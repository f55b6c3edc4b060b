"""A class is spared its checks only while the classes around it give the same answers."""

import shutil

import pytest

SOURCES = {
    "Main": """public class Main {
        static int warm(int value) { return value + 1; }
        public static void main(String[] args) {
            for (int i = 0; i < 2000; i = warm(i));
            try { System.out.println(User.use()); } catch (LinkageError error) { System.out.println(error.getClass()); }
        }
    }""",
    "User": """public class User extends lib.Middle {
        static Number widen(lib.Count count) { return count; }
        static int use() { return new lib.Base().open + new lib.Other().shared; }
    }""",
    "lib/Base": "package lib; public class Base { public int open = 3; }",
    "lib/Middle": "package lib; public class Middle extends Base {}",
    "lib/Other": "package lib; public class Other extends Base { protected int spare; public int shared = 4; }",
    "lib/Count": "package lib; public abstract class Count extends Number {}",
}
CHANGES = {
    "a class leaves its superclass": {"lib/Count": "package lib; public class Count {}"},
    "a field becomes protected": {"lib/Base": "package lib; public class Base { protected int open; }"},
    "a superclass is inserted": {
        "lib/Middle": "package lib; public class Middle extends Other {}",
        "lib/Other": "package lib; public class Other extends Base { protected int shared; }",
    },
}


@pytest.fixture
def write(hotspot, tmp_path):
    def compile_into(sources):
        for name, text in sources.items():
            (path := tmp_path / f"sources/{name}.java").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        files = [tmp_path / f"sources/{name}.java" for name in sources]
        assert hotspot.run("-cp", tmp_path / "classes", "-d", tmp_path / "classes", *files, tool="javac").status == 0
        shutil.rmtree(tmp_path / "sources")

    return compile_into


def run(cache, *flags):
    program = ("-cp", cache.folder.with_name("classes"), "Main")
    outcome = cache.samovar.run(*cache.flags(compiles=False), "-XX:CompileOnly=Main.warm", *flags, *program)
    assert outcome.stdout == cache.hotspot.run(*program).stdout
    return outcome.stdout, outcome.statistics["saved_code"]["proved_classes"]


def test_a_second_run_skips_the_checks(empty, write):
    write(SOURCES)
    assert [run(empty), run(empty), run(empty, "-XX:-UseSavedVerification")] == [("7\n", 0), ("7\n", 4), ("7\n", 0)]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_elsewhere_is_found(empty, write, change):
    write(SOURCES)
    run(empty)
    write(CHANGES[change])
    assert run(empty)[0] == "class java.lang.VerifyError\n"
