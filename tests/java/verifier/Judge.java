import java.util.ArrayList;
import java.util.List;

/** Defines one class and links it, without running any of it. */
class Judge extends ClassLoader {
    final List<String> requested = new ArrayList<>();

    Judge() {
        super(Judge.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        requested.add(name);
        return super.loadClass(name, resolve);
    }

    /** The error that the class deserves, or null. */
    LinkageError error(byte[] bytes) {
        try {
            defineClass(null, bytes, 0, bytes.length).getFields();
            return null;
        } catch (LinkageError error) {
            return error;
        }
    }

    static String verdict(byte[] bytes) {
        try {
            LinkageError error = new Judge().error(bytes);
            return error == null ? "accepted" : error.getClass().getSimpleName();
        } catch (SecurityException prohibitedPackage) {
            return "SecurityException";
        }
    }
}
