// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:-OmitStackTraceInFastThrow
// only: -Xbatch -XX:CompileThreshold=100 -XX:CompileOnly=Discarding.

import java.util.Random;

/** Checks that fail often. Each must reach the handler that Java says, whether or not that looks at the exception. */
public class Discarding {
    static final Object[] THINGS = {"tea", null, 5, new int[] {0, 2}, new String[1], new Cell()};
    static int effects;

    static class Cell {
        int value = 7;
        synchronized int share(int parts) { effects++; return value / parts; }
    }

    static int each(Object thing, int n) {
        int step = 0;
        try {
            step = ((int[]) thing)[n];
            effects++;
            return 60 / step;
        } catch (NullPointerException e) {
            return -1;
        } catch (IndexOutOfBoundsException e) {
            return -2;
        } catch (ClassCastException | ArithmeticException e) {
            return -3 - step;
        }
    }

    static int general(Object thing, int n) {
        try {
            return ((Cell) thing).share(n) + (Thread.holdsLock(thing) ? 1000 : 0);
        } catch (RuntimeException e) {
            return thing != null && Thread.holdsLock(thing) ? -1000 : -n;
        }
    }

    static int otherExceptions(Object thing, int n) {
        try {
            ((Object[]) thing)[n] = n == 0 ? THINGS[effects & 1 ^ 2] : null;
            return new int[n].length;
        } catch (ClassCastException | ArithmeticException | ArrayIndexOutOfBoundsException e) {
            return -1;
        } catch (ArrayStoreException e) {
            return -2;
        }
    }

    static int nested(Object thing, int n) {
        try {
            try {
                return ((String) thing).length() / n;
            } catch (ArithmeticException e) {
                return e.getMessage().length();
            } finally {
                effects += 3;
            }
        } catch (Exception e) {
            return -1;
        }
    }

    static int looping(Object thing, int n) {
        int sum = 0;
        for (int i = -2; i < 9; i++) {
            try {
                sum += 100 / (i - n);
                sum += ((int[]) thing)[i];
            } catch (RuntimeException e) {
                sum *= 3;
            }
        }
        try {
            for (int i = 0; ; i++) sum += THINGS[i] == thing ? i : 1;
        } catch (ArrayIndexOutOfBoundsException e) {
            return sum;
        }
    }

    interface Case { int run(Object thing, int n); }

    public static void main(String[] args) {
        var random = new Random(1);
        for (Case each : new Case[] {Discarding::each, Discarding::general, Discarding::otherExceptions, Discarding::nested, Discarding::looping}) {
            long sum = 0;
            for (int i = 0; i < 1500; i++) {
                try {
                    sum = sum * 31 + each.run(THINGS[random.nextInt(THINGS.length)], random.nextInt(4) - 1);
                } catch (RuntimeException e) {
                    sum += e.getClass().getName().length();
                }
            }
            System.out.println(sum + " " + effects);
        }
    }
}
