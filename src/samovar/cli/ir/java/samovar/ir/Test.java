package samovar.ir;

import java.lang.annotation.*;

/** Marks a static method to warm up, compile, and compare with the interpreter, on seeded random arguments. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Test {
    /** A static method that takes a {@code java.util.Random} and returns the arguments as an {@code Object[]}. */
    String arguments() default "";
}
