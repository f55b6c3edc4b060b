package samovar.ir;

import java.lang.annotation.*;

/** An int or long parameter that lies in the second quarter of the generated arrays, which have 64 elements. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Index {
    /** Whether the last calls also pass values near the arrays' ends, and near overflow. */
    boolean strays() default true;
}
