#include "python/editable.hpp"

#include <nlohmann/json.hpp>

#include "python/modules.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct Literal {
  std::string text;
  std::string_view gap;  // What stands between it and the one before.
};

// The strings in what repr() wrote.
std::vector<Literal> literals_in(std::string_view code) {
  std::vector<Literal> literals;
  for (size_t end = 0, at = 0; (at = code.find_first_of("'\"", end)) != kNowhere; end = at + 1) {
    Literal& literal = literals.emplace_back(Literal{"", trim(code.substr(end, at - end))});
    for (const char quote = code[at++]; at < code.size() && code[at] != quote; ++at) {
      if (code[at] == '\\' && at + 1 < code.size()) ++at;
      literal.text += code[at];
    }
  }
  return literals;
}

// That of src/demo/__init__.py is src/demo, and that of demo/_c.abi3.so is demo/_c.
std::string home_of(const std::string& path) {
  if (!path.ends_with(".py") && !has_module_ending(path)) return path;
  const std::string_view module = ModuleFile(path).module;
  return module == "__init__" ? std::string(directory_of(path)) : join_path(directory_of(path), module);
}

// Each name that `separator` joins to a path.
void add_pairs(std::string_view code, std::string_view separator, std::string_view site, bool precedes_path,
               Redirects& redirects) {
  const std::vector<Literal> literals = literals_in(code);
  for (size_t i = 1; i < literals.size(); ++i) {
    if (literals[i].gap == separator)
      redirects.emplace(literals[i - 1].text,
                        Redirect{home_of(seen_from(site, literals[i].text)), precedes_path});
  }
}

// meson-python serves each file from where the build folder's install plan would take it.
void add_install_plan(const FileTree& files, const std::string& build, Redirects& redirects) {
  const auto file = files.read(join_path(build, "meson-info/intro-install_plan.json")).or_empty();
  for (const auto& group : nlohmann::json::parse(file.bytes, nullptr, false)) {
    if (!group.is_object()) continue;
    for (const auto& [source, target] : group.items()) {
      if (!target.contains("destination") || !target["destination"].is_string()) continue;
      const std::string module = home_of(target["destination"].get<std::string>());
      const std::string_view top = split(module, "/")[0];
      if ((top != "{py_platlib}" && top != "{py_purelib}") || top == module || has(module, '.')) continue;
      redirects.emplace(replace_all(module.substr(top.size() + 1), "/", "."),
                        Redirect{home_of(without_dots(source)), true});
    }
  }
}

}  // namespace

void read_redirects(const FileTree& files, const std::string& hook, Redirects& redirects) {
  const auto file = files.read(hook).or_empty();
  const std::string_view site = directory_of(hook);
  for (const std::string_view line : tokens(file.bytes, "\n")) {
    // Of setuptools, of scikit-build-core, and of the editables library that hatch and pdm use.
    if (line.starts_with("MAPPING")) add_pairs(line, ":", site, false, redirects);
    if (trim(line).starts_with("install({")) add_pairs(line, ":", site, true, redirects);
    if (contains(line, ".map_module(")) add_pairs(line, ",", site, false, redirects);
  }
  if (const size_t call = file.bytes.rfind("MesonpyMetaFinder("); call != kNowhere) {
    const std::vector<Literal> arguments = literals_in(file.bytes.substr(call));
    const auto build = std::ranges::find_if(arguments, is_absolute, &Literal::text);
    if (build != arguments.end()) add_install_plan(files, build->text, redirects);
  }
}

}  // namespace ldwhy
