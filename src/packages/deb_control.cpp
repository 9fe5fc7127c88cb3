#include "packages/deb_control.hpp"

#include <set>

#include "support/text.hpp"

namespace ldwhy {
namespace {

using Names = std::set<std::string_view>;

// The names in `a (>= 1) | b:any`.
std::vector<std::string_view> choices_in(std::string_view relation) {
  std::vector<std::string_view> names;
  for (const std::string_view choice : tokens(relation, "|")) {
    if (const auto words = tokens(choice, " \t\r\n(:["); !words.empty()) names.push_back(words[0]);
  }
  return names;
}

bool can_serve(std::string_view paragraph, std::string_view architecture) {
  const std::string_view own = control_field(paragraph, "Architecture");
  const std::string_view sharing = control_field(paragraph, "Multi-Arch");
  return own == architecture || own.empty() || architecture.empty() || own == "all" ||
         architecture == "all" || sharing == "foreign" || sharing == "allowed";
}

Names installed_packages(std::string_view status, std::string_view architecture) {
  Names names;
  while (!status.empty()) {
    const std::string_view paragraph = status.substr(0, find_bytes(status, "\n\n"));
    status.remove_prefix(std::min(paragraph.size() + 2, status.size()));
    const std::string_view state = control_field(paragraph, "Status");
    if (state.ends_with("config-files") || state.ends_with("not-installed") ||
        !can_serve(paragraph, architecture)) {
      continue;
    }
    names.insert(control_field(paragraph, "Package"));
    for (const std::string_view provided : tokens(control_field(paragraph, "Provides"), ",")) {
      for (const std::string_view name : choices_in(provided)) names.insert(name);
    }
  }
  return names;
}

void add_absent(std::string_view relations, const Names& installed, std::vector<std::string>& absent) {
  for (const std::string_view relation : tokens(relations, ",")) {
    const auto choices = choices_in(relation);
    if (std::ranges::none_of(choices, [&](std::string_view name) { return installed.contains(name); })) {
      absent.insert(absent.end(), choices.begin(), choices.end());
    }
  }
}

}  // namespace

std::string_view control_field(std::string_view paragraph, std::string_view name) {
  const std::string wanted = lowercase(name) + ':';
  const char* start = nullptr;
  for (const std::string_view line : split(without_byte_order_mark(paragraph), "\n")) {
    if (start && !line.starts_with(' ') && !line.starts_with('\t')) return trim({start, line.begin()});
    if (!start && lowercase(line.substr(0, wanted.size())) == wanted) start = line.data() + wanted.size();
  }
  return start ? trim({start, paragraph.end()}) : "";
}

AbsentDependencies find_absent_dependencies(const FileTree& system, std::string_view control) {
  const auto status = system.read("/var/lib/dpkg/status");
  const Names installed = installed_packages(status->bytes, control_field(control, "Architecture"));
  AbsentDependencies absent;
  for (const char* name : {"Pre-Depends", "Depends"})
    add_absent(control_field(control, name), installed, absent.required);
  for (const char* name : {"Recommends", "Suggests"})
    add_absent(control_field(control, name), installed, absent.optional);
  return absent;
}

}  // namespace ldwhy
