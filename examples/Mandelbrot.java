import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws the Mandelbrot set, a row at a time on every processor. */
public class Mandelbrot {
    static final int WIDTH = 78, HEIGHT = 27, LIMIT = 200;
    static final String SHADES = " .:-=+*#%";

    record Complex(double re, double im) {
        Complex squaredPlus(Complex c) {
            return new Complex(re * re - im * im + c.re, 2 * re * im + c.im);
        }

        boolean escaped() {
            return re * re + im * im > 4;
        }
    }

    static char shade(Complex c) {
        var z = c;
        for (int step = 0; step < LIMIT; step++) {
            if (z.escaped()) return SHADES.charAt(Math.min(step / 3, SHADES.length() - 1));
            z = z.squaredPlus(c);
        }
        return '@';
    }

    static String row(int y) {
        var line = new StringBuilder();
        for (int x = 0; x < WIDTH; x++) {
            line.append(shade(new Complex(3.0 * x / WIDTH - 2.2, 2.4 * y / (HEIGHT - 1) - 1.2)));
        }
        return line.toString().stripTrailing();
    }

    public static void main(String[] args) {
        System.out.println(IntStream.range(0, HEIGHT).parallel().mapToObj(Mandelbrot::row).collect(Collectors.joining("\n")));
        System.out.println("Drawn by Java " + Runtime.version().feature() + " on " + System.getProperty("java.vm.name") + ".");
    }
}
