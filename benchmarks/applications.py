"""More of Debian's Java programs as small jobs. They are chosen for what they ask of a VM, and not for their length."""

# fmt: off
import os
import re
import subprocess
import zipfile
from pathlib import Path

from benchmarks.jobs import Job, driver, installed, jars, put

GREETER = """
public class Greeter {
    static String greet(String name) { return name.isEmpty() ? "Who?" : "Hello, " + name; }
    public static void main(String[] args) { System.out.println(greet("tea")); }
}"""
NATIVE_ACCESS = ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]


def compile_old(work: Path, jdk: Path, name: str, text: str) -> None:
    """Debian's tools that rewrite class files cannot read the newest."""
    subprocess.run([jdk / "bin/javac", "--release", "11", put(work, f"{name}.java", text)], cwd=work, check=True)


def ant(work: Path, jdk: Path) -> list[str]:
    """Runs javac in its own process, and forks another VM from `java.home`."""
    put(work, "Greeter.java", GREETER)
    put(work, "build.xml", """<project default="all"><target name="all">
        <javac srcdir="." destdir="out" includeantruntime="false"/>
        <java classname="Greeter" classpath="out" fork="true" failonerror="true" output="out/greeting"/>
        <checksum file="out/Greeter.class" algorithm="SHA-256"/>
    </target></project>""")
    return ["-cp", jars("ant", "ant-launcher"), "org.apache.tools.ant.Main", "-silent"]


def maven(work: Path, jdk: Path) -> list[str]:
    """Builds its injector with generated classes, and compiles a project in a tree of class loaders."""
    plugins = Path(installed("/usr/share/maven-repo/org/apache/maven/plugins/maven-compiler-plugin"))
    version = max(plugins.iterdir(), key=lambda folder: [*map(int, re.findall(r"\d+", folder.name))]).name
    put(work, "Greeter.java", GREETER)
    put(work, "settings.xml", """<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf>
        <url>file:///usr/share/maven-repo</url></mirror></mirrors></settings>""")
    put(work, "pom.xml", """<project><modelVersion>4.0.0</modelVersion>
        <groupId>tea</groupId><artifactId>pot</artifactId><version>1</version>
        <properties><maven.compiler.release>21</maven.compiler.release></properties>
        <build><sourceDirectory>.</sourceDirectory><outputDirectory>out/classes</outputDirectory></build></project>""")
    home = installed("/usr/share/maven")
    return [*NATIVE_ACCESS, f"-Dmaven.home={home}", f"-Dclassworlds.conf={home}/bin/m2.conf",
            "-Dmaven.multiModuleProjectDirectory=.", "-cp", f"{home}/boot/*",
            "org.codehaus.plexus.classworlds.launcher.Launcher", "--batch-mode", "--quiet", "--settings=settings.xml",
            "-Dmaven.repo.local=repository", f"org.apache.maven.plugins:maven-compiler-plugin:{version}:compile"]


def jacoco(work: Path, jdk: Path) -> list[str]:
    """Its agent adds probes to a class as it loads, and its report says which of them were reached."""
    with zipfile.ZipFile(jars("org.jacoco.agent")) as bundle:
        bundle.extract("jacocoagent.jar", work)
    compile_old(work, jdk, "Greeter", GREETER)
    path = jars("org.jacoco.core", "org.jacoco.report", "asm-all")
    imports = "java.io org.jacoco.core.analysis org.jacoco.core.tools org.jacoco.report.xml"
    return ["-javaagent:jacocoagent.jar=includes=Greeter,output=none", *driver(work, jdk, f"{path}:.:jacocoagent.jar",
        imports, """
        for (int i = 0; i < 200_000; i++) Greeter.greet("tea");
        var recorded = new ExecFileLoader();
        recorded.load(new ByteArrayInputStream(org.jacoco.agent.rt.RT.getAgent().getExecutionData(false)));
        var coverage = new CoverageBuilder();
        new Analyzer(recorded.getExecutionDataStore(), coverage).analyzeAll(new File("Greeter.class"));
        var report = new XMLFormatter().createVisitor(System.out);
        report.visitInfo(java.util.List.of(), recorded.getExecutionDataStore().getContents());
        report.visitBundle(coverage.getBundle("tea"), null);
        report.visitEnd();""")]


def mockito(work: Path, jdk: Path) -> list[str]:
    """Attaches an agent to its own VM from another process, and retransforms a final class and Object."""
    (work / "mockito-extensions").mkdir()
    put(work, "mockito-extensions/org.mockito.plugins.MockMaker", "mock-maker-inline")
    compile_old(work, jdk, "Kettle", "public final class Kettle { int heat(int time) { return time % 7; } }")
    path = jars("mockito-core", "byte-buddy", "byte-buddy-agent", "objenesis", "asm-all")
    return ["-Dnet.bytebuddy.experimental=true", "-XX:+EnableDynamicAgentLoading", *driver(work, jdk, f"{path}:.",
        "org.mockito", """
        long total = 0;
        for (int i = 0; i < 1_000_000; i++) total += new Kettle().heat(i);
        var kettle = Mockito.mock(Kettle.class);
        Mockito.when(kettle.heat(3)).thenReturn(100);
        for (int i = 0; i < 5_000; i++) total += kettle.heat(i % 5) + new Kettle().heat(i);
        Mockito.verify(kettle, Mockito.times(1_000)).heat(4);
        System.out.println(total);""")]


