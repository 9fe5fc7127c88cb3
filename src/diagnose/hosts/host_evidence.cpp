#include "diagnose/hosts/host_evidence.hpp"

#include "inventory/opened_names.hpp"
#include "support/cxx_names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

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

// A host looks its plugins' entry point up by name, as PostgreSQL does Pg_magic_func.
bool names_entry_point(const Image& program, const Image& plugin) {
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
  const std::string real_folder = files.canonical(std::string(directory_of(plugin)));
  const auto program_steps = tokens(real_program, "/");
  const auto plugin_steps = tokens(real_folder, "/");
  const auto [theirs, ours] = std::ranges::mismatch(program_steps, plugin_steps);
  if (theirs == program_steps.end() || ours == plugin_steps.end()) return false;
  if (without_release(*theirs) == without_release(*ours) && differ(release_in(*theirs), release_in(*ours)))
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
  const bool bears_its_name = std::ranges::any_of(lack.symbols, [&](const OpenSymbol& symbol) {
    return lowercase(name_family(symbol.name())) == name && exports(*program.image, symbol.name());
  });
  return (!name.empty() && bears_its_name) || file_name.ends_with('.' + name) ||
         program.image->dynamic->needs(file_name) ||
         program.image->dynamic->needs(subject.image.dynamic->soname) ||
         (!file_name.starts_with("lib") && lack.supplied_by(*program.image) >= kNoCoincidence) ||
         names_entry_point(*program.image, subject.image);
}

}  // namespace ldwhy
