#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include <iostream>

#include "agent/work/worker.h"
#include "cli/commands.h"
#include "cli/connection_commands.h"
#include "cli/console_commands.h"
#include "cli/diagnostics.h"
#include "cli/feed_commands.h"
#include "cli/process.h"
#include "cli/run_command.h"
#include "definition/reference.h"

namespace flatbed {
namespace {

constexpr const char* kMainHelp = R"(Examples:
  flatbed copy payroll.csv payroll.parquet -d payroll.yaml
  flatbed check june.csv july.csv -d payroll.yaml
  flatbed infer june.csv > payroll.yaml
  flatbed preview june.csv -d payroll.yaml
  flatbed ls lake:incoming/
  flatbed run feed.yaml
  flatbed serve
  flatbed copy --help

Exit status:
  0  done
  1  an input was refused, and nothing of it was written
  2  the command, a definition or a feed is wrong
  3  the environment failed: a missing file, a full disk
  4  done, with rows rejected within max_rejects)";

constexpr const char* kCopyHelp = R"(Examples:
  Parquet, with the dialect and types worked out from the file:
    flatbed copy payroll.csv payroll.parquet
  Checked Parquet, or nothing at all:
    flatbed copy payroll.csv payroll.parquet -d payroll.yaml
  Load the good rows, and keep the others with their reasons:
    flatbed copy payroll.csv payroll.parquet -d payroll.yaml --in on_error=reject_rows --rejects bad.csv
  A compressed Windows file with semicolons, as JSON lines on standard output:
    flatbed copy june.csv.gz - --in encoding=windows-1252 --out format=json
  A folder of files, as a lake partitioned by a column:
    flatbed copy incoming/ lake.parquet --out partition_by=Department
  More rows for a Delta table:
    flatbed copy june.csv payroll_table --out format=delta --mode append
  Some rows, with one more column:
    flatbed copy payroll.csv high.csv --filter "pay > 5000" --column "yearly=pay * 12"
  Fixed-length text for a bank:
    flatbed copy payroll.csv bank.dat -d payroll.yaml --to bank.yaml

`flatbed options` lists the keys.)";

constexpr const char* kCheckHelp = R"(Examples:
  Would these load?
    flatbed check june.csv july.csv -d payroll.yaml
  A page to send back to the file's author:
    flatbed check june.csv -d payroll.yaml --report june.html
  The first 1,000 errors as JSON (or as a list for a spreadsheet, in errors.csv):
    flatbed check june.csv -d payroll.yaml --report errors.json

`flatbed options` lists the keys.)";

constexpr const char* kInferHelp = R"(Examples:
  A definition to look over and keep:
    flatbed infer june.csv > payroll.yaml
  With what cannot be guessed:
    flatbed infer bank.dat --in encoding=windows-1252 --in format=fixed)";

constexpr const char* kPreviewHelp = R"(Examples:
  How would this be read?
    flatbed preview june.csv
  More rows, under a definition; ! marks an error and ? a warning:
    flatbed preview june.csv -d payroll.yaml -n 100
  Try out an expression:
    flatbed preview june.csv --filter "pay > 5000" --column "yearly=pay * 12")";

constexpr const char* kRunHelp = R"(Examples:
  Load what is waiting, and exit:
    flatbed run feed.yaml
  Stay, and keep the feed's schedule or watch its folder, until Ctrl-C or SIGTERM:
    flatbed run feed.yaml --follow

With status 1, the feed's other files may have loaded. `flatbed options` lists the keys.)";

void AddSettings(CLI::App& command, const char* flag, std::vector<std::string>& settings, const char* help) {
  command.add_option(flag, settings, help)->type_name("KEY=VALUE")->allow_extra_args(false);
}

void AddThreads(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Default: one for each processor")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void AddTransformations(CLI::App& command, Request& request) {
  command.add_option("--filter", request.filters, "Keep only the rows for which this is true")
      ->type_name("EXPR")
      ->allow_extra_args(false);
  command.add_option("--column", request.columns, "Add a computed column, or replace one")
      ->type_name("NAME=EXPR")
      ->allow_extra_args(false);
}

void AddDefinition(CLI::App& command, Request& request) {
  command
      .add_option("-d,--definition", request.source_definition,
                  "What the source looks like: a definition, schema file or sample")
      ->type_name("DEF");
  AddSettings(command, "--in", request.source_settings, "Set a key of the source's definition");
}

void AddSourceOptions(CLI::App& command, Request& request) {
  AddDefinition(command, request);
  command.add_option("--rejects", request.rejects, "Keep rejected records here, unchanged")
      ->type_name("FILE");
  command
      .add_option("--report", request.report,
                  "Write counts and errors here: as a page (.html), a list (.csv) or JSON")
      ->type_name("FILE");
  command.add_flag("--overwrite", request.overwrite, "Replace files that exist");
  AddThreads(command, request.threads);
}