def kotlin(work: Path, jdk: Path) -> list[str]:
    """Compiles a script in a heap of class loaders, and runs it. Debian's compiler is too old for this JDK."""
    home = installed(os.environ.get("KOTLIN_HOME", "$KOTLIN_HOME"))
    return [*NATIVE_ACCESS, "-cp", f"{home}/lib/kotlin-compiler.jar", "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
            "-script", put(work, "job.kts", """
        sealed interface Tea
        data class Green(val grams: Int) : Tea
        data object Black : Tea
        fun strength(tea: Tea) = when (tea) { is Green -> tea.grams % 5; Black -> 9 }
        val teas = sequence { for (n in 1..50000) yield(if (n % 3 == 0) Black else Green(n)) }
        println(teas.groupingBy(::strength).eachCount().toSortedMap())""")]


def junit(work: Path, jdk: Path) -> list[str]:
    return driver(work, jdk, jars("junit4", "hamcrest"), "org.junit org.junit.runner", """
        var result = JUnitCore.runClasses(Cases.class);
        System.out.println(result.getRunCount() + " " + result.getIgnoreCount());
        for (var failure : result.getFailures()) System.out.println(failure);""", """
        @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
        public static class Cases {
            String absent;
            @Test public void differs() { Assert.assertEquals("green", "black"); }
            @Test(expected = ArithmeticException.class) public void divides() { int zero = 0; zero = 1 / zero; }
            @Test public void dereferences() { absent.length(); }
            @Test(timeout = 100) public void hangs() throws Exception { Thread.sleep(60_000); }
            @Test(expected = StackOverflowError.class) public void overflows() { overflows(); }
            @Ignore @Test public void ignored() {}
        }""")


def netty(work: Path, jdk: Path) -> list[str]:
    """Pools direct buffers through Unsafe, and echoes over loopback."""
    parts = ("bootstrap", "buffer", "channel", "channel.nio", "channel.socket.nio")
    path = jars("netty-common", "netty-buffer", "netty-transport", "netty-resolver", "jctools-core")
    return NATIVE_ACCESS + driver(work, jdk, path, " ".join(f"io.netty.{part}" for part in parts), """
        var group = new NioEventLoopGroup(2);
        var server = new ServerBootstrap().group(group).channel(NioServerSocketChannel.class)
            .childHandler(new ChannelInboundHandlerAdapter() {
                public void channelRead(ChannelHandlerContext context, Object data) { context.writeAndFlush(data); }
            }).bind("127.0.0.1", 0).sync().channel();
        try (var socket = new java.net.Socket()) {
            socket.connect(server.localAddress());
            var random = new java.util.Random(1);
            var sum = new java.util.zip.CRC32();
            for (int i = 0; i < 20000; i++) {
                var sent = new byte[1 + random.nextInt(1000)];
                random.nextBytes(sent);
                socket.getOutputStream().write(sent);
                sum.update(socket.getInputStream().readNBytes(sent.length));
            }
            System.out.println(sum.getValue());
        }
        group.shutdownGracefully(0, 5, java.util.concurrent.TimeUnit.SECONDS).sync();""")


def jruby(work: Path, jdk: Path) -> list[str]:
    """Links every call through invokedynamic, and calls C through JNI."""
    home = installed("/usr/share/jruby")
    return [*NATIVE_ACCESS, f"-Djruby.home={home}", "-Djruby.compile.invokedynamic=true",
            "--add-opens=java.base/java.io=ALL-UNNAMED", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "-cp", f"{home}/lib/jruby.jar", "org.jruby.Main", "--disable-gems", put(work, "job.rb", """
        def fib(n) n < 2 ? n : fib(n - 1) + fib(n - 2) end
        puts fib(27), (1..30000).map { |n| (n * n).to_s }.group_by { |s| s[-1] }.map { |k, v| [k, v.size] }.sort.inspect
        squares = Enumerator.new { |out| (1..).each { |n| out << n * n } }
        puts 100.times.sum { squares.next }, File.stat('job.rb').size""")]


def beanshell(work: Path, jdk: Path) -> list[str]:
    """Does everything by reflection."""
    return ["-cp", jars("bsh"), "bsh.Interpreter", put(work, "job.bsh", """
        counts = new java.util.TreeMap();
        for (i = 0; i < 50000; i++) counts.put("k" + i * i % 97, i);
        task = new Runnable() { run() { System.out.println(counts); } };
        thread = new Thread(task); thread.start(); thread.join();""")]


