#include "commands/observe/child.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "commands/observe/child_output.hpp"
#include "commands/observe/supervisor.hpp"
#include "support/subprocess.hpp"

namespace ldwhy {
namespace {

// In ldwhy's own order, which a program can see.
std::vector<std::string> environment_for(const ChildRequest& request) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry; ++entry) environment.emplace_back(*entry);
  for (const std::string& setting : request.variables) {
    const std::string name = setting.substr(0, setting.find('=') + 1);
    std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(name); });
    environment.push_back(setting);
  }
  return environment;
}

}  // namespace

ChildOutcome run_child(const ChildRequest& request) {
  std::vector<std::string> words = request.arguments;
  std::vector<std::string> settings = environment_for(request);
  const std::vector<char*> arguments = pointers_to(words);
  const std::vector<char*> environment = pointers_to(settings);
  const HeldSignals signals;
  ChildOutput output;
  // One way goes the word that tracing has begun, and the other way the errno of an exec that failed.
  std::array<int, 2> ends{};
  ChildOutcome outcome;
  outcome.pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
  if (outcome.pid < 0) throw std::system_error(errno, std::generic_category(), "cannot start the command");
  if (outcome.pid == 0) {
    close(ends[0]);
    if (char word = 0; recv(ends[1], &word, 1, 0) != 1) _exit(1);
    output.connect();
    signals.restore();
    execve(request.program.c_str(), arguments.data(), environment.data());
    const int error = errno;
    send(ends[1], &error, sizeof error, MSG_NOSIGNAL);
    _exit(1);
  }
  close(ends[1]);
  Tracer tracer(outcome.pid, request.program, !output.is_readable());
  send(ends[0], "", 1, MSG_NOSIGNAL);
  supervise(request, signals, tracer, output.relay(), outcome);
  recv(ends[0], &outcome.start_error, sizeof outcome.start_error, MSG_DONTWAIT);
  close(ends[0]);
  outcome.trace = std::move(tracer).finish();
  signals.restore();
  outcome.output = output.finish() + outcome.trace.overheard;
  return outcome;
}

}  // namespace ldwhy
