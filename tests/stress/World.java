import java.net.URI;
import java.nio.file.*;

/** Initializes every class of java.base, so that -XX:+CompileTheWorld finds each method, and what it calls, ready. */
public class World {
    public static void main(String[] args) throws Exception {
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        int initialized = 0;
        try (var files = Files.walk(root)) {
            for (Path file : files.sorted().toList()) {
                String name = root.relativize(file).toString().replace('/', '.');
                if (!name.endsWith(".class") || name.equals("module-info.class")) continue;
                try {
                    Class.forName(name.substring(0, name.lastIndexOf('.')), true, null);
                    initialized++;
                } catch (Error refused) {
                    System.out.println("not initialized: " + name);
                }
            }
        }
        System.out.println(initialized + " classes");
    }
}
