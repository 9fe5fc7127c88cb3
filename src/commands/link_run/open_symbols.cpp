#include "commands/link_run/open_symbols.hpp"

#include "diagnose/link/allowances.hpp"
#include "os/this_process.hpp"
#include "support/format.hpp"

namespace ldwhy::linking {
namespace {

// Finds the file that the linker took for each dependency. The loader might find another, or none yet.
class Dependencies {
 public:
  Dependencies(const Inventory& inventory, const Launch& launch, const Binary& library)
      : inventory_(inventory), launch_(launch), library_(library) {
    const PassedWords& words = launch.words;
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i].text;
      if (word == "-o") {
        ++i;
      } else if (word.starts_with("-L") || word.starts_with("-l")) {
        const std::string value = word.size() == 2 && i + 1 < words.size() ? words[++i].text : word.substr(2);
        if (word[1] == 'L') folders_.push_back(value);
        if (word[1] == 'l')
          file_names_.push_back(value.starts_with(':') ? value.substr(1) : format("lib{}.so", value));
      } else if (word.starts_with("--sysroot") || word.starts_with("--target") || word == "-target") {
        is_for_this_system_ = false;
      } else if (word.ends_with(".la")) {
        append(libtool_folders_, {join_path(directory_of(word), ".libs"), std::string(directory_of(word))});
      } else if (!word.starts_with('-') && !matches_any_glob("*.[ao] *.lo *.rlib", word)) {
        add(word);
      }
    }
    search(folders_);
  }

  // Null if it is not found.
  const Binary* find(std::string_view name) {
    if (const Binary* found = find_in(libtool_folders_, name)) return found;
    if (const Binary* found = find_in(folders_, name)) return found;
    if (!system_folders_) search(system_folders_.emplace(folders_of_toolchain()));
    return find_in(*system_folders_, name);
  }

 private:
  const Binary* open(const std::string& path) const {
    const Binary* binary = inventory_.system.open(path).or_empty();
    return binary && binary->is_dynamic() && binary->fits_with(library_) ? binary : nullptr;
  }

  void add(const std::string& path) {
    const Binary* binary = open(path);
    if (!binary) return;
    if (!binary->own_name().empty()) {
      by_name_.emplace(binary->own_name(), binary);
      return;
    }
    by_name_.emplace(path, binary);
    by_name_.emplace(base_name(path), binary);
  }

  void search(const Strings& folders) {
    std::erase_if(file_names_, [&](const std::string& name) {
      const std::string path = find_in_folders(folders, name, [&](const std::string& candidate) {
        return inventory_.system.files.exists(candidate);
      });
      if (!path.empty()) add(path);
      return !path.empty();
    });
  }

  // By its own name too, since libNAME.so may be a linker script, or be added by the driver.
  const Binary* find_in(const Strings& folders, std::string_view name) const {
    if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
    for (const std::string& folder : folders) {
      if (const Binary* binary = open(join_path(folder, name))) return binary;
    }
    return nullptr;
  }

  // Asking takes gcc a millisecond and clang twenty, so the system's own compilers are not asked.
  Strings folders_of_toolchain() const {
    const FileTree& files = inventory_.system.files;
    const std::string& typed = launch_.command[launch_.program];
    const std::string program =
        has_slash(typed)
            ? typed
            : find_in_folders(split(own_variable("PATH").value_or(""), ":"), typed, disk::is_program);
    const bool is_systems_own = is_for_this_system_ && library_.machine() == native_machine() &&
                                linked_libc(library_) != Libc::Musl &&
                                files.canonical(program).starts_with("/usr/");
    Strings folders;
    if (launch_.tool == Launch::Tool::Driver && !is_systems_own) {
      Subprocess driver{{typed, "-print-search-dirs"}, "", {"LC_ALL=C"}};
      for (size_t i = 0; i < launch_.words.size(); ++i) {
        const std::string& word = launch_.words[i].text;
        if (launch_.words[i].is_for_linker() ||
            !matches_any_glob("--sysroot* --target* -target -m32 -m64 -mx32", word))
          continue;
        driver.command.push_back(word);
        if (i + 1 < launch_.words.size() && launch_.words[i + 1].route == PassedWord::Route::Value)
          driver.command.push_back(launch_.words[i + 1].text);
      }
      constexpr std::string_view kLabel = "libraries: =";
      const std::string answer = run_subprocess(driver).out;
      for (const std::string_view line : tokens(answer, "\n")) {
        if (line.starts_with(kLabel)) append(folders, tokens(line.substr(kLabel.size()), ":"));
      }
      return folders;
    }
    append(folders, tokens(own_variable("LIBRARY_PATH").value_or(""), ":"));
    // In the order of the driver, which puts /usr/local last.
    const std::string_view triplet = triplet_of(library_.machine());
    append(folders, {format("/usr/lib/{}", triplet), format("/lib/{}", triplet), "/usr/lib64", "/lib64",
                     "/usr/lib", "/lib", "/usr/local/lib64", "/usr/local/lib"});
    return folders;
  }

  const Inventory& inventory_;
  const Launch& launch_;
  const Binary& library_;
  bool is_for_this_system_ = true;
  Strings folders_;
  Strings libtool_folders_;
  Strings file_names_;  // Those of the -l options that are not found yet.
  std::optional<Strings> system_folders_;
  std::map<std::string, const Binary*, std::less<>> by_name_;
};

}  // namespace

OpenSymbols find_open_symbols(const Inventory& inventory, const LinkSettings& settings, const Launch& launch,
                              const Binary& library, const std::string& path) {
  // A symbol gets its version from the library in which the linker finds it.
  std::vector<HashedName> names;
  NameSet seen;
  library.for_each_import([&](const Import& symbol) {
    if (!symbol.is_weak && symbol.version.empty() && seen.insert(symbol.name).second &&
        !exports(library, symbol.name))
      names.emplace_back(symbol.name);
  });
  OpenSymbols open;
  if (names.empty()) return open;
  Dependencies dependencies(inventory, launch, library);
  for (const std::string_view needed : library.needs()) {
    if (names.empty()) return {};
    if (const Binary* binary = dependencies.find(needed)) {
      std::erase_if(names, [&](const HashedName& name) {
        const auto definition = binary->find_export(name);
        return definition && definition->is_default_version;
      });
    } else {
      open.unseen_libraries.emplace_back(needed);
    }
  }
  if (names.empty()) return {};
  const bool is_sanitized = std::ranges::any_of(
      launch.words, [](const PassedWord& word) { return word.text.starts_with("-fsanitize"); });
  for (const Allowance& allowance : allowances_for(inventory, settings, library, path, is_sanitized))
    std::erase_if(names, [&](const HashedName& name) { return allowance.covers(name.text); });
  for (const HashedName& name : names) open.names.emplace_back(name.text);
  return open;
}

}  // namespace ldwhy::linking
