import java.io.*;
import java.util.*;
import java.util.function.*;

/** The invokedynamic sites that javac writes: lambdas, concatenation, records and switches. */
public class Lambdas {
    sealed interface Expression permits Number, Sum { }
    record Number(long value) implements Expression { }
    record Sum(Expression left, Expression right) implements Expression { }
    enum Colour { RED, GREEN }

    static long value(Expression expression) {
        return switch (expression) {
            case Number(long value) -> value;
            case Sum(Expression left, Expression right) -> value(left) + value(right);
        };
    }

    static String describe(Object object) {
        return switch (object) {
            case null -> "null";
            case Colour colour when colour == Colour.RED -> "red";
            case int[] numbers -> numbers.length + " numbers";
            default -> "other";
        };
    }

    private int counter;

    public static void main(String[] args) throws Exception {
        long wide = 1L << 40;
        double half = 0.5;
        char letter = 'x';
        Lambdas owner = new Lambdas();
        Function<Integer, String> capturing = number -> wide + " " + half + letter + number + ++owner.counter + null + 1.5f + true;
        System.out.println(capturing.andThen(String::toUpperCase).apply(3));
        Supplier<List<String>> constructor = ArrayList::new;
        IntFunction<int[]> arrays = int[]::new;
        ToIntFunction<List<String>> size = List::size;
        System.out.println(size.applyAsInt(constructor.get()) + describe(arrays.apply(2)) + describe(null) + describe(Colour.RED));
        System.out.println(capturing.getClass().isHidden() + " " + capturing.getClass().getNestHost());

        Expression sum = new Sum(new Number(1), new Sum(new Number(2), new Number(wide)));
        System.out.println(sum + " " + value(sum) + " " + sum.hashCode() + " " + sum.equals(new Number(1)));

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var output = new ObjectOutputStream(bytes)) {
            output.writeObject((LongSupplier & Serializable) () -> wide + 1);
        }
        System.out.println(((LongSupplier) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).getAsLong());
    }
}
