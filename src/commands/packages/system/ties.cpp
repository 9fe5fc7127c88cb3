#include "commands/packages/system/ties.hpp"

#include "knowledge/distributions.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/plugin_hosts.hpp"

namespace ldwhy {
namespace {

std::string letters_and_digits(std::string_view text) {
  std::string kept = lowercase(text);
  std::erase_if(kept, [](char c) { return !is_lower(c) && !is_digit(c); });
  return kept;
}

// Debian names a library's package after its soname: libfoo.so.2 is in libfoo2 or libfoo2t64, and
// libfoo-1.so.0 in libfoo-1-0 or libfoo1.
bool is_package_of(std::string_view package, std::string_view soname) {
  const std::string name = letters_and_digits(package);
  const auto starts_with = [&](const std::string& wanted) {
    return name.starts_with(wanted) && !(is_digit(wanted.back()) && is_digit(name[wanted.size()]));
  };
  const std::string whole = letters_and_digits(replace_all(soname, ".so", ""));
  const std::string stem = "lib" + letters_and_digits(link_name(soname));
  if (whole.empty()) return false;
  return starts_with(whole) || (name == whole + '0' && package.ends_with("-0")) ||
         (is_digit(stem.back()) && name == stem);
}

bool is_for_another_major(std::string_view package, std::string_view soname) {
  const std::string name = letters_and_digits(package);
  const std::string stem = "lib" + letters_and_digits(link_name(soname));
  return name.starts_with(stem) && parse_number(name.substr(stem.size())) && !is_package_of(package, soname);
}

// rpm adds the machine, as in openssl-libs(x86-64). Empty for a file or another kind of capability.
std::string_view package_in(const Relation& dependency) {
  const std::string_view name = dependency.name;
  const bool is_for_machine = name.ends_with("-64)") || name.ends_with("-32)");
  const std::string_view package = is_for_machine ? name.substr(0, name.rfind('(')) : name;
  return package.find_first_of("(/:") == std::string_view::npos ? package : "";
}

}  // namespace

bool stands_for_library(const Relation& dependency, std::string_view soname) {
  const std::string library = library_in(dependency);
  if (library.empty()) return is_package_of(package_in(dependency), soname);
  // pacman's may leave the number out.
  return library == soname ||
         (library == dependency.name && library.ends_with(".so") && soname.starts_with(library + '.'));
}

bool may_hold_library(const Relation& dependency, std::string_view soname) {
  const std::string_view package = package_in(dependency);
  return !package.empty() && library_in(dependency).empty() && !holds_no_code(package) &&
         !package.ends_with("-common") && !is_for_another_major(package, soname);
}

bool is_likely_to_hold(const Relation& dependency, std::string_view soname) {
  const std::string_view package = package_in(dependency);
  return (!package.empty() && is_debian_package_for(package, soname)) ||
         (may_hold_library(dependency, soname) && brings_library(false, package, soname));
}

std::string product_of(std::string_view name) {
  constexpr std::string_view kParts =
      "abi api backend backends base bin cli cmd common core curses daemon dev extensions gtk headless input "
      "mmn mod "
      "modules nox plugin plugins qt runtime sbin server usr video x xserver zend";
  const std::string lower = lowercase(name);
  std::string product;
  for (std::string_view word : tokens(lower, "-_.+():/")) {
    word = word.substr(0, word.find_first_of(kDigits));
    if (!matches_any_glob(kParts, word))
      product += word.ends_with("api") ? word.substr(0, word.size() - 3) : word;
  }
  const auto host = std::ranges::find(kPluginHosts, product, &PluginHost::older_name);
  return product.empty() || host == kPluginHosts.end() ? product : std::string(host->program);
}

}  // namespace ldwhy
