// A log, from its bytes to the report of `explain`, on a machine with one Python package.
#include "commands/explain/explain.hpp"
#include "machine.hpp"
#include "os/parallel.hpp"
#include "report/formats.hpp"
#include "support/text_encoding.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

namespace {

struct Files : MemoryTree {
  Files() {
    const std::string site = "/usr/lib/python3.11/site-packages/";
    add_loader(*this);
    add_file("/usr/bin/python3.11", program({.soname = ""}));
    add_symlink("/usr/bin/python3", "python3.11");
    add_file("/app", program({.soname = "", .needs = {"libb.so.1"}}));
    add_file("/opt/liba.so", library({.soname = "liba.so", .exports = {{"_ZN1n1S1fEi"}, {"b"}}}));
    add_file(site + "flow/__init__.py", "from . import _m");
    add_file(site + "flow/_m.abi3.so", library({.soname = "", .exports = {{"PyInit__m"}}}));
    add_file(site + "flow-1.0.dist-info/RECORD", "flow/__init__.py,,\nflow/_m.abi3.so,,\n");
  }
};

void explain(const std::string& text) {
  const PastedLog log = parse_log(text);
  require(log.errors.size() <= kMostPastedErrors);
  for (const PastedError& error : log.errors) require(!error.quotation.empty());
  if (log.errors.empty()) return;

  static const Files files;
  const Machine machine(files);
  const Checker checker(machine.inventory, {});
  const NamedFiles here(checker);
  require(here.python.has_value());
  const Report report{explain_log(log, here), {}, Question::Explains};
  render(report, "text", {.color = false, .width = 60});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  set_thread_count(1);
  const std::string_view bytes = text_of(data, size);
  // Only what is read from a file is decoded.
  std::string text(bytes);
  allow_refusal([&] { text = decoded_text(bytes, "log"); });
  allow_refusal([&] { explain(text); });
  return 0;
}
