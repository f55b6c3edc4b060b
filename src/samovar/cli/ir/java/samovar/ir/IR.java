package samovar.ir;

import java.lang.annotation.*;

/** What a test's compiled form must contain, on every target for which all the conditions hold. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@Repeatable(IR.Rules.class)
public @interface IR {
    /** Pairs of a pattern and how often it occurs: {@code {"store_packed long", "1", "guard", "<= 2"}}. */
    String[] counts() default {};

    /** Patterns that must not occur. */
    String[] failOn() default {};

    /** A pass, by default the last; or "llvm", "optimized llvm" or "machine code", which only the host has. */
    String phase() default "";

    /** Pairs of a VM flag and its value: {@code {"MergeStores", "true", "CompileThreshold", "> 100"}}. */
    String[] applyIf() default {};

    /** Each is a target, "little-endian" or "big-endian". {@code !} negates a name, and {@code |} joins choices. */
    String[] applyIfPlatform() default {};

    /** The host CPU's features as LLVM names them, written as platforms are. */
    String[] applyIfCPUFeature() default {};

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @interface Rules {
        IR[] value();
    }
}
