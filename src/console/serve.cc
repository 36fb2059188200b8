#include "console/serve.h"

#include <unistd.h>

#include <thread>

#include "agent/agent.h"
#include "agent/private_folder.h"
#include "base/text.h"
#include "console/api/router.h"
#include "console/catalogue/tokens.h"
#include "console/console.h"
#include "console/work/chores.h"
#include "console/work/post.h"

namespace flatbed::console {
namespace {

using namespace std::chrono_literals;

class BuiltInLink final : public agent::Link {
 public:
  explicit BuiltInLink(Console& console) : console_(console) {}

  Result<JsonValue> Poll(const JsonValue& hello) override {
    return console_.dispatcher.Poll(*TRY(console_.catalogue.Borrow()), kBuiltInAgent, hello);
  }
  Status Report(const JsonValue& events) override {
    return console_.dispatcher.Report(*TRY(console_.catalogue.Borrow()), kBuiltInAgent, events);
  }
  Status Fetch(int64_t upload, const std::string& path) override {
    if (link(console_.uploads.PathOf(upload).c_str(), path.c_str()) == 0) return Status::OK();
    return SystemFailure("read", "the upload");
  }

 private:
  Console& console_;
};

// A failure is told once, however often it comes again.
std::jthread Every(std::chrono::milliseconds period, Console& console,
                   std::function<Status(Db&, const std::stop_token&)> chore) {
  return std::jthread([period, &console, chore = std::move(chore)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::string told;
    do {
      const Result<std::shared_ptr<Db>> db = console.catalogue.Borrow();
      const Status status = db.ok() ? chore(**db, stop) : db.status();
      if (!status.ok() && std::exchange(told, status.message()) != status.message()) console.note(told);
    } while (
        !std::condition_variable_any().wait_for(lock, stop, period, [&] { return stop.stop_requested(); }));
  });
}

// Whoever can start the server can read its catalogue, and so may be given the way in.
Result<std::string> WelcomeLink(Console& console, const std::string& email) {
  const auto db = TRY(console.catalogue.Borrow());
  JsonValue holder = JsonValue::object();
  if (!email.empty()) {
    holder = TRY(
        db->Row("SELECT id AS user_id FROM users WHERE email = :email AND NOT disabled", {{"email", email}}));
    if (holder.is_null())
      return Mistake("--reset-password: no active user has the address {}", Quoted(email));
  } else if (TRY(db->Any("SELECT 1 FROM users"))) {
    return "";
  }
  return InvitationLink(*db, console.site.url(), holder);
}

}  // namespace

Status Serve(const ServeOptions& options, const std::stop_token& stop) {
  Site site = TRY(Site::Of(options.site));
  const agent::PrivateFolder folder = TRY(agent::PrivateFolder::Claim(options.data, "console"));
  const Vault vault = TRY(Vault::Open(folder.path + "/secret.key"));
  const auto catalogue = TRY(Catalogue::Open(folder.path + "/catalogue.db"));
  ARROW_RETURN_NOT_OK(agent::MakePrivateFolder(folder.path + "/uploads"));
  Listener listener = TRY(Listener::Bind(site.listen()));
  site.NoteBound(listener.port());
  Dispatcher dispatcher(vault, site.url(), options.agent_timeout);
  Console console{folder.path,    site, vault, *catalogue, dispatcher, Uploads(folder.path + "/uploads"),
                  options.on_note};
  const std::string link = TRY(WelcomeLink(console, options.reset_password));

  const std::array<std::jthread, 4> threads = {
      Every(500ms, console, [&](Db& db, const auto&) { return StartWhatIsDue(console, db); }),
      Every(500ms, console, [&](Db& db, const auto& until) { return SendWaitingLetters(db, vault, until); }),
      Every(1h, console, [&](Db& db, const auto&) { return TidyUp(console, db); }),
      std::jthread([&](const std::stop_token& until) {
        BuiltInLink to_console(console);
        const agent::AgentOptions built_in{folder.path + "/agent", folder.path, options.threads};
        const Status status = agent::RunAgent(to_console, built_in, until);
        if (!status.ok()) console.note("the built-in agent has stopped: " + status.message());
      })};
  const std::stop_callback on_stop(stop, [&] { dispatcher.Close(); });
  options.on_ready(site.url(), link);
  return listener.Serve([&](Request& request) { return Answer(console, request); }, stop);
}

}  // namespace flatbed::console