CLI::App& AddRun(CLI::App& app, RunRequest& request) {
  CLI::App& run = *app.add_subcommand("run", "Load what is new in a feed's source")->footer(kRunHelp);
  run.add_option("FEED", request.feed, "The feed's YAML file")->type_name("")->required();
  run.add_flag("--follow", request.follows, "Stay, and keep the schedule or stream changes");
  run.add_flag("--overwrite", request.options.overwrite,
               "Let replace take over a target that it did not fill");
  CLI::Option* adopt =
      run.add_flag("--adopt", request.options.adopt,
                   "Go on from the receipts of a renamed feed, or without rows that the target has lost");
  run.add_flag("--afresh", request.options.afresh, "Load everything, beside the rows of a like or reset feed")
      ->excludes(adopt);
  run.add_option("--state", request.options.state, "Default: .flatbed beside the feed")->type_name("DIR");
  run.add_option("--report", request.report,
                 "Write counts and errors here: as a page (.html), a list (.csv) or JSON")
      ->type_name("FILE");
  AddThreads(run, request.options.threads);
  return run;
}

CLI::App& AddFeedCommand(CLI::App& app, const char* name, const char* help, FeedRequest& request) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("FEED", request.feed, "The feed's YAML file")->type_name("")->required();
  command.add_option("--state", request.state, "Default: .flatbed beside the feed")->type_name("DIR");
  return command;
}

CLI::App& AddServe(CLI::App& app, console::ServeOptions& options) {
  CLI::App& serve =
      *app.add_subcommand("serve", "Start the console: definitions, feeds and runs in the browser");
  serve.add_option("--data", options.data, "Default: ~/.local/share/flatbed/console")->type_name("DIR");
  console::SiteOptions& site = options.site;
  serve.add_option("--listen", site.listen, "Default: 127.0.0.1:8420")->type_name("HOST:PORT");
  serve.add_option("--url", site.url, "The https:// address that users type")->type_name("URL");
  CLI::Option* key =
      serve.add_option("--tls-key", site.key, "The certificate's key, in PEM")->type_name("FILE");
  key->needs(serve.add_option("--tls-cert", site.certificate, "The certificate and its chain, in PEM")
                 ->type_name("FILE")
                 ->needs(key));
  serve.add_option("--proxy", site.proxy, "The IP address of a proxy that ends TLS; no other may call")
      ->type_name("ADDRESS");
  serve
      .add_option_function<int>(
          "--agent-timeout", [&](int seconds) { options.agent_timeout = std::chrono::seconds(seconds); },
          "After how long a silent agent is lost. Default: 30")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 86'400).description(""));
  serve.add_option("--reset-password", options.reset_password, "Print a link that sets this user's password")
      ->type_name("EMAIL");
  return serve;
}

CLI::App& AddAgent(CLI::App& app, agent::RemoteConsole& console, std::string& data) {
  CLI::App& agent =
      *app.add_subcommand("agent", "Work for a console, near the data")
           ->footer(
               "The first start needs the token from the console's Agents page:\n"
               "  FLATBED_ENROLMENT_TOKEN=... flatbed agent --server https://flatbed.example.com");
  agent.add_option("--server", console.url, "The console")->type_name("URL")->required();
  agent.add_option("--data", data, "Default: ~/.local/share/flatbed/agent")->type_name("DIR");
  agent.add_option("--ca-file", console.ca_file, "The authority by which the console is checked")
      ->type_name("FILE");
  return agent;
}

}  // namespace

