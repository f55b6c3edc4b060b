import java.util.*;

/** A ray tracer on small immutable vectors. */
public class Rays {
    record Vector(double x, double y, double z) {
        Vector plus(Vector o) { return new Vector(x + o.x, y + o.y, z + o.z); }
        Vector minus(Vector o) { return plus(o.times(-1)); }
        Vector times(double k) { return new Vector(x * k, y * k, z * k); }
        double dot(Vector o) { return x * o.x + y * o.y + z * o.z; }
        Vector unit() { return times(1 / Math.sqrt(dot(this))); }
    }

    record Sphere(Vector centre, double radius) {
        double distance(Vector from, Vector direction) {
            Vector offset = centre.minus(from);
            double along = offset.dot(direction), gap = along * along - offset.dot(offset) + radius * radius;
            return gap < 0 || along < 1e-6 ? Double.POSITIVE_INFINITY : along - Math.sqrt(gap);
        }
    }

    static final Vector LIGHT = new Vector(1, 2, -2).unit();

    static double shade(List<Sphere> scene, Vector from, Vector direction, int bounces) {
        Sphere hit = null;
        double nearest = Double.POSITIVE_INFINITY;
        for (Sphere sphere : scene) {
            double distance = sphere.distance(from, direction);
            if (distance < nearest) { nearest = distance; hit = sphere; }
        }
        if (hit == null) return 0.1;
        Vector point = from.plus(direction.times(nearest)), normal = point.minus(hit.centre()).unit();
        double light = Math.max(0, normal.dot(LIGHT));
        return bounces == 0 ? light : light + shade(scene, point, direction.minus(normal.times(2 * normal.dot(direction))), bounces - 1) / 2;
    }

    public static void main(String[] args) {
        var scene = new ArrayList<Sphere>();
        for (int i = 0; i < 25; i++) scene.add(new Sphere(new Vector(i % 5 * 2 - 4, i / 5 * 2 - 4, 10 + i % 3), 0.9));
        Bench.run(() -> {
            long sum = 0;
            for (int y = -200; y < 200; y++)
                for (int x = -200; x < 200; x++) sum += (int) (255 * shade(scene, new Vector(0, 0, 0), new Vector(x, y, 400).unit(), 3));
            return sum;
        });
    }
}
