// Runs Hadoop's own client against the URL in its argument, so that a test starts only one JVM.
// Each line of input is a call with tabs between its words. Each line of output is its result or exception.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.ArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.web.WebHdfsFileSystem;
import org.apache.hadoop.security.token.Token;

class HadoopClient {
  public static void main(String[] args) throws Exception {
    var results = System.out;
    System.setOut(System.err);
    var settings = new Configuration();
    settings.set("fs.defaultFS", args[0]);
    var files = (WebHdfsFileSystem) WebHdfsFileSystem.get(URI.create(args[0]), settings);
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      try {
        results.println(call(files, line.split("\t")));
      } catch (Exception error) {
        results.println(error.getClass().getName());
      }
    }
  }

  @SuppressWarnings("deprecation")
  static Object call(WebHdfsFileSystem files, String[] words) throws Exception {
    if (words[0].startsWith("-")) return new FsShell(files.getConf()).run(words);
    var path = new Path(words[1]);
    switch (words[0]) {
      case "create" -> files.create(path, false).close();
      case "delete" -> { return files.delete(path, false); }
      case "rename" -> { return files.rename(path, new Path(words[2])); }
      case "rename2" -> files.rename(path, new Path(words[2]), Options.Rename.valueOf(words[3]));
      case "read" -> {
        try (var file = files.open(path)) {
          file.seek(Long.parseLong(words[2]));
          return new String(file.readAllBytes());
        }
      }
      case "list" -> {
        var names = new ArrayList<String>();
        for (var each = files.listStatusIterator(path); each.hasNext(); )
          names.add(each.next().getPath().getName());
        return String.join(",", names);
      }
      case "token" -> {
        var token = new Token<>(words[1].getBytes(), null, null, null);
        files.setDelegationToken(token);
        return token.encodeToUrlString();
      }
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "done";
  }
}
