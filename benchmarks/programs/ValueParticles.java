import samovar.*;

/** Bounces particles around a box. Each is an ordinary object whose fields are values. */
public class ValueParticles {
    @ValueClass @LooselyConsistent
    record Vector(double x, double y, double z) {
        Vector plus(Vector o) { return new Vector(x + o.x, y + o.y, z + o.z); }
        Vector times(double k) { return new Vector(x * k, y * k, z * k); }
    }

    static final Vector GRAVITY = new Vector(0, -9.8, 0);

    static final class Particle {
        Vector place, speed;

        Particle(int seed) {
            place = new Vector(seed % 17, 1 + seed % 29, seed % 13);
            speed = new Vector(seed % 5 - 2, seed % 3, seed % 7 - 3);
        }

        void step(double time) {
            speed = speed.plus(GRAVITY.times(time));
            place = place.plus(speed.times(time));
            if (place.y() < 0) speed = new Vector(speed.x(), Math.abs(speed.y()), speed.z());
        }
    }

    public static void main(String[] args) {
        Bench.run(() -> {
            var particles = new Particle[20_000];
            for (int i = 0; i < particles.length; i++) particles[i] = new Particle(i);
            for (int step = 0; step < 200; step++)
                for (Particle particle : particles) particle.step(0.02);
            long sum = 0;
            for (Particle particle : particles) sum = sum * 31 + (long) (1000 * particle.place.y());
            return sum;
        });
    }
}
