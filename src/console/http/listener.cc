#include "console/http/listener.h"

#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG 512
// An idle connection wakes this often, only to see whether the server has stopped.
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 100000
#include <httplib.h>

#include "base/formatted.h"
#include "base/text.h"
#include "console/catalogue/uploads.h"
#include "console/failure.h"

namespace flatbed::console {
namespace {

constexpr size_t kMostConnections = 512;

Request RequestOf(const httplib::Request& from) {
  Request request{.method = from.method == "HEAD" ? "GET" : from.method,
                  .path = from.path,
                  .query = {from.params.begin(), from.params.end()},
                  .address = from.remote_addr};
  for (const auto& [name, value] : from.headers) {
    std::string& joined = request.headers[AsciiLower(name)];
    joined += (joined.empty() ? "" : ", ") + value;
  }
  return request;
}

void Respond(Response response, httplib::Response& to) {
  to.status = response.status;
  for (const auto& [name, value] : response.headers) to.set_header(name, value);
  if (!response.next_piece) return to.set_content(std::move(response.body), response.type);
  // A failure cuts the reply short, so that a client cannot take a part for the whole.
  to.set_chunked_content_provider(
      response.type, [next = std::move(response.next_piece)](size_t, httplib::DataSink& sink) {
        const Result<std::string> piece = next();
        if (piece.ok() && piece->empty()) sink.done();
        return piece.ok() && (piece->empty() || sink.write(piece->data(), piece->size()));
      });
}

}  // namespace

Result<Listener> Listener::Bind(const ListenOptions& options) {
  Listener listener;
  listener.server_ = options.certificate.empty() ? std::make_shared<httplib::Server>()
                                                 : std::make_shared<httplib::SSLServer>(
                                                       options.certificate.c_str(), options.key.c_str());
  httplib::Server& server = *listener.server_;
  if (!server.is_valid()) {
    return Mistake("{} and {} are not a certificate and its key in PEM", Printable(options.certificate),
                   Printable(options.key));
  }
  // The library's own option would let a second server share the port.
  server.set_socket_options(
      [](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  server.set_tcp_nodelay(true);
  listener.port_ = options.port == 0                                 ? server.bind_to_any_port(options.host)
                   : server.bind_to_port(options.host, options.port) ? options.port
                                                                     : -1;
  if (listener.port_ < 0)
    return SystemFailure("listen on", Formatted("{}:{}", Printable(options.host), options.port));
  return listener;
}

Status Listener::Serve(const std::function<Response(Request&)>& answer, const std::stop_token& stop) {
  httplib::Server& server = *server_;
  server.new_task_queue = [] { return new httplib::ThreadPool(kMostConnections / 8, kMostConnections); };
  server.set_keep_alive_max_count(10'000);
  server.set_read_timeout(30).set_write_timeout(30).set_payload_max_length(kLargestUpload + 1);

  const auto with_body = [&](const httplib::Request& from, httplib::Response& to,
                             const httplib::ContentReader& reader) {
    Request request = RequestOf(from);
    request.read = [&](const Request::Receiver& receive) {
      if (from.is_multipart_form_data())
        return Failure(Http::kMalformed, "Send the bytes alone, not a form.");
      Status status;
      const bool is_whole =
          reader([&](const char* bytes, size_t size) { return (status = receive({bytes, size})).ok(); });
      return is_whole || !status.ok() ? status : Failure(Http::kMalformed, "The request was cut short.");
    };
    Response response = answer(request);
    // Part of the body may be unread, and must not pass for the next request.
    if (response.status >= 400) response.headers["Connection"] = "close";
    Respond(std::move(response), to);
  };
  server.Post(".*", with_body).Put(".*", with_body).Delete(".*", with_body);
  server.set_pre_routing_handler([&](const httplib::Request& from, httplib::Response& to) {
    const bool takes_body = from.method == "POST" || from.method == "PUT" || from.method == "DELETE";
    if (takes_body &&
        (from.get_header_value_u64("Content-Length") > 0 || from.has_header("Transfer-Encoding")))
      return httplib::Server::HandlerResponse::Unhandled;
    // Browsers send DELETE without a length, and the library would take the next request for its body.
    if (takes_body && !from.has_header("Content-Length"))
      const_cast<httplib::Request&>(from).set_header("Content-Length", "0");
    Request request = RequestOf(from);
    Respond(answer(request), to);
    return httplib::Server::HandlerResponse::Handled;
  });

  std::atomic<bool> has_failed = false;
  const std::jthread accepting([&] { has_failed = !server.listen_after_bind(); });
  server.wait_until_ready();
  while (!stop.stop_requested() && !has_failed) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  server.stop();
  return has_failed ? Status::IOError("cannot accept connections") : Status::OK();
}

}  // namespace flatbed::console
