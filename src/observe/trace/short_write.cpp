#include "observe/trace/short_write.hpp"

#include <csignal>
#include <utility>

#include "observe/trace/process_view.hpp"
#include "observe/trace/registers.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

bool ignores(const ProcessView& process, int signal) {
  if (has(std::array{SIGCHLD, SIGWINCH, SIGURG}, signal)) return !process.lists_signal("SigCgt", signal);
  return signal != SIGPIPE && process.lists_signal("SigIgn", signal);
}

}  // namespace

void ShortWrite::finish(pid_t thread, int signal) {
  const ProcessView process(thread);
  put_back_ = redirect_to_rest_of_write(thread, [&](int descriptor) {
    const std::string file = process.link(format("fd/{}", descriptor));
    return (file.starts_with("pipe:") || file.starts_with("socket:")) && ignores(process, signal);
  });
}

void ShortWrite::end(bool has_run) {
  if (put_back_) std::exchange(put_back_, nullptr)(has_run);
}

}  // namespace ldwhy
