import java.net.URI;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

/** Threads that load and link the same few thousand classes of the JDK at once must all get the same ones. */
public class RacingLoads {
    public static void main(String[] args) throws Exception {
        List<String> names = new ArrayList<>();
        for (String folder : List.of("java.base/java/util", "java.base/java/time", "java.sql/java", "jdk.compiler/com/sun/tools/javac/tree")) {
            try (var files = Files.walk(Path.of(URI.create("jrt:/" + folder)))) {
                files.filter(file -> file.toString().endsWith(".class"))
                        .forEach(file -> names.add(file.subpath(2, file.getNameCount()).toString().replace(".class", "").replace('/', '.')));
            }
        }
        Callable<List<Class<?>>> loadAll = () -> {
            List<Class<?>> loaded = new ArrayList<>();
            for (String name : names) {
                Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
                type.getDeclaredConstructors();
                loaded.addAll(List.of(type, type.arrayType(), type.getNestHost()));
            }
            return loaded;
        };
        Set<List<Class<?>>> outcomes = new HashSet<>();
        try (var pool = Executors.newFixedThreadPool(4)) {
            for (var outcome : pool.invokeAll(Collections.nCopies(4, loadAll))) outcomes.add(outcome.get());
        }
        System.out.println(names.size() + " classes, " + outcomes.size() + " outcome");
    }
}
