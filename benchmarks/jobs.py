"""Real Java applications as deterministic jobs.

Each writes its inputs into a work folder and gives the arguments of `java`. Its result is its standard output and the
files that it leaves under out/, which are the same on every VM that has the same class library and the same jars.
"""

# fmt: off
import os
import random
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class MissingInputError(Exception):
    """A job needs something that is not installed."""


def installed(path: str) -> str:
    if not Path(path).exists():
        raise MissingInputError(f"{path} is missing")
    return path


def jars(*names: str) -> str:
    return ":".join(installed(f"/usr/share/java/{name}.jar") for name in names)


def put(work: Path, name: str, text: str) -> str:
    (work / name).write_text(text, encoding="utf-8")
    return name


def sentences(count: int, seed: int = 1) -> list[str]:
    """Twelve-word lines over a skewed vocabulary, the same on every call."""
    draw = random.Random(seed).random
    return [" ".join(f"w{int(5000 * draw() ** 3)}" for _ in range(12)) for _ in range(count)]


def sources(work: Path, jdk: Path, prefix: str) -> list[str]:
    if not (jdk / "lib/src.zip").exists():
        raise MissingInputError(f"{jdk} has no lib/src.zip")
    with zipfile.ZipFile(jdk / "lib/src.zip") as archive:
        names = sorted(n for n in archive.namelist() if n.startswith(prefix) and n.endswith(".java"))
        archive.extractall(work, names)
    return names


def driver(work: Path, jdk: Path, path: str, imports: str, body: str, members: str = "") -> list[str]:
    """Compile a main method ahead of the timed run, into a jar that is the same for every run."""
    head = "".join(f"import {package}.*;\n" for package in imports.split())
    method = f"public static void main(String[] a) throws Exception {{ {body} }}"
    put(work, "Main.java", f"{head}public class Main {{ {method} {members} }}")
    subprocess.run([jdk / "bin/javac", "-nowarn", "-cp", path, "Main.java"], cwd=work, check=True)
    with zipfile.ZipFile(work / "main.jar", "w") as jar:
        for file in sorted(work.glob("*.class")):
            jar.write(file, file.name)
    os.utime(work / "main.jar", (10**9, 10**9))
    return ["-cp", f"{path}:main.jar", "Main"]


def javac(work: Path, jdk: Path) -> list[str]:
    files = put(work, "files", "\n".join(sources(work, jdk, "java.net.http/")))
    return ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-nowarn", "-d", "out", f"@{files}"]


def jshell(work: Path, jdk: Path) -> list[str]:
    lines = [f"record R{i}(long v) {{}}\nSystem.out.println(new R{i}(java.util.stream.LongStream"
             f".range(0, 99999).map(x -> x * x % {i + 7}).sum()))\n" for i in range(20)]
    return ["-Djava.util.prefs.userRoot=.", "-m", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider",
            "--execution", "local", put(work, "job.jsh", "".join(lines) + "/exit\n")]


def rhino(work: Path, jdk: Path) -> list[str]:
    put(work, "text", "\n".join(sentences(200000)))
    return ["-cp", jars("js"), "org.mozilla.javascript.tools.shell.Main", put(work, "job.js", r"""
        var seen = {};
        readFile('text').replace(/(\w+) (\w+)/g, function (m, a, b) { (seen[a] = seen[a] || []).push(b); });
        var copy = JSON.parse(JSON.stringify(seen));
        Object.keys(copy).sort().forEach(function (k) { print(k, copy[k].length, copy[k].sort().pop()); });""")]


def h2(work: Path, jdk: Path) -> list[str]:
    return ["-cp", jars("h2"), "org.h2.tools.RunScript", "-url", "jdbc:h2:./db", "-showResults", "-script",
            put(work, "job.sql", """
        create table buyer(id int primary key, city varchar)
            as select x, 'c' || mod(x * 31, 97) from system_range(0, 4999);
        create table sale(id int primary key, buyer int, price decimal(12, 2))
            as select x, mod(x * 7919, 5000), mod(x * 613, 9973) / 7.0 from system_range(1, 100000);
        create index on sale(buyer);
        update sale set price = price * 1.1 where mod(id, 5) = 0;
        select city, count(*), sum(price), rank() over (order by sum(price))
            from sale join buyer on buyer.id = sale.buyer group by city order by city;""")]


