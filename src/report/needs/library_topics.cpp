#include "diagnose/causes/dll_causes.hpp"
#include "knowledge/library_names.hpp"
#include "report/needs/sheet.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/windows_shell.hpp"

// The libraries from outside, and the commands that bring them.
namespace ldwhy {
namespace {

using Source = OutsideLibrary::Source;
using Libraries = std::vector<const OutsideLibrary*>;

constexpr std::string_view kLabel = "Libraries";
constexpr size_t kMostNames = 6;
// Of all commands together. Beyond it one stands for all.
constexpr size_t kMostLetters = 240;

// Values under their keys, in the order in which those first came.
template <class Key, class Value>
using Groups = std::vector<std::pair<Key, std::vector<Value>>>;

template <class Key, class Value>
void add_to(Groups<Key, Value>& groups, const Key& key, const Value& value) {
  const auto found = std::ranges::find_if(groups, [&](const auto& group) { return group.first == key; });
  add_once(found == groups.end() ? groups.emplace_back(key, std::vector<Value>()).second : found->second,
           value);
}

std::string list(const NeedsSheet& sheet, const Libraries& libraries) {
  const bool is_short = sheet.has_several_packages && libraries.size() <= NeedsSheet::kFew;
  const bool shows_askers = sheet.needs.files.size() > 1 && (!sheet.folds || is_short);
  Strings names;
  for (const OutsideLibrary* library : libraries) {
    const bool is_everywhere = sheet.folds && matches_any_glob("stdc++ gcc_s", link_name(library->name));
    names.push_back(library->name + (shows_askers && !is_everywhere
                                         ? format(" ({})", list_of(sheet.names_of(library->askers), 2))
                                         : ""));
  }
  return list_of(names, sheet.limit(kMostNames));
}

void write_system_commands(NeedsSheet& sheet) {
  // By the command, and the libraries that it leaves out.
  Groups<std::pair<Strings, Strings>, const SystemRelease*> orders;
  for (const SystemFit& fit : sheet.needs.systems) {
    if (fit.is_admitted() && (!fit.install.empty() || !fit.unpackaged.empty()))
      add_to(orders, std::pair(fit.install, fit.unpackaged), fit.system);
  }
  size_t letters = 0;
  for (const auto& order : orders) letters += shell_command(order.first.first).size();
  const bool is_cut = sheet.folds && letters > kMostLetters && orders.size() > 1;
  if (is_cut) {
    const std::string_view first = orders[0].second[0]->name;
    // The newest release of the first distribution.
    const auto end =
        std::ranges::find_if(orders, [&](const auto& order) { return order.second[0]->name != first; });
    orders = {*std::prev(end)};
  }
  for (const auto& [order, systems] : orders) {
    const auto& [command, unpackaged] = order;
    std::string text = titles_of(systems);
    if (!unpackaged.empty())
      text += format(", where no package is known for {}", list_of(unpackaged, sheet.limit(2)));
    if (is_cut) text += " (--all has the others)";
    sheet.say(kLabel, text + (command.empty() ? "" : ":"), shell_command(command));
  }
}

std::string origin_of(const NeedsSheet& sheet, const OutsideLibrary& library) {
  switch (library.source) {
    case Source::System: return "";
    case Source::Requirement:
      return sheet.folds ? "from required packages" : "from the required package " + library.supplier;
    case Source::Wheel: return "from PyPI";
    case Source::Conda: return "from conda-forge";
    case Source::Driver: return "from NVIDIA's driver";
    case Source::Vendor: return "from " + library.supplier;
    case Source::Python:
      return sheet.needs.is_windows ? "from Python" : "from a Python that was built with a shared library";
    case Source::Unknown: break;
  }
  return "from no package that ldwhy knows";
}

void write_group(NeedsSheet& sheet, const std::string& origin, const Libraries& libraries) {
  const Source source = libraries[0]->source;
  Strings suppliers;
  for (const OutsideLibrary* library : libraries) add_once(suppliers, library->supplier);
  if (source == Source::System) {
    sheet.say(kLabel, list(sheet, libraries));
    write_system_commands(sheet);
  } else if (source == Source::Requirement && sheet.folds) {
    sheet.say(kLabel, format("{} {}: {}",
                             libraries.size() == 1 ? libraries[0]->name : std::to_string(libraries.size()),
                             origin, list_of(suppliers, kMostNames)));
  } else if (source == Source::Wheel || source == Source::Conda) {
    sheet.say(kLabel, format("{}, {}:", list(sheet, libraries), origin),
              (source == Source::Wheel ? "pip install " : "conda install -c conda-forge ") +
                  (sheet.needs.is_windows ? windows_command : shell_command)(suppliers));
  } else if (!libraries[0]->winget.empty()) {
    sheet.say(kLabel, format("{}, {}:", list(sheet, libraries), origin),
              winget_command({.winget = libraries[0]->winget}));
  } else {
    sheet.say(kLabel, format("{}, {}", list(sheet, libraries), origin));
  }
}

}  // namespace

void write_libraries(NeedsSheet& sheet) {
  Groups<std::string, const OutsideLibrary*> by_origin;
  for (const OutsideLibrary& library : sheet.needs.libraries) {
    if (!library.is_optional) add_to(by_origin, origin_of(sheet, library), &library);
  }
  if (sheet.needs.libraries.empty())
    sheet.say(kLabel, sheet.needs.is_windows ? "none from outside, besides Windows' own"
                      : sheet.needs.libc     ? "none from outside, besides the C library"
                                             : "none from outside");
  std::ranges::stable_partition(by_origin, [](const auto& group) { return group.first.empty(); });
  for (const auto& [origin, libraries] : by_origin) write_group(sheet, origin, libraries);
}

void write_optional_libraries(NeedsSheet& sheet) {
  Groups<std::string, std::string> by_package;
  for (const OutsideLibrary& library : sheet.needs.libraries) {
    for (const Asker& asker : library.is_optional ? library.askers : Askers())
      add_to(by_package, asker.package.empty() ? std::string(base_name(asker.path)) : asker.package,
             library.name);
  }
  const size_t shown =
      by_package.size() > sheet.limit(NeedsSheet::kFew) ? NeedsSheet::kFew - 1 : by_package.size();
  Strings others;
  for (size_t i = 0; i < by_package.size(); ++i) {
    const auto& [package, names] = by_package[i];
    if (i < shown) {
      sheet.say("Optional", format("parts of {} want {}", package, list_of(names, sheet.limit(2))));
    } else {
      others.push_back(package);
    }
  }
  if (!others.empty())
    sheet.say("Optional", format("parts of {} want others (--all has them)", list_of(others)));
}

}  // namespace ldwhy
