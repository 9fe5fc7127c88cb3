

#include "commands/packages/bundles/jar.hpp"
#include "commands/packages/elf/ldconfig.hpp"
#include "commands/packages/installer.hpp"
#include "commands/packages/system/installation.hpp"
#include "commands/packages/system/unpacked.hpp"
#include "findings/facts/packages.hpp"
#include "formats/binary.hpp"
#include "inventory/system/databases.hpp"
#include "knowledge/library_names.hpp"
#include "os/parallel.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// What dpkg and apt, or their kin, would do for packages.
namespace ldwhy {
namespace {

using Manager = Package::Manager;

GlibcBound least_glibc_of(const SystemPackage& package) {
  GlibcBound least;
  for (const Dependency& dependency : package.required) {
    for (const auto& [name, comparison, version] : dependency) {
      constexpr std::string_view kOfRpm = "libc.so.6(GLIBC_";
      const bool is_bound = (name == "libc6" || name == "glibc") && starts_with_any(comparison, {">", "="});
      const std::string release = is_bound ? version
                                  : name.starts_with(kOfRpm)
                                      ? name.substr(kOfRpm.size(), name.find(')') - kOfRpm.size())
                                      : "";
      if (const uint64_t minor = glibc_minor_in(release); minor > least.minor)
        least = {minor, is_bound ? format("its dependency on {} {}", name, version)
                                 : format("its dependency on {}", name)};
    }
  }
  return least;
}

// What the stand-in's libraries are called where dpkg's status does not say.
SystemPackage record_of(const StandIn& stand_in, Manager manager) {
  SystemPackage package;
  package.manager = manager;
  package.is_essential = true;
  package.provides = {{"glibc"}, {"musl"}, {"/bin/sh"}};
  if (stand_in.libc == Libc::Glibc)
    append(package.provides, {{"gcc-libs"}, {"libgcc"}, {"libstdc++"}, {"zlib"}});
  return package;
}

class SetInstaller {
 public:
  SetInstaller(const std::vector<UnpackedPackage>& packages, const InstallableSet& set,
               const FileTree& system, bool may_stand_in)
      : packages_(packages),
        set_(set),
        manager_(packages[set.installed[0]].record.manager),
        stand_in_(may_stand_in ? choose_stand_in(system) : std::nullopt),
        files_(stand_in_ ? std::make_shared<PackageTree>(build_stand_in(*stand_in_, system))
                         : std::make_shared<PackageTree>(system)) {}

  // A package that cannot be installed goes to `failures`. All are by their positions in `packages`.
  OpenPackages run(Failures& failures) {
    for (const size_t i : set_.installed)
      installation_->index.add(
          installation_->named.emplace_back(NamedPackage{packages_[i].archive, packages_[i].record}).record);
    make_room();
    OpenPackages opened;
    for (const size_t i : set_.installed) {
      try {
        opened.emplace(i, place(packages_[i]));
      } catch (const std::runtime_error&) {
        if (has(set_.judged, i)) failures[i] = std::current_exception();
      }
    }
    run_scripts();
    for (size_t place = 0; place < set_.installed.size(); ++place) {
      const auto found = opened.find(set_.installed[place]);
      if (found == opened.end()) continue;
      finish(packages_[found->first], found->second);
      installation_->named[place].members = found->second.members;
    }
    std::erase_if(opened, [&](const auto& entry) { return !has(set_.judged, entry.first); });
    return opened;
  }

 private:
  std::optional<StandIn> choose_stand_in(const FileTree& system) const {
    uint64_t glibc_minor = 0;
    std::optional<Libc> linked;
    for (const size_t i : set_.installed) {
      glibc_minor = std::max(glibc_minor, least_glibc_of(packages_[i].record).minor);
      // apk also serves systems with glibc, such as Wolfi.
      for (const Member& member : packages_[i].payload) {
        if (manager_ == Manager::Apk && !linked) linked = libc_of(member.content);
      }
    }
    if (manager_ == Manager::Dpkg) return stand_in_for_deb(set_.architecture, glibc_minor, system);
    const Libc libc = manager_ == Manager::Apk ? linked.value_or(Libc::Musl) : Libc::Glibc;
    return stand_in_for_distribution(set_.architecture, libc, glibc_minor, is_managed_by(system, manager_),
                                     system);
  }