def abcl(work: Path, jdk: Path) -> list[str]:
    """A Common Lisp, whose compiler writes old class files, each for a loader of its own."""
    return ["-cp", jars("abcl"), "org.armedbear.lisp.Main", "--noinform", "--noinit", "--batch", "--load",
            put(work, "job.lisp", """
        (defun collatz (n) (loop until (= n 1) count t do (setf n (if (evenp n) (/ n 2) (1+ (* 3 n))))))
        (compile 'collatz)
        (format t "~a ~r~%" (loop for n from 1 to 20000 maximize (collatz n)) (expt 7 20))""")]


def plantuml(work: Path, jdk: Path) -> list[str]:
    put(work, "job.puml", "@startuml\n" + "".join(f"P{i % 5} -> P{i * i % 7}: m{i}\n" for i in range(60)) + "@enduml\n")
    jar = installed("/usr/share/plantuml/plantuml.jar")
    return ["-Djava.awt.headless=true", "-jar", jar, "-nometadata", "-tpng", "-o", "out", "job.puml"]


def antlr(work: Path, jdk: Path) -> list[str]:
    path = jars("antlr4", "antlr4-runtime", "antlr3-runtime", "stringtemplate4", "treelayout")
    return ["-cp", path, "org.antlr.v4.Tool", "-visitor", "-o", "out", put(work, "Sums.g4", r"""grammar Sums;
        file: (NAME '=' sum ';')* EOF;
        sum: <assoc=right> sum '^' sum | sum ('*' | '/') sum | sum ('+' | '-') sum | '(' sum ')' | NAME | NUMBER;
        NAME: [a-z]+; NUMBER: [0-9]+; BLANK: [ \n]+ -> skip;""")]


def saxon(work: Path, jdk: Path) -> list[str]:
    return ["-cp", jars("Saxon-HE"), "net.sf.saxon.Query", "-q:" + put(work, "job.xq", """
        let $sales := <sales>{ (1 to 100000) ! <sale city="c{. * 31 mod 97}" price="{. * 613 mod 9973}"/> }</sales>
        for $sale in $sales/sale group by $city := $sale/@city order by $city
        return <city name="{$city}">{ sum($sale/@price) }</city>""")]


def derby(work: Path, jdk: Path) -> list[str]:
    """Compiles each statement to bytecode."""
    return driver(work, jdk, jars("derby"), "java.sql", """
        var connection = DriverManager.getConnection("jdbc:derby:memory:tea;create=true");
        connection.createStatement().execute("create table sale(id int primary key, city int, price int)");
        var insert = connection.prepareStatement("insert into sale values (?, mod(?, 97), ?)");
        for (int i = 0; i < 20000; i++) {
            for (int column = 1; column <= 3; column++) insert.setInt(column, i * column);
            insert.execute();
        }
        var rows = connection.createStatement().executeQuery("select sum(price) from sale group by city order by 1");
        while (rows.next()) System.out.println(rows.getLong(1));""")


def jackson(work: Path, jdk: Path) -> list[str]:
    path = jars("jackson-core", "jackson-databind", "jackson-annotations")
    return driver(work, jdk, path, "java.util com.fasterxml.jackson.databind", """
        var mapper = new ObjectMapper();
        var tree = new Tree("leaf", 0.5, List.of());
        for (int i = 0; i < 10; i++) tree = new Tree("level " + i, i / 7.0, List.of(tree, tree));
        for (int i = 0; i < 200; i++) tree = mapper.readValue(mapper.writeValueAsBytes(tree), Tree.class);
        System.out.println(mapper.writeValueAsString(tree).hashCode());""", """
        public record Tree(String name, double weight, List<Tree> children) {}""")


def bouncycastle(work: Path, jdk: Path) -> list[str]:
    return driver(work, jdk, jars("bcprov"), "java.security org.bouncycastle.crypto.generators", """
        Security.addProvider(new org.bouncycastle.jce.provider.BouncyCastleProvider());
        var data = SCrypt.generate(new byte[] {1}, new byte[] {2}, 1 << 14, 8, 1, 1 << 20);
        for (String name : "SHA3-256 BLAKE2B-512 WHIRLPOOL RIPEMD160 SM3".split(" "))
            System.out.println(new java.math.BigInteger(MessageDigest.getInstance(name, "BC").digest(data)));""")


APPLICATIONS = {job.name: job for job in (
    Job("ant", ("ant",), ant),
    Job("maven", ("maven", "libmaven-compiler-plugin-java", "junit5"), maven),
    Job("jacoco", ("libjacoco-java",), jacoco),
    Job("mockito", ("libmockito-java",), mockito),
    Job("kotlin", (), kotlin),
    Job("junit", ("junit4",), junit),
    Job("netty", ("libnetty-java",), netty),
    Job("jruby", ("jruby",), jruby),
    Job("beanshell", ("libbsh-java",), beanshell),
    Job("abcl", ("abcl",), abcl),
    Job("plantuml", ("plantuml",), plantuml),
    Job("antlr", ("antlr4",), antlr),
    Job("saxon", ("libsaxonhe-java",), saxon),
    Job("derby", ("libderby-java",), derby),
    Job("jackson", ("libjackson2-databind-java",), jackson),
    Job("bouncycastle", ("libbcprov-java",), bouncycastle),
)}
