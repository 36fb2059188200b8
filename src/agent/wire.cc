#include "agent/wire.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <cstdlib>

namespace flatbed::agent {

Wire::Wire(int socket)
    : socket_(socket, "the worker's socket"), lines_(fdopen(fcntl(socket, F_DUPFD_CLOEXEC, 0), "r"), fclose) {
  fcntl(socket, F_SETFD, FD_CLOEXEC);
}

void Wire::Send(const JsonValue& message) {
  const std::scoped_lock lock(mutex_);
  std::ignore = socket_.Write(JsonLine(message) + '\n');
}

std::optional<JsonValue> Wire::Receive() {
  char* line = nullptr;
  size_t room = 0;
  const ssize_t size = lines_ ? getline(&line, &room, lines_.get()) : -1;
  const std::unique_ptr<char, void (*)(void*)> owner(line, std::free);
  if (size <= 0) return std::nullopt;
  Result<JsonValue> message = ParseJsonObject({line, static_cast<size_t>(size)});
  return message.ok() ? std::optional(*std::move(message)) : std::nullopt;
}

void Wire::HangUp() { shutdown(socket_.fd(), SHUT_WR); }

}  // namespace flatbed::agent
