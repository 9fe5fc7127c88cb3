#include "cli/options.hpp"

#include "os/disk.hpp"
#include "support/errors.hpp"
#include "support/memo.hpp"
#include "support/text_encoding.hpp"

namespace ldwhy {
namespace {

constexpr size_t kLongestBaseline = size_t{256} << 20;

Baseline read_baseline(const std::string& path) {
  if (path.empty()) return {};
  const auto bytes = disk::read_stream(path, kLongestBaseline);
  if (!bytes) throw SystemError("--baseline " + path, bytes.error);
  if (bytes->size() > kLongestBaseline) throw UsageError("--baseline " + path + ": longer than 256 MiB");
  return {decoded_text(*bytes, path), path};
}

}  // namespace

Policy Options::policy() const {
  // Read once, since it may be a pipe.
  static const Memo<Baseline> baselines;
  const Baseline& known = baselines.get(baseline, [&] { return read_baseline(baseline); });
  return {ignored, fail_on == "warning" ? Severity::Warning : Severity::Error, ignores_packages, known};
}

}  // namespace ldwhy
