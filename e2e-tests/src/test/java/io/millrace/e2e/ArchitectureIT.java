package io.millrace.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** What may know of what. */
class ArchitectureIT {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("io.millrace");

  @Test
  void theJobsNeverImportEachOther() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("common")
        .definedBy("io.millrace.common..")
        .layer("delta")
        .definedBy("io.millrace.delta..")
        .layer("ingest")
        .definedBy("io.millrace.ingest..")
        .layer("aggregate")
        .definedBy("io.millrace.aggregate..")
        .layer("cli")
        .definedBy("io.millrace.cli..")
        .whereLayer("common")
        .mayNotAccessAnyLayer()
        .whereLayer("delta")
        .mayOnlyAccessLayers("common")
        .whereLayer("ingest")
        .mayOnlyAccessLayers("common", "delta")
        .whereLayer("aggregate")
        .mayOnlyAccessLayers("common", "delta")
        .check(CLASSES);
  }

  @Test
  void aggregatorsAndTheirFoldKnowNoSpark() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..aggregate.api..",
            "..aggregate.fold..",
            "..aggregate.testing..",
            "..aggregate.builtin..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "scala..")
        .check(CLASSES);
  }

  @Test
  void theBuiltInsUseOnlyThePublicApiOfTheirModule() {
    noClasses()
        .that()
        .resideInAPackage("..aggregate.builtin..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..aggregate.fold..", "..aggregate.engine..", "..aggregate.codec..")
        .check(CLASSES);
  }

  @Test
  void internalApisStayInTheirClasses() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(Internals|SqlExpression|delta\\.Log)(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.spark.sql.execution..",
            "org.apache.spark.sql.catalyst.plans..",
            "org.apache.spark.sql.delta..")
        .check(CLASSES);
  }
}
