import java.lang.reflect.*;

/** What frameworks do: copy beans by reflection, and call through a proxy. */
public class Reflect {
    public static final class Bean {
        private int id;
        private String name = "";
        private double score;
        public int scaled(int factor) { return id * factor; }
    }

    interface Service { int handle(int request); }

    static long copy(Field[] fields, Method method, Constructor<Bean> constructor, Service service) throws ReflectiveOperationException {
        var source = new Bean();
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            source.id = i;
            Bean target = constructor.newInstance();
            for (Field field : fields) field.set(target, field.get(source));
            sum += (Integer) method.invoke(target, 3) + service.handle(i);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Field[] fields = Bean.class.getDeclaredFields();
        Method method = Bean.class.getMethod("scaled", int.class);
        Constructor<Bean> constructor = Bean.class.getConstructor();
        Service plain = request -> request % 11;
        var service = (Service) Proxy.newProxyInstance(Reflect.class.getClassLoader(), new Class<?>[] {Service.class},
            (proxy, called, arguments) -> called.invoke(plain, arguments));
        Bench.run(() -> copy(fields, method, constructor, service));
    }
}
