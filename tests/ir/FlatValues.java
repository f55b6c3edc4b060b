import samovar.*;
import samovar.ir.*;

/** The inner loops of the value benchmarks allocate nothing, and an atomic value is one store with its barriers. */
class FlatValues {
    @ValueClass @LooselyConsistent
    record Complex(double re, double im) {
        Complex plus(Complex o) { return new Complex(re + o.re, im + o.im); }
        Complex times(Complex o) { return new Complex(re * o.re - im * o.im, re * o.im + im * o.re); }
    }

    @ValueClass @LooselyConsistent
    abstract static class Located {
        final float x;
        Located(float x) { this.x = x; super(); }
    }

    @ValueClass @LooselyConsistent
    abstract static class Moving extends Located {
        final float dx;
        Moving(float x, float dx) { this.dx = dx; super(x); }
    }

    @ValueClass @LooselyConsistent
    static final class Particle extends Moving {
        final int bounces;
        Particle(int seed) { this(seed, seed % 7 - 3, 0); }
        Particle(float x, float dx, int bounces) { this.bounces = bounces; super(x, dx); }

        Particle step() {
            if (x + dx < 0 || x + dx > 20) return new Particle(x, -dx, bounces + 1);
            return new Particle(x + dx, dx, bounces);
        }
    }

    @ValueClass record Pair(int[] left, int[] right) {}
    @ValueClass record Tagged(int tag, int[] payload) {}

    static final class Cell {
        @NullRestricted Pair pair;
        @NullRestricted Tagged tagged;
        Cell() { pair = new Pair(null, null); tagged = new Tagged(0, null); super(); }
    }

    static final Complex[][] MATRIX = new Complex[3][16];
    static final Particle[] SWARM = new Particle[16];
    static final String MARKING_TEST = "load i8", CARD = "store i8 1";
    static final Cell CELL = new Cell();

    static {
        for (Complex[] row : MATRIX) java.util.Arrays.setAll(row, i -> new Complex(i / 64.0, -i / 64.0));
        java.util.Arrays.setAll(SWARM, Particle::new);
    }

    @Test
    @IR(failOn = {"new_object", "call"}, counts = {"store_flat", "1"})
    static double matrixRow(int k) {
        Complex[] a = MATRIX[0], b = MATRIX[1], c = MATRIX[2];
        for (int j = 0; j < c.length; j++) c[j] = c[j].plus(a[k & 15].times(b[j]));
        return c[5].re();
    }

    @Test
    @IR(failOn = {"new_object", "call"}, counts = {"store_flat", "1"})
    static int swarmStep() {
        for (int i = 0; i < SWARM.length; i++) SWARM[i] = SWARM[i].step();
        return SWARM[4].bounces;
    }

    @Test
    @IR(counts = {"new_object", "1"})
    @IR(failOn = "phi.*object")
    static Complex accumulated(int k) {
        Complex sum = new Complex(k, 0);
        for (Complex z : MATRIX[0]) sum = sum.plus(z);
        return sum;
    }

    static Complex power(Complex z, int n) {
        return n == 0 ? new Complex(1, 0) : z.times(power(z, n - 1));
    }

    @Test
    @IR(failOn = "new_object", counts = {"call direct FlatValues.power.DDI", "1"})
    static double acrossCalls(int a) {
        return power(new Complex(a & 3, 1), 6).re();
    }

    @Test
    @IR(failOn = {"new_object", "pure_intrinsic"})
    static boolean compared(int a, int b) {
        return new Complex(a & 1, 0) == new Complex(b & 1, 0);
    }

    @Test
    @IR(counts = {"store_flat atomic", "1"}, failOn = {"new_object", "store_field"})
    @IR(phase = "llvm", counts = {"store atomic i64", "1", "log_reference\\(ptr %", "2", MARKING_TEST, "1", CARD, "1"})
    static void twoReferences(int[] left, int[] right) {
        CELL.pair = new Pair(left, right);
    }

    @Test
    @IR(counts = {"store_flat atomic", "1", "load_word", "1"}, failOn = "new_object")
    @IR(phase = "llvm", counts = {"store atomic i64", "1", "log_reference\\(ptr %", "1", MARKING_TEST, "1", CARD, "1"})
    static int oneReference(int[] payload) {
        int old = CELL.tagged.tag();
        CELL.tagged = new Tagged(payload[0], payload);
        return old;
    }
}
