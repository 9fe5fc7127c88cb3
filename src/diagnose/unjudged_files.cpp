#include "diagnose/unjudged_files.hpp"

#include "diagnose/hosts/knowledge.hpp"
#include "findings/facts/hosts.hpp"
#include "formats/signatures.hpp"
#include "knowledge/file_names.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_foreign(const Candidate& file) {
  return file.content == Content::ForeignProgram || file.content == Content::ForeignLibrary;
}

// What a package without native code of its own may carry: launchers, test data and other such packages.
bool suits_pure_package(const Candidate& file) {
  return file.content == Content::ForeignProgram || file.content == Content::Archive ||
         file.path.ends_with("-none-any.whl");
}

// The link for the linker, without a release, is often shipped apart from its library.
bool is_development_link(const Candidate& file) {
  return file.path.ends_with(".so") && ModuleFile(file.path).tag.empty();
}

bool is_free_of_code(const FileTree& files, const Candidate& file, CodeFor systems) {
  const auto content = files.read(file.path);
  return content &&
         unless_damaged([&] { return !holds_native_code(base_name(file.path), content->bytes, systems); });
}

// Completes "ldwhy cannot judge".
std::string kind_of(const Candidate& file) {
  if (const auto code = is_foreign(file) ? identify_foreign_code((*file.binary)->bytes()) : std::nullopt)
    return format("files for {}", code->platform);
  if (file.content == Content::AppImage) return "an AppImage here; name it to check or needs";
  if (file.content == Content::DanglingLink) return "symlinks that lead nowhere";
  return file.content == Content::OtherPackage ? "packages of this kind until they are unpacked"
                                               : "what is packed here until it is unpacked";
}

}  // namespace

std::string ScanInput::typed_path(const FileTree& files, const Candidate& file) const {
  if (depth == Depth::Full) return typed;
  if (top.empty()) return files.to_user_path(file.path);
  return join_path(typed, std::string_view(file.path).substr(file.path.find_first_not_of('/', top.size())));
}

bool lies_as_data(const HostKnowledge& knowledge, const ScanInput& input, const ScanSettings& settings,
                  const Candidate& file) {
  using enum ScanSource;
  const FileTree& files = knowledge.system.files;
  const bool has_judged = input.has_judged_files;
  const std::string_view below_top = std::string_view(file.path).substr(input.top.size());
  if (file.content == Content::ForAnotherMachine) return true;
  if (file.content == Content::AppImage) return false;
  // jlink makes further runtimes of these, from copies of the JDK's own files.
  if (has_judged && file.path.ends_with(".jmod") && directory_of(file.path).ends_with("/jmods")) return true;
  if (is_foreign(file) && has_judged && names_foreign_platform(below_top)) return true;
  const bool is_in_package = settings.source != Folder && settings.source != Root;
  if (is_in_package && (file.content == Content::Archive || file.path.ends_with(".whl")))
    return is_free_of_code(files, file, CodeFor::AnySystem);
  if (settings.source == PurePackage) return has_judged || suits_pure_package(file);
  if (settings.source == NativePackage || settings.source == WindowsPackage || settings.source == Root)
    return has_judged;

  const std::string folder(directory_of(file.path));
  if (file.path.ends_with(".egg") && folder.ends_with("-packages")) return false;
  // A folder of packages is there for their sake.
  if (file.content == Content::Package && !has_slash(below_top.substr(1)) && settings.on_archive)
    return false;
  if ((input.top == "/" || is_in_system_folder(files.canonical(folder))) &&
      (has_judged || (file.content == Content::Archive && is_free_of_code(files, file, CodeFor::Linux))))
    return true;
  if (file.content == Content::DanglingLink) return has_judged && is_development_link(file);
  const auto& [environment, import_root] = knowledge.place_of(file.path);
  return (environment && !environment->interpreter.empty()) ||
         (!import_root.empty() && (has_judged || suits_pure_package(file)));
}

Fact account_for(const HostKnowledge& knowledge, const ScanInput& input, const ScanSettings& settings,
                 Strings& problems) {
  const auto typed_path = [&](const Candidate& file) {
    return input.typed_path(knowledge.system.files, file);
  };
  Strings layouts;
  for (const Candidate* file : input.unjudged) {
    if (file->content != Content::ImageLayout || lies_as_data(knowledge, input, settings, *file)) continue;
    if (has(layouts, directory_of(file->path))) continue;
    layouts.emplace_back(directory_of(file->path));
    const std::string typed(directory_of(typed_path(*file)));
    if (settings.on_archive) {
      settings.on_archive(typed);
    } else {
      problems.push_back(
          typed +
          ": not examined: a container image is read only by check and needs, and only from the disk");
    }
  }
  Strings data;
  std::map<std::string, Strings> refused;
  for (const Candidate* file : input.unjudged) {
    if (std::ranges::any_of(layouts, [&](const std::string& top) { return is_within(file->path, top); }))
      continue;
    const bool can_be_opened = file->content == Content::Package || file->content == Content::Archive ||
                               file->content == Content::AppImage;
    // A command that opens no archive has no business with those in a folder.
    const bool is_of_no_concern =
        file->content == Content::Archive && settings.source == ScanSource::Folder && !settings.on_archive;
    if (is_of_no_concern || lies_as_data(knowledge, input, settings, *file)) {
      // Documents and data sets are zip files too, and not worth a word.
      const std::string_view name = base_name(file->path);
      if (file->content != Content::Archive || container_by_name(name) == Content::Archive)
        data.emplace_back(name);
    } else if (can_be_opened && settings.on_archive) {
      settings.on_archive(typed_path(*file));
    } else {
      refused[kind_of(*file)].push_back(typed_path(*file));
    }
  }
  for (const auto& [kind, paths] : refused)
    problems.push_back(format("{}: not examined: ldwhy cannot judge {}", list_of(paths), kind));
  return data.empty() ? Fact() : fact::passed_over(input.typed, data);
}

}  // namespace ldwhy
