#include "cli/console_commands.h"

#include <cstdlib>

#include "agent/agent.h"
#include "agent/private_folder.h"
#include "base/text.h"
#include "cli/diagnostics.h"
#include "cli/process.h"

namespace flatbed {
namespace {

void TellOperator(std::string_view note) { Tell(PrintableLines(note) + '\n'); }

Status WorkFor(const agent::RemoteConsole& console, const std::string& data) {
  const agent::PrivateFolder folder = TRY(agent::PrivateFolder::Claim(data, "agent"));
  return agent::RunAgent(*TRY(agent::LinkTo(console, folder.path)),
                         {folder.path, folder.path, AvailableThreads(), TellOperator}, StopGentlyOnSignal());
}

}  // namespace

ExitStatus ServeConsole(console::ServeOptions options) {
  options.threads = AvailableThreads();
  options.on_note = TellOperator;
  options.on_ready = [](const std::string& url, const std::string& link) {
    Tell("The console is at " + url + '\n' +
         (link.empty()
              ? ""
              : "Set an administrator's password by this link, which works once:\n  " + link + '\n'));
  };
  return Conclude(console::Serve(options, StopGentlyOnSignal()));
}

ExitStatus ServeAsAgent(agent::RemoteConsole console, const std::string& data) {
  // Any user of the machine could read it among the arguments.
  if (const char* const token = std::getenv("FLATBED_ENROLMENT_TOKEN")) console.enrolment_token = token;
  return Conclude(WorkFor(console, data));
}

}  // namespace flatbed