int RunCommandLine(int argc, char** argv) {
  CLI::App app("Flatbed moves tabular data under file definitions: exact, whole or not at all, and fast.",
               "flatbed");
  app.set_version_flag("--version", "flatbed " FLATBED_VERSION);
  app.get_formatter()->enable_footer_formatting(false);
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    return PrintableLines(CLI::FailureMessage::simple(failed, error));
  });
  app.require_subcommand(0, 1);
  Request request{.threads = AvailableThreads()};

  CLI::App& copy =
      *app.add_subcommand("copy", "Check a file and write it in another format")->footer(kCopyHelp);
  copy.add_option("SOURCE", request.sources.emplace_back(),
                  "A file, folder, glob or zip, or - for standard input")
      ->type_name("")
      ->required();
  copy.add_option("TARGET", request.target, "A file or folder, or - for standard output")
      ->type_name("")
      ->required();
  AddSourceOptions(copy, request);
  copy.add_option("--to", request.target_definition, "What the target is to look like")->type_name("DEF");
  AddSettings(copy, "--out", request.target_settings, "Set a key of the target's definition");
  const std::map<std::string, Mode> modes = {
      {"append", Mode::kAppend}, {"replace", Mode::kReplace}, {"merge", Mode::kMerge}};
  copy.add_option_function<std::string>(
          "--mode", [&](const std::string& mode) { request.mode = modes.at(mode); },
          "For a table: add the rows, replace its own (with --overwrite), or merge by --key")
      ->type_name("")
      ->check([](const std::string& mode) {
        return std::string(mode == "replicate" ? "replicate belongs in a feed, which remembers its position: "
                                                 "state mode: replicate there, and use flatbed run"
                                               : "");
      })
      ->check(CLI::IsMember(modes));
  copy.add_option("--key", request.keys, "A column of the table's primary key")
      ->type_name("FIELD")
      ->allow_extra_args(false);
  AddTransformations(copy, request);

  CLI::App& check = *app.add_subcommand("check", "Check files against a definition")->footer(kCheckHelp);
  check.add_option("SOURCE", request.sources, "Files, folders, globs or zips, or - for standard input")
      ->type_name("")
      ->required();
  AddSourceOptions(check, request);

  CLI::App& infer =
      *app.add_subcommand("infer", "Work out a file's definition, and print it")->footer(kInferHelp);
  infer.add_option("SOURCE", request.sources[0], "A file, folder, glob or zip, or - for standard input")
      ->type_name("")
      ->required();
  AddSettings(infer, "--in", request.source_settings, "State a key");
  AddThreads(infer, request.threads);

  CLI::App& preview =
      *app.add_subcommand("preview", "Show a file's first rows as a table, with bad cells marked")
           ->footer(kPreviewHelp);
  preview.add_option("SOURCE", request.sources[0], "A file, folder, glob or zip, or - for standard input")
      ->type_name("")
      ->required();
  AddDefinition(preview, request);
  preview.add_option("-n,--rows", request.rows, "Default: 20")
      ->type_name("ROWS")
      ->check(CLI::Range(0, 1'000'000).description(""));
  AddTransformations(preview, request);

  CLI::App& ls =
      *app.add_subcommand("ls", "List the files of a folder in any store, or the tables of a database");
  ls.add_option("LOCATION", request.sources[0], "A folder, glob or file, or NAME: for a connection's root")
      ->type_name("");
  AddDefinition(ls, request);

  RunRequest run_request{.options = {.threads = AvailableThreads()}};
  CLI::App& run = AddRun(app, run_request);

  FeedRequest feed{.threads = AvailableThreads()};
  CLI::App& status = AddFeedCommand(app, "status", "Show a feed's history, position and held files", feed);
  CLI::App& verify =
      AddFeedCommand(app, "verify", "Check a feed's target against its receipts and source", feed);
  AddThreads(verify, feed.threads);
  CLI::App& reset =
      AddFeedCommand(app, "reset", "Make a feed forget its loads; the target keeps their rows", feed);
  reset.add_flag("--dry-run", feed.is_dry_run, "Only say what would be forgotten");
  reset.add_flag("-y,--yes", feed.is_agreed, "Do not ask, even at a terminal");

  std::string connection;
  CLI::App& connections = *app.add_subcommand("connections", "List or try those of connections.yaml");
  connections.require_subcommand(1);
  const CLI::App& list = *connections.add_subcommand("list", "Show their names, types and addresses");
  CLI::App& test = *connections.add_subcommand("test", "Connect to one, and log in");
  test.add_option("NAME", connection, "As in connections.yaml")->type_name("")->required();

  console::ServeOptions serve_options;
  CLI::App& serve = AddServe(app, serve_options);
  agent::RemoteConsole console;
  std::string agent_data;
  CLI::App& agent = AddAgent(app, console, agent_data);
  const CLI::App& worker = *app.add_subcommand("worker")->group("");  // which only an agent starts

  bool as_schema = false;
  bool as_feed_schema = false;
  CLI::App& options = *app.add_subcommand("options", "List the keys of definitions, feeds and connections");
  options.add_flag("--json-schema", as_schema, "Those of a definition as a JSON Schema, for editors");
  options.add_flag("--feed-schema", as_feed_schema, "Those of a feed, likewise")->excludes("--json-schema");
  app.footer(kMainHelp);

  // An unset shell variable must not pass for an option that was left out.
  for (CLI::App* command :
       {&copy, &check, &infer, &preview, &ls, &run, &status, &verify, &reset, &serve, &agent}) {
    for (CLI::Option* option :
         command->get_options([](CLI::Option* each) { return each->get_expected_max() > 0; })) {
      option->check(
          [](const std::string& text) { return std::string(text.empty() ? "the value is empty" : ""); });
    }
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kWrongCommand;
  }
  if (options.parsed()) {
    std::cout << (as_feed_schema ? FeedAsJsonSchema()
                  : as_schema    ? OptionsAsJsonSchema()
                                 : OptionsAsMarkdown())
              << std::flush;
    return std::cout ? kDone : kEnvironmentFailed;
  }
  if (serve.parsed()) return ServeConsole(serve_options);
  if (agent.parsed()) return ServeAsAgent(console, agent_data);
  if (worker.parsed()) agent::RunWorker(AvailableThreads());
  if (run.parsed()) return ExecuteRun(run_request);
  if (status.parsed()) return ShowStatus(feed);
  if (verify.parsed()) return Verify(feed);
  if (reset.parsed()) return Reset(feed);
  if (list.parsed()) return ListConnections();
  if (test.parsed()) return TestConnection(connection);
  if (ls.parsed()) return ShowFiles(request);
  if (infer.parsed()) return Infer(request);
  if (preview.parsed()) return ShowPreview(request);
  if (copy.parsed() || check.parsed()) return Execute(request);
  std::cerr << app.help();
  return kWrongCommand;
}

}  // namespace flatbed
