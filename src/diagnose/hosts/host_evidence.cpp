#include "diagnose/hosts/rules.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

// {"5", "36"} for perl5.36.
std::vector<std::string_view> release_in(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_of(kDigits), name.size()));
  return tokens(name.substr(0, name.find_first_not_of("0123456789.")), ".");
}

bool differ(const std::vector<std::string_view>& one, const std::vector<std::string_view>& other) {
  const auto [left, right] = std::ranges::mismatch(one, other);
  return left != one.end() && right != other.end();
}

// pgsql for postgresql.
bool abbreviates(std::string_view brief, std::string_view name) {
  size_t at = 0;
  return brief.size() > 1 &&
         std::ranges::all_of(brief, [&](char c) { return (at = name.find(c, at) + 1) != 0; });
}

// The product and release of the innermost folder that states one: postgresql/15, or pgsql-15.
std::pair<std::string_view, std::string_view> product_folder(const std::vector<std::string_view>& steps) {
  for (size_t i = steps.size(); i-- > 1;) {
    const auto release = release_in(steps[i]);
    const std::string_view name = without_release(steps[i]);
    if (!release.empty() && name != "lib") return {name.empty() ? steps[i - 1] : name, release[0]};
  }
  return {};
}

// A host looks its plugins' entry point up by name, as PostgreSQL does Pg_magic_func.
bool names_entry_point(const Binary& program, const Binary& plugin) {
  constexpr size_t kShortestName = 8;
  const std::string_view constants = constants_of_opener(program);
  for (size_t start = 0, end = 0; start < constants.size(); start = end + 1) {
    end = std::min(constants.find('\0', start), constants.size());
    const std::string_view name = constants.substr(start, end - start);
    if (name.size() >= kShortestName && has(name, '_') && std::ranges::all_of(name, is_identifier_char) &&
        exports(plugin, name) && !exports(program, name))
      return true;
  }
  return false;
}

}  // namespace

std::string_view without_release(std::string_view name) {
  return {name.begin(),
          std::ranges::find_if(name, [](char c) { return is_digit(c) || c == '.' || c == '-'; })};
}

bool is_for_another_release(const FileTree& files, const std::string& program, const std::string& plugin) {
  const std::string real_program = files.canonical(program);
  const std::string real_folder = files.real_folder_of(plugin);
  const auto program_steps = tokens(real_program, "/");
  const auto plugin_steps = tokens(real_folder, "/");
  const auto [theirs, ours] = std::ranges::mismatch(program_steps, plugin_steps);
  if (theirs == program_steps.end() || ours == plugin_steps.end()) return false;
  if (without_release(*theirs) == without_release(*ours) && differ(release_in(*theirs), release_in(*ours)))
    return true;

  const auto [program_product, program_release] =
      product_folder({program_steps.begin(), program_steps.end() - 1});
  const auto [plugin_product, plugin_release] = product_folder(plugin_steps);
  if (program_release != plugin_release &&
      (abbreviates(plugin_product, program_product) || abbreviates(program_product, plugin_product)))
    return true;

  // A number without a dot may be of another series, as the 20220829 of PHP's modules is.
  const auto release = release_in(program_steps.back());
  const std::string_view product = without_release(program_steps.back());
  for (auto step = ours; step != plugin_steps.end() && release.size() > 1; ++step) {
    const std::string_view name = without_release(*step);
    const bool is_of_product = name == product || (name.empty() && step != ours && *(step - 1) == product);
    if (is_of_product && release_in(*step).size() > 1) return differ(release, release_in(*step));
  }
  return false;
}

bool is_tied_to_plugin(const Subject& subject, const Lack& lack, const Supplier& program) {
  // Fewer could be the generic names of a source file that was left out.
  constexpr size_t kNoCoincidence = 8;
  const std::string name = lowercase(without_release(base_name(program.path)));
  const std::string_view file_name = base_name(subject.path);
  const bool bears_its_name = std::ranges::any_of(lack.symbols, [&](const Fault* fault) {
    return lowercase(name_family(fault->symbol.text)) == name && exports(*program.binary, fault->symbol.text);
  });
  return (!name.empty() && bears_its_name) || file_name.ends_with('.' + name) ||
         program.binary->depends_on(file_name) || program.binary->depends_on(subject.binary.own_name()) ||
         (!file_name.starts_with("lib") && lack.supplied_by(*program.binary) >= kNoCoincidence) ||
         names_entry_point(*program.binary, subject.binary);
}

}  // namespace ldwhy