def lucene(work: Path, jdk: Path) -> list[str]:
    put(work, "text", "\n".join(sentences(250000)))
    parts = ("analysis.standard", "document", "index", "search", "store")
    imports = "java.nio.file " + " ".join(f"org.apache.lucene.{part}" for part in parts)
    return driver(work, jdk, jars("lucene-core-8.7.0"), imports, """
        var store = FSDirectory.open(Path.of("index"));
        try (var writer = new IndexWriter(store, new IndexWriterConfig(new StandardAnalyzer()))) {
            for (String line : Files.readAllLines(Path.of("text")))
                writer.addDocument(java.util.List.of(new TextField("t", line, Field.Store.YES)));
        }
        var searcher = new IndexSearcher(DirectoryReader.open(store));
        for (int i = 0; i < 1500; i++)
            for (var hit : searcher.search(new PhraseQuery(3, "t", "w" + i % 9, "w" + i), 3).scoreDocs)
                System.out.println(hit.score + " " + searcher.doc(hit.doc).get("t"));""")


def tomcat(work: Path, jdk: Path) -> list[str]:
    imports = "java.net java.net.http java.util java.util.concurrent jakarta.servlet.http org.apache.catalina.startup"
    return driver(work, jdk, jars("tomcat10-embed-core", "tomcat10-annotations-api"), imports, """
        var server = new Tomcat();
        server.setPort(0);
        server.getConnector().setProperty("address", "127.0.0.1");
        server.getConnector().setProperty("useVirtualThreads", "true");
        Tomcat.addServlet(server.addContext("", null), "s", new HttpServlet() {
            protected void doGet(HttpServletRequest in, HttpServletResponse out) throws java.io.IOException {
                out.getWriter().print(in.getParameter("q").repeat(200));
            }
        }).addMapping("/");
        server.start();
        String url = "http://127.0.0.1:" + server.getConnector().getLocalPort() + "/?q=";
        String mark = "x".repeat(Integer.getInteger("seed", 1));
        var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        var users = java.util.stream.IntStream.range(0, 32).<Callable<Long>>mapToObj(user -> () -> {
            long sum = 0;
            for (int i = 0; i < 150; i++) {
                var request = HttpRequest.newBuilder(URI.create(url + user + mark + i)).build();
                sum += client.send(request, HttpResponse.BodyHandlers.ofString()).body().hashCode();
            }
            return sum;
        }).toList();
        for (var done : Executors.newVirtualThreadPerTaskExecutor().invokeAll(users)) System.out.println(done.get());
        server.stop();
        server.destroy();""")


def sat4j(work: Path, jdk: Path) -> list[str]:
    return driver(work, jdk, jars("org.ow2.sat4j.core"), "org.sat4j.core org.sat4j.minisat", """
        var random = new java.util.Random(Integer.getInteger("seed", 1));
        for (int round = 0; round < 20; round++) {
            var solver = SolverFactory.newDefault();
            for (int i = 0; i < 852; i++)
                solver.addClause(new VecInt(random.ints(3, 1, 201).map(v -> random.nextBoolean() ? v : -v).toArray()));
            System.out.println(solver.isSatisfiable() + " " + solver.getStat().get("conflicts"));
        }""")


def clojure(work: Path, jdk: Path) -> list[str]:
    put(work, "text", "\n".join(sentences(30000)))
    return ["-cp", jars("clojure", "spec.alpha", "core.specs.alpha"), "clojure.main", put(work, "job.clj", r"""
        (require 'clojure.pprint)
        (->> (slurp "text") (re-seq #"\w+") (partition 2 1) (map vec) (partition-all 20000) (pmap frequencies)
             (apply merge-with +) (sort-by (juxt (comp - val) key)) (take 300) clojure.pprint/pprint)
        (shutdown-agents)""")]


def jython(work: Path, jdk: Path) -> list[str]:
    put(work, "text", "\n".join(sentences(1000)))
    return ["-Dpython.home=/usr/share/jython", "-Dpython.cachedir.skip=true", "--enable-native-access=ALL-UNNAMED",
            "-cp", jars("jython"), "org.python.util.jython", "-B", "-S", put(work, "job.py", """import decimal, difflib
words = open('text').read().split()
print(difflib.SequenceMatcher(None, words, [w for w in words if '7' not in w]).ratio())
print(sum(decimal.Decimal(n).sqrt() for n in range(1500)))""")]


class Job(NamedTuple):
    name: str
    packages: tuple[str, ...]  # Debian's.
    prepare: Callable[[Path, Path], list[str]]  # (work folder, JDK home) -> java arguments


JOBS = {job.name: job for job in (
    Job("javac", (), javac),
    Job("jshell", (), jshell),
    Job("rhino", ("librhino-java",), rhino),
    Job("h2", ("libh2-java",), h2),
    Job("lucene", ("liblucene8-java",), lucene),
    Job("tomcat", ("libtomcat10-embed-java", "libtomcat10-java"), tomcat),
    Job("sat4j", ("sat4j",), sat4j),
    Job("clojure", ("libclojure-java",), clojure),
    Job("jython", ("jython",), jython),
)}
