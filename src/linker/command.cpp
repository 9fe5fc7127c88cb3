#include "linker/command.hpp"

#include <array>

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

// gcc's own limit. It ends a cycle, and files that each include the next twice.
constexpr size_t kMostResponseFiles = 2000;
constexpr size_t kMostWords = 2'000'000;
constexpr size_t kMostMebibytes = 64;

ProgramKind kind_of_program(std::string_view path) {
  constexpr std::array kLinkers{"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "mold", "gold"};
  constexpr std::array kDriverEndings{"cc",  "++",  "cxx", "clang", "fortran", "flang", "fort", "f77",
                                      "f90", "f95", "c89", "c99",   "icx",     "icpx",  "ifx",  "gdc"};
  // Targets and releases surround the name: aarch64-linux-gnu-gcc-12, mpicc.openmpi.
  for (const std::string_view part : tokens(base_name(path), "-")) {
    if (has(kLinkers, part)) return ProgramKind::Linker;
    if (part == "ar" || part == "ranlib" || part == "nm") return ProgramKind::Other;
  }
  for (std::string_view part : tokens(base_name(path), "-._")) {
    const auto ends = [&](const char* ending) {
      return lowercase(part).ends_with(ending) ||
             part.substr(0, part.find_last_not_of(kDigits) + 1).ends_with(ending);
    };
    if (part != "nvcc" && part != "rcc" && std::ranges::any_of(kDriverEndings, ends))
      return ProgramKind::Driver;
  }
  return ProgramKind::Other;
}

}  // namespace

LinkCommand::LinkCommand(const FileTree& files, const Strings& typed, std::string folder)
    : directory(std::move(folder)), given(typed) {
  for (const std::string& word : typed) {
    if (!word.starts_with('@')) {
      words.push_back({word});
      continue;
    }
    const size_t marked = files_with_editor_marks.size();
    for (std::string& text : expand(files, word, files_with_editor_marks)) {
      words.push_back({std::move(text), response_files_.size()});
    }
    response_files_.push_back({word, marked == files_with_editor_marks.size()});
  }
}

Strings LinkCommand::expand(const FileTree& files, const std::string& word, Strings& marked_files,
                            Reading reading) const {
  Strings expanded;
  Strings pending{word};
  for (size_t opened = 0, bytes = 0; !pending.empty();) {
    const std::string next = pending.back();
    pending.pop_back();
    if (!next.starts_with('@')) {
      expanded.push_back(next);
      continue;
    }
    const std::string path = locate(next.substr(1));
    const auto content = files.read(path);
    if (!content) throw UsageError("response file " + describe_io_error(files, path, content.error));
    bytes += content->bytes.size();
    if (++opened > kMostResponseFiles || bytes > kMostMebibytes << 20 ||
        pending.size() + expanded.size() > kMostWords) {
      throw UsageError(format("response file {} includes itself, or more than {} files, {} MiB or {} words",
                              path, kMostResponseFiles, kMostMebibytes, kMostWords));
    }
    if (has(content->bytes, '\0')) {
      throw UsageError(format("response file {} is not plain text; if it is UTF-16, save it as UTF-8", path));
    }
    if (has_editor_marks(content->bytes)) add_once(marked_files, path);
    const Strings inner = split_response_file(content->bytes, reading);
    pending.insert(pending.end(), inner.rbegin(), inner.rend());
  }
  return expanded;
}

std::string LinkCommand::spell(const FileTree& files, const std::string& path) const {
  const std::string folder = files.canonical(directory.empty() ? "." : directory);
  const std::string whole = join_path(files.real_folder_of(path), base_name(path));
  if (folder == "/" || !is_within(whole, folder)) return files.shown(files.absolute(path));
  const std::string relative = relative_path(folder, without_dots(whole));
  if (relative.starts_with('-') || relative.starts_with('@')) return "./" + relative;
  return relative.empty() ? "." : relative;
}

void LinkCommand::insert(size_t position, const Strings& texts) {
  if (position > 0 && position < words.size() && words[position].response_file &&
      words[position].response_file == words[position - 1].response_file) {
    response_files_[*words[position].response_file].is_intact = false;
  }
  for (const std::string& text : texts)
    words.insert(words.begin() + static_cast<ptrdiff_t>(position++), {text});
}

void LinkCommand::replace(size_t position, const Strings& texts) {
  if (words[position].response_file) response_files_[*words[position].response_file].is_intact = false;
  words.erase(words.begin() + static_cast<ptrdiff_t>(position));
  insert(position, texts);
}

Strings LinkCommand::as_typed() const {
  Strings typed;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto file = words[i].response_file;
    if (!file || !response_files_[*file].is_intact) {
      typed.push_back(words[i].text);
    } else if (i == 0 || words[i - 1].response_file != file) {
      typed.push_back(response_files_[*file].word);
    }
  }
  return typed;
}

std::pair<size_t, ProgramKind> find_link_program(const Strings& words) {
  constexpr std::array kLaunchers{"ccache", "sccache", "distcc", "icecc", "buildcache", "env"};
  // The launcher of ldwhy_link_by_name() is `sh link-exactly.sh NM READELF`.
  const size_t first = words.size() > 4 && base_name(words[1]) == "link-exactly.sh" ? 4 : 0;
  for (size_t i = first; i < words.size(); ++i) {
    if (base_name(words[i]) == "ldwhy" && i + 1 < words.size() && words[i + 1] == "link") {
      while (i < words.size() && words[i] != "--") ++i;
      continue;
    }
    const bool is_setting = contains(words[i], "=") && !words[i].starts_with('-') && !is_absolute(words[i]);
    if (!is_setting && !has(kLaunchers, base_name(words[i]))) return {i, kind_of_program(words[i])};
  }
  return {0, ProgramKind::Other};
}

}  // namespace ldwhy::linking
