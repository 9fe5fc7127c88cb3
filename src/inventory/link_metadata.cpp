#include "inventory/link_metadata.hpp"

#include <deque>
#include <set>

#include "inventory/export_index.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The link name of the library that a flag or path brings in, if any.
std::string_view library_of(std::string_view word) {
  if (word == "-pthread") return "pthread";
  if (word == "-fopenmp") return "gomp";
  if (word.starts_with("-l:")) return link_name(word.substr(3));
  if (word.starts_with("-l")) return word.substr(2);
  return !word.starts_with('-') && (word.ends_with(".a") || is_shared_library_name(word)) ? link_name(word)
                                                                                          : "";
}

size_t shared_length(std::string_view one, std::string_view other) {
  return static_cast<size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

}  // namespace

std::vector<std::string> link_words(const PcField& field) {
  std::vector<std::string> words;
  for (std::string& word : split_flags(field.value)) {
    if (!words.empty() && (words.back() == "-l" || words.back() == "-L")) {
      words.back() += word;
    } else {
      words.push_back(std::move(word));
    }
  }
  return words;
}

PcPackages::PcPackages(const FileTree& files, const std::vector<std::string>& paths) : files_(files) {
  for (const std::string& path : paths) {
    const auto content = files.read(path);
    if (content)
      unless_damaged([&] { entries_.push_back({path, PcFile(content->bytes, directory_of(path))}); });
  }
}

std::optional<std::string> PcPackages::describing(const std::string& archive) const {
  const std::string_view wanted = link_name(archive);
  std::optional<std::string> best;
  std::tuple<bool, size_t, bool> best_fit;
  for (const Entry& entry : entries_) {
    std::vector<std::string_view> libraries;
    bool names_folder = false;
    std::vector<std::string> words;
    for (const PcField& field : entry.file.fields("Libs")) append(words, link_words(field));
    for (const std::string& word : words) {
      if (!library_of(word).empty()) libraries.push_back(library_of(word));
    }
    if (!has(libraries, wanted)) continue;
    for (const std::string& word : words) {
      names_folder |=
          word.starts_with("-L") && files_.is_same_file(word.substr(2), std::string(directory_of(archive)));
    }
    const std::tuple fit(names_folder, shared_length(directory_of(entry.path), directory_of(archive)),
                         libraries[0] == wanted);
    if (!best || fit > best_fit) {
      best = entry.path;
      best_fit = fit;
    }
  }
  return best;
}

std::vector<std::string> PcPackages::library_folders(const std::string& pc_path) const {
  std::vector<std::string> folders;
  for (const char* name : {"Libs", "Libs.private"}) {
    for (const PcField& field : std::ranges::find(entries_, pc_path, &Entry::path)->file.fields(name)) {
      for (const std::string& word : link_words(field)) {
        if (word.starts_with("-L")) add_once(folders, word.substr(2));
      }
    }
  }
  return folders;
}

const PcPackages::Entry* PcPackages::find_package(std::string_view name) const {
  const std::string file_name = std::string(name) + ".pc";
  const auto found =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return base_name(entry.path) == file_name; });
  return found == entries_.end() ? nullptr : &*found;
}

std::vector<std::pair<std::string, std::vector<DeclaredDependency>>> PcPackages::closure(
    const std::string& pc_path) const {
  std::vector<std::pair<std::string, std::vector<DeclaredDependency>>> libraries;
  const Entry* top = &*std::ranges::find(entries_, pc_path, &Entry::path);
  std::deque<std::pair<const Entry*, std::vector<DeclaredDependency>>> pending{{top, {}}};
  std::set<const Entry*> seen{top};
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [entry, route] = pending.front();
    const auto extended = [&, &entry = entry, &route = route](const PcField& field, const std::string& item) {
      std::vector<DeclaredDependency> longer = route;
      longer.push_back({entry->path, field.line, field.name, item});
      return longer;
    };
    for (const char* name : {"Libs.private", "Libs"}) {
      for (const PcField& field : entry->file.fields(name)) {
        for (const std::string& word : link_words(field)) {
          if (!library_of(word).empty()) libraries.emplace_back(library_of(word), extended(field, word));
        }
      }
    }
    for (const char* name : {"Requires.private", "Requires"}) {
      for (const PcField& field : entry->file.fields(name)) {
        for (const auto& [package, comparison, version] : parse_requirements(field.value)) {
          const Entry* required = find_package(package);
          if (required && seen.insert(required).second)
            pending.emplace_back(required, extended(field, package));
          // Without its .pc file, a package's name is the best guess at its library.
          if (!required) libraries.emplace_back(link_name(package), extended(field, package));
        }
      }
    }
  }
  return libraries;
}

std::optional<DeclaredDependency> find_in_cmake_exports(const FileTree& files,
                                                        const std::vector<std::string>& paths,
                                                        const std::string& archive,
                                                        std::string_view library) {
  constexpr std::string_view kField = "INTERFACE_LINK_LIBRARIES";
  // The archive's path is in one file of a folder, and the target's properties in another.
  std::set<std::string_view> folders;
  for (const std::string& path : paths) {
    if (contains(files.read(path)->bytes, std::string(base_name(archive)) + '"'))
      folders.insert(directory_of(path));
  }
  for (const std::string& path : paths) {
    if (!folders.contains(directory_of(path))) continue;
    const auto content = files.read(path);
    int number = 0;
    for (const std::string_view line : split(content->bytes, "\n")) {
      ++number;
      if (!contains(line, kField)) continue;
      for (const std::string_view item : tokens(line, " \t\r\";:<>")) {
        if (lowercase(library_of(item).empty() ? item : library_of(item)) == lowercase(library)) {
          return DeclaredDependency{path, number, std::string(kField), std::string(item)};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace ldwhy
