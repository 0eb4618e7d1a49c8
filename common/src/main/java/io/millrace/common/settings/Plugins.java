package io.millrace.common.settings;

import io.millrace.common.SettingsException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;

/**
 * A team's own classes. They travel to executors by name and are made there, so they need not be
 * serializable.
 */
public final class Plugins {
  private Plugins() {}

  /** Makes the pipeline's jars visible to this thread and to those that it starts. */
  public static void addJars(Pipeline pipeline) {
    URL[] jars = pipeline.jars().stream().map(Plugins::url).toArray(URL[]::new);
    if (jars.length > 0) {
      Thread thread = Thread.currentThread();
      thread.setContextClassLoader(new URLClassLoader(jars, thread.getContextClassLoader()));
    }
  }

  public static <T> Class<? extends T> find(String className, Class<T> contract) {
    try {
      Class<?> found = Thread.currentThread().getContextClassLoader().loadClass(className);
      if (!contract.isAssignableFrom(found)) {
        throw new SettingsException(className + " does not implement " + contract.getName() + ".");
      }
      return found.asSubclass(contract);
    } catch (ClassNotFoundException e) {
      throw new SettingsException(
          "The class " + className + " was not found. Name its jar in the setting `jars`.", e);
    }
  }

  /**
   * Calls the longest public constructor whose parameters can all be taken, by type, from the
   * offered values.
   */
  public static <T> T create(String className, Class<T> contract, Object... offered) {
    Constructor<?> constructor =
        Arrays.stream(find(className, contract).getConstructors())
            .filter(
                candidate ->
                    Arrays.stream(candidate.getParameterTypes())
                        .allMatch(type -> pick(type, offered).isPresent()))
            .max(Comparator.comparingInt(Constructor::getParameterCount))
            .orElseThrow(
                () ->
                    new SettingsException(
                        className + " needs a public constructor that takes nothing, or Config."));
    Object[] arguments =
        Arrays.stream(constructor.getParameterTypes())
            .map(type -> pick(type, offered).orElseThrow())
            .toArray();
    try {
      return contract.cast(constructor.newInstance(arguments));
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof RuntimeException thrown) {
        throw thrown;
      }
      throw new SettingsException(className + " could not be made: " + e.getCause(), e);
    } catch (ReflectiveOperationException e) {
      throw new SettingsException(className + " must be a public, concrete class.", e);
    }
  }

  private static Optional<Object> pick(Class<?> type, Object[] offered) {
    return Arrays.stream(offered).filter(type::isInstance).findFirst();
  }

  private static URL url(String jar) {
    Path file = Path.of(jar);
    if (!Files.exists(file)) {
      throw new SettingsException("jars: there is no local file " + jar + ".");
    }
    try {
      return file.toUri().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