  // A release that is there goes first, so that its files fill no gap in the new one. So does one that the
  // manager would upgrade, since what it holds now says nothing of the packages.
  void make_room() {
    Installation& after = *installation_;
    std::vector<SystemPackage> present = installed_by(*files_, manager_);
    if (stand_in_ && manager_ != Manager::Dpkg) {
      present.push_back(record_of(*stand_in_, manager_));
      files_->add_file("/etc/ld.so.conf.d/lib64.conf", "/usr/lib64\n");
    }
    const auto is_replaced = [&](const SystemPackage& old) {
      return std::ranges::any_of(after.named, [&](const NamedPackage& one) {
        return one.record.name == old.name && one.record.suits(old.architecture);
      });
    };
    for (const SystemPackage& old : present) {
      if (is_replaced(old)) uninstall(old);
    }
    std::erase_if(present, is_replaced);
    Installation before;
    for (const SystemPackage& package : present) before.index.add(package);
    for (const NamedPackage& one : after.named) before.index.add(one.record);
    std::vector<const SystemPackage*> outdated;
    for (const NamedPackage& one : after.named) {
      for (const Dependency& dependency : one.record.required) {
        if (!before.meeting(one.record, dependency).empty()) continue;
        for (const Relation& relation : dependency) {
          for (const SystemPackage* old : before.index.offering(relation.name, one.record.architecture)) {
            add_once(outdated, old);
            notes_[one.archive].push_back(fact::is_outdated(old->name));
          }
        }
      }
    }
    for (const SystemPackage& package : present) {
      if (!has(outdated, &package)) {
        after.index.add(after.others.emplace_back(package));
        continue;
      }
      for (const std::string& path : uninstall(package))
        after.owners_of_outdated_files.emplace(base_name(path), package.name);
    }
  }

  Strings uninstall(const SystemPackage& package) {
    Strings records{package.manifest};
    std::string list = package.file_list;
    if (manager_ == Manager::Dpkg) {
      records = {format("{}/{}.list", kDpkgLists, package.name),
                 format("{}/{}:{}.list", kDpkgLists, package.name, package.architecture)};
      for (const std::string& record : records) list += files_->read(record).or_empty().bytes;
    } else if (manager_ != Manager::Pacman) {
      // One file holds all records, and must not claim the new files for the old release.
      records = {database_of(*files_, manager_)};
    }
    Strings removed;
    for (const std::string_view line : tokens(list, "\n")) {
      if (!files_->is_directory(std::string(line))) files_->remove(removed.emplace_back(line));
    }
    for (const std::string& record : records) {
      if (!record.empty()) files_->remove(record);
    }
    return removed;
  }

  // The stand-in keeps its libraries where Debian does, which the loader would prefer.
  void displace_stand_in_library(const std::string& path) {
    if (!stand_in_ || manager_ == Manager::Dpkg ||
        !matches_any_glob("/lib /lib64 /usr/lib /usr/lib64", directory_of(path)))
      return;
    const std::string stub = format("/usr/lib/{}/{}", triplet_of(stand_in_->machine), base_name(path));
    if (is_shared_library_name(base_name(path))) files_->remove(stub);
  }

