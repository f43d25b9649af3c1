import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.apache.avro.SchemaParser;
import org.apache.avro.compiler.specific.SpecificCompiler;
import org.apache.avro.generic.GenericData;

/** Generate FOLDER SCHEMA...: compiles each schema's classes into a folder of its own, since versions share names. */
public class Generate {
  public static void main(String[] arguments) throws Exception {
    for (String schema : List.of(arguments).subList(1, arguments.length)) {
      File file = new File(schema);
      Path folder = Path.of(arguments[0], file.getName().replace(".avsc", ""));
      SpecificCompiler compiler = new SpecificCompiler(new SchemaParser().parse(file).mainSchema());
      compiler.setEnableDecimalLogicalType(true);
      compiler.setStringType(GenericData.StringType.String);
      compiler.compileToDestination(null, folder.toFile());

      List<String> javac = new ArrayList<>(List.of("-encoding", "UTF-8", "-cp", System.getProperty("java.class.path")));
      try (var files = Files.walk(folder)) {
        files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(javac::add);
      }
      if (ToolProvider.getSystemJavaCompiler().run(null, null, null, javac.toArray(String[]::new)) != 0) {
        System.exit(1);
      }
    }
  }
}
