#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

bool is_for_other_libc(const Inquiry& inquiry, const LoadedObject& user) {
  const Libc running = as_elf(inquiry.process).profile().libc;
  return linked_libc(image_of(user)).value_or(running) != running;
}

Finding report(const Inquiry& inquiry, const LoadedObject& user) {
  const bool musl = inquiry.process.is_musl();
  Finding finding = inquiry.finding(Cause::WrongLibc, user,
                                    format("{} was built for {}, but the process runs on {}", name_of(user),
                                           musl ? "glibc" : "musl", musl ? "musl" : "glibc"));
  finding.evidence.push_back(format("The loader is {}, of {}.",
                                    inquiry.files.shown(as_elf(inquiry.process).runtime->path),
                                    inquiry.process.loader_name()));
  finding.fixes = {{format("install the {} build of {}, or rebuild it on this system",
                           musl ? "musl (musllinux)" : "glibc (manylinux)", inquiry.product(user))},
                   {musl ? "use a system or image that has glibc, such as Debian's"
                         : "use a system or image that has musl, such as Alpine's"}};
  return finding;
}

}  // namespace

Explanation wrong_libc_symbols(const Inquiry& inquiry, const Unresolved& open) {
  if (!inquiry.process.is_musl()) return std::nullopt;
  // A file that was linked without the C library shows its origin only by the names that glibc's headers
  // substitute.
  const bool foreign = is_for_other_libc(inquiry, open.user);
  const OpenSymbols symbols = those_where(open.symbols, [&](const OpenSymbol& symbol) {
    const std::string_view name = symbol.name();
    if (symbol.wanted.version) return symbol.wanted.version->name.starts_with("GLIBC_");
    return name.starts_with("__") && (name.ends_with("_chk") || (foreign && name.starts_with("__libc_")));
  });
  if (symbols.empty()) return std::nullopt;
  Finding finding = report(inquiry, open.user);
  finding.symbols = listed(symbols);
  finding.evidence.push_back(format("glibc has {}, and musl does not.", mention(symbols)));
  return finding;
}

Explanation wrong_libc_library(const Inquiry& inquiry, const MissingLibrary& missing) {
  if (!is_part_of_c_library(missing.request.name) || !is_for_other_libc(inquiry, missing.user()))
    return std::nullopt;
  Finding finding = report(inquiry, missing.user());
  finding.evidence.push_back(format("{} needs {}, which is part of the other C library.",
                                    name_of(missing.user()), missing.request.name));
  return finding;
}

}  // namespace ldwhy
