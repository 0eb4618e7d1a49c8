package io.millrace.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigResolveOptions;
import io.millrace.common.settings.Settings;
import io.millrace.e2e.harness.Cli;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual true: its commands, settings, links, test names and code. */
class DocsIT {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Map<String, String> HELP = new HashMap<>();
  private static final String CODE = files(".java").map(DocsIT::read).collect(joining());

  static Stream<Path> pages() {
    return files(".md");
  }

  @ParameterizedTest
  @MethodSource("pages")
  void commandsAndTheirOptionsExist(Path page) {
    String text = read(page);
    String commands =
        String.join("\n", blocks(text, "sh"))
            + "\n"
            + find(text, "`[^`\\n]+`").map(MatchResult::group).collect(joining("\n"));
    find(commands, "(?:^|[ `/])millrace ([a-z]+)\\b([^`|#\\n]*)")
        .forEach(
            use -> {
              String help =
                  HELP.computeIfAbsent(use.group(1), name -> Cli.call(name, "--help").out());
              assertThat(help).as(use.group()).contains("millrace " + use.group(1));
              find(use.group(2), "--[a-z][a-z-]+")
                  .forEach(option -> assertThat(help).contains(option.group()));
            });
  }

  @ParameterizedTest
  @MethodSource("pages")
  void settingsParseAndTheirSourceKeysExist(Path page) {
    for (String block : blocks(read(page), "hocon")) {
      Config given =
          ConfigFactory.parseString(block)
              .resolve(ConfigResolveOptions.noSystem().setAllowUnresolved(true));
      if (given.root().containsKey("source")) {
        Settings.rejectUnknown(given, Settings.reference("millrace"), "");
        Settings.rejectUnknown(
            given.getConfig("source"), Settings.reference("millrace.source"), "source.");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhereAndNamedTestsExist(Path page) {
    String text = read(page);
    find(text, "\\]\\((?!https?:)([^)#]+)")
        .forEach(link -> assertThat(page.resolveSibling(link.group(1))).exists());
    find(text, "\\b([A-Z][a-z0-9][A-Za-z0-9]*(?:IT|Test))\\b(?:[.#]([a-z]\\w{8,}))?")
        .forEach(
            test -> {
              assertThat(CODE.contains("class " + test.group(1))).as(test.group()).isTrue();
              assertThat(test.group(2) == null || CODE.contains(test.group(2)))
                  .as(test.group())
                  .isTrue();
            });
  }

  @Test
  void theAggregatorsInTheManualCompile(@TempDir Path folder) throws IOException {
    List<String> classes =
        pages()
            .flatMap(page -> blocks(read(page), "java").stream())
            .filter(block -> block.contains("implements Aggregator<"))
            .toList();
    assertThat(classes).isNotEmpty();
    for (String code : classes) {
      String name = find(code, "class (\\w+)").findFirst().orElseThrow().group(1);
      Path file =
          Files.writeString(
              folder.resolve(name + ".java"),
              "import com.typesafe.config.*; import io.millrace.aggregate.api.*; import java.time.*;"
                  + code);
      assertThat(
              ToolProvider.getSystemJavaCompiler()
                  .run(null, null, null, "-proc:none", "-cp", classPath(), file.toString()))
          .as(name)
          .isZero();
    }
  }

  private static String classPath() throws IOException {
    try (Stream<Path> jars = Files.list(Cli.HOME.resolve("lib"))) {
      return jars.map(Path::toString).collect(joining(":"));
    }
  }

  private static List<String> blocks(String text, String language) {
    return find(text, "(?s)```" + language + "\\n(.*?)```").map(block -> block.group(1)).toList();
  }

  private static Stream<MatchResult> find(String text, String pattern) {
    return Pattern.compile(pattern, Pattern.MULTILINE).matcher(text).results();
  }

  private static Stream<Path> files(String ending) {
    try (Stream<Path> all = Files.walk(ROOT)) {
      return all
          .filter(file -> file.toString().endsWith(ending))
          .filter(file -> !ROOT.relativize(file).toString().matches(".*(target|-data)/.*"))
          .toList()
          .stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
