package hsmrpl.yarn;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method that must override one of Hadoop's at run time. On a build that lacks the original
 * it would silently never be called, so {@link HadoopShape} checks at start-up.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Hook {}