  OpenPackage place(const UnpackedPackage& package) {
    const ArchiveFile file(package.archive);
    const Unpacker limits(file);
    Installer installer(limits, {.kind = OpenPackage::Kind::SystemPackage,
                                 .archive = package.archive,
                                 .files = files_,
                                 .folder = "/",
                                 .notes = notes_[package.archive],
                                 .least_glibc = least_glibc_of(package.record),
                                 .installation = installation_,
                                 .stand_in = stand_in_});
    // The symlinks come last, so nothing is written through one. dpkg leaves a folder where one would go.
    for (const bool are_symlinks : {false, true}) {
      for (const Member& member : package.payload) {
        const std::string path = '/' + member.name;
        if ((member.kind == MemberKind::Symlink) != are_symlinks) continue;
        if (are_symlinks && files_->link_status(path).or_empty().kind == FileKind::Directory) continue;
        displace_stand_in_library(path);
        installer.place(member, "/", path);
        files_->claim(path, package.archive);
      }
    }
    files_->share_top(package.archive);
    return std::move(installer.package);
  }

  void run_scripts() {
    Strings scripts;
    bool runs_ldconfig = false;
    for (const size_t i : set_.installed) {
      scripts.push_back(packages_[i].script);
      runs_ldconfig |= packages_[i].runs_ldconfig;
    }
    install_alternatives(scripts, *files_);
    if (runs_ldconfig) run_ldconfig(*files_);
  }

  static void finish(const UnpackedPackage& unpacked, OpenPackage& package) {
    Strings symlinks;
    for (const Member& member : unpacked.payload) {
      if (member.kind == MemberKind::Symlink) symlinks.push_back('/' + member.name);
    }
    // Such packages link to each other's files as a matter of course, so only other places are outside.
    confine_symlinks(package, symlinks, {kCodeFolders.begin(), kCodeFolders.end()});
    list_members(package);
    const ArchiveFile file(package.archive);
    Unpacker unpacker(file);
    unpack_jars(unpacker, package);
  }

  const std::vector<UnpackedPackage>& packages_;
  const InstallableSet& set_;
  Manager manager_;
  std::optional<StandIn> stand_in_;
  std::shared_ptr<PackageTree> files_;
  std::shared_ptr<Installation> installation_ = std::make_shared<Installation>();
  std::map<std::string, Facts> notes_;  // By archive.
};

}  // namespace

Failures open_together(const Strings& archives, const FileTree& system, bool may_stand_in,
                       const std::function<void(OpenPackages)>& visit) {
  const auto spool = std::make_shared<Spool>();
  std::vector<UnpackedPackage> unpacked(archives.size());
  std::vector<std::exception_ptr> errors(archives.size());
  parallel_for(archives.size(), [&](size_t i) {
    try {
      const ArchiveFile file(archives[i]);
      Unpacker unpacker(file, spool);
      unpacked[i] = unpack_system_package(unpacker);
    } catch (const std::runtime_error&) {
      errors[i] = std::current_exception();
    }
  });

  Failures failures;
  std::vector<UnpackedPackage> packages;
  std::vector<size_t> positions;
  for (size_t i = 0; i < archives.size(); ++i) {
    if (errors[i]) {
      failures[i] = errors[i];
    } else {
      packages.push_back(std::move(unpacked[i]));
      positions.push_back(i);
    }
  }
  for (const InstallableSet& set : sort_into_sets(packages)) {
    Failures refused;
    OpenPackages opened;
    try {
      for (auto& [i, package] : SetInstaller(packages, set, system, may_stand_in).run(refused))
        opened.emplace(positions[i], std::move(package));
    } catch (const UsageError&) {
      for (const size_t i : set.judged) refused[i] = std::current_exception();
    }
    for (const auto& [i, error] : refused) failures[positions[i]] = error;
    if (!opened.empty()) visit(std::move(opened));
  }
  return failures;
}

OpenPackage open_system_package(const std::string& archive, const FileTree& system, bool may_stand_in) {
  OpenPackages opened;
  const Failures failures =
      open_together({archive}, system, may_stand_in, [&](OpenPackages all) { opened = std::move(all); });
  if (!failures.empty()) std::rethrow_exception(failures.at(0));
  return std::move(opened.at(0));
}

}  // namespace ldwhy
