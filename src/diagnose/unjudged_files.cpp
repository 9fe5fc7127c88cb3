#include "diagnose/unjudged_files.hpp"

#include <map>

#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/scan_archives.hpp"
#include "formats/signatures.hpp"
#include "python/modules.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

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

class Accountant {
 public:
  Accountant(const HostKnowledge& knowledge, const Unjudged& unjudged, const ScanSettings& settings)
      : knowledge_(knowledge), system_(knowledge.system), unjudged_(unjudged), settings_(settings) {}

  bool lies_as_data(const Candidate& file) const {
    const bool has_judged = unjudged_.has_judged_files;
    if (is_foreign(file) && has_judged && names_foreign_platform(below_top(file))) return true;
    const bool is_in_package =
        settings_.source != ScanSource::Folder && settings_.source != ScanSource::Image;
    if (is_in_package && (file.content == Content::Archive || file.path.ends_with(".whl")))
      return is_free_of_code(file, CodeFor::AnySystem);
    switch (settings_.source) {
      case ScanSource::Folder: return lies_as_data_in_folder(file);
      case ScanSource::PurePackage: return has_judged || suits_pure_package(file);
      case ScanSource::NativePackage:
      case ScanSource::Image: return has_judged;
      case ScanSource::Tarball: return lies_as_data_in_folder(file);
    }
    return false;
  }

 private:
  bool is_free_of_code(const Candidate& file, CodeFor systems) const {
    try {
      return !holds_native_code(base_name(file.path), system_.files.read(file.path)->bytes, systems);
    } catch (const FormatError&) {
      return false;
    }
  }

  std::string_view below_top(const Candidate& file) const {
    return std::string_view(file.path).substr(unjudged_.top.size());
  }

  bool lies_as_data_in_folder(const Candidate& file) const {
    const bool has_judged = unjudged_.has_judged_files;
    const std::string folder(directory_of(file.path));
    if (file.path.ends_with(".egg") && folder.ends_with("-packages")) return false;
    // A folder of packages is there for their sake.
    if (file.content == Content::Package && !has_slash(below_top(file).substr(1)) && settings_.on_archive)
      return false;
    if ((unjudged_.top == "/" || is_in_system_folder(system_.files.canonical(folder))) &&
        (has_judged || (file.content == Content::Archive && is_free_of_code(file, CodeFor::Linux))))
      return true;
    if (file.content == Content::DanglingLink) return has_judged && is_development_link(file);
    const auto& [environment, import_root] = knowledge_.place_of(file.path);
    return (environment && !environment->interpreter.empty()) ||
           (!import_root.empty() && (has_judged || suits_pure_package(file)));
  }

  const HostKnowledge& knowledge_;
  const TargetSystem& system_;
  const Unjudged& unjudged_;
  const ScanSettings& settings_;
};

// Completes "ldwhy cannot judge".
std::string kind_of(const Candidate& file) {
  if (const auto code = is_foreign(file) ? identify_foreign_code((*file.binary)->bytes()) : std::nullopt)
    return format("files for {}", code->platform);
  if (file.content == Content::DanglingLink) return "symlinks that lead nowhere";
  return file.content == Content::OtherPackage ? "packages of this kind until they are unpacked"
                                               : "what is packed here until it is unpacked";
}

std::string refuse_layout(const std::string& folder) {
  return format("{}: not examined: a container image is read only from a tarball; make one with: {}", folder,
                shell_command({"tar", "-C", folder, "-cf", "image.tar", "."}));
}

}  // namespace

Remarks account_for(const Checker& checker, const Unjudged& unjudged, const ScanSettings& settings,
                    const TypedPath& typed_path) {
  const Accountant accountant(checker.knowledge(), unjudged, settings);
  Remarks remarks;
  std::vector<std::string> layouts;
  for (const Candidate* file : unjudged.files) {
    if (file->content != Content::ImageLayout || accountant.lies_as_data(*file)) continue;
    layouts.emplace_back(directory_of(file->path));
    add_once(remarks.problems, refuse_layout(std::string(directory_of(typed_path(*file)))));
  }
  std::vector<std::string> data;
  std::map<std::string, std::vector<std::string>> refused;
  for (const Candidate* file : unjudged.files) {
    if (std::ranges::any_of(layouts, [&](const std::string& top) { return is_within(file->path, top); }))
      continue;
    const bool can_be_opened = file->content == Content::Package || file->content == Content::Archive;
    // A command that opens no archive has no business with those in a folder.
    const bool is_of_no_concern =
        file->content == Content::Archive && settings.source == ScanSource::Folder && !settings.on_archive;
    if (is_of_no_concern || accountant.lies_as_data(*file)) {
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
    remarks.problems.push_back(format("{}: not examined: ldwhy cannot judge {}", list_of(paths), kind));
  if (!data.empty()) {
    remarks.note =
        format("passed over in {}, as no code to be loaded here: {}", unjudged.input, list_of(data));
  }
  return remarks;
}

}  // namespace ldwhy
