#include "loader/elf/elf_system.hpp"

#include "loader/elf/store.hpp"
#include "os/this_process.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

uint32_t running_kernel(const Variables& variables) {
  const std::string release = describe_kernel().release;
  const std::string_view assumed = variables.get("LD_ASSUME_KERNEL");
  std::vector<std::string_view> parts = split(assumed.empty() ? release : assumed, ".-+_");
  parts.resize(3);
  const auto part = [&](size_t i) {
    return static_cast<uint32_t>(std::min<uint64_t>(parse_number(parts[i]).value_or(0), 255));
  };
  return kernel_version(part(0), part(1), part(2));
}

Strings read_system_preloads(const FileTree& files, const std::string& path) {
  Strings names;
  const auto file = files.read(path).or_empty();
  for (const std::string_view line : split(file.bytes, "\n")) {
    for (const std::string_view name : tokens(line.substr(0, line.find('#')), " \t:"))
      names.emplace_back(name);
  }
  return names;
}

Strings standard_loader_paths(const Architecture& architecture, Libc preferred) {
  Strings paths = interpreters_of(architecture, preferred);
  // A sysroot may lack the /lib64 symlink, or hold only /usr.
  for (const std::string_view standard : architecture.glibc_interpreters) {
    for (const std::string& folder :
         {format("/lib/{}", architecture.triplet), format("/usr/lib/{}", architecture.triplet),
          std::string("/usr/lib64"), std::string("/lib"), std::string("/usr/lib")}) {
      add_once(paths, join_path(folder, base_name(standard)));
    }
  }
  return paths;
}

}  // namespace

Strings interpreters_of(const Architecture& architecture, Libc preferred) {
  Strings paths(architecture.glibc_interpreters.begin(), architecture.glibc_interpreters.end());
  paths.insert(preferred == Libc::Musl ? paths.begin() : paths.end(),
               format("/lib/ld-musl-{}.so.1", architecture.musl_name));
  return paths;
}

uint64_t MachineSettings::page_size_on(std::string_view machine) const {
  if (page_size) return page_size;
  return machine == native_machine() ? own_page_size() : 4096;
}

Runtime::Runtime(const TargetSystem& system, std::string loader_path, const Image& loader_image,
                 LoaderProfile loader_profile)
    : path(std::move(loader_path)),
      image(loader_image),
      architecture(*loader_image.architecture),
      profile(std::move(loader_profile)),
      processor(describe_processor(architecture, profile, system.settings.cpu_level)),
      page_size(system.settings.page_size_on(architecture.name)),
      kernel(running_kernel(system.settings.variables)),
      bare_host(*loader_image.header, profile.is_musl() ? "libc.so" : "libc.so.6"),
      system_(system) {
  if (profile.is_musl()) return;
  system_preloads = read_system_preloads(system.files, profile.preload_path);
  cache_file_ = system.files.read(profile.cache_path).or_empty();
  if (cache_file_.bytes.empty()) return;
  // The loader silently does without a cache that it cannot read.
  cache_ = unless_damaged(
      [&] { return LdCache(cache_file_.bytes, architecture.order, architecture.machine == EM_386 ? 4 : 8); });
}

bool Runtime::suits_processor(const CacheEntry& entry) const {
  if (profile.checks_kernel_note && entry.oldest_kernel > kernel) return false;
  if (entry.is_in_hwcaps_folder()) {
    return profile.hwcaps_folders && has(processor.hwcaps_folders, entry.hwcaps_folder) &&
           (processor.x86_level == 0 || entry.x86_level() < static_cast<uint32_t>(processor.x86_level));
  }
  if (entry.capabilities == 0) return true;
  // ldconfig sets one bit for each of the folder's last components, so those name what the entry requires.
  std::string_view folder = directory_of(entry.path);
  for (int bits = std::popcount(entry.capabilities); bits > 0; --bits, folder = directory_of(folder)) {
    if (!has(processor.capability_folders, base_name(folder))) return false;
  }
  return true;
}

std::string_view Runtime::ask_cache(std::string_view name) const {
  std::string_view best;
  size_t best_rank = processor.hwcaps_folders.size() + 1;
  try {
    for (const CacheEntry& entry : cache_.find(name)) {
      if (!has(architecture.cache_flags, entry.flags) || !suits_processor(entry)) continue;
      const auto rank = static_cast<size_t>(std::ranges::find(processor.hwcaps_folders, entry.hwcaps_folder) -
                                            processor.hwcaps_folders.begin());
      if (rank < best_rank) {
        best = entry.path;
        best_rank = rank;
      }
    }
  } catch (const FormatError&) {
    return {};  // So does the loader, on an entry whose offsets are out of range.
  }
  return best;
}

const Runtime::CachedFile& Runtime::open_from_cache(std::string_view name) const {
  return cached_files_.get(name, [&] {
    const std::string_view offered = ask_cache(name);
    return CachedFile{offered, offered.empty() ? VettedFile() : vet(std::string(offered))};
  });
}

const Strings& Runtime::folders_to_try(const std::string& entry) const {
  return folders_to_try_.get(entry, [&] {
    Strings folders;
    // The loader notes that an absolute folder is missing, but tries a relative one every time.
    if (is_absolute(entry) && !system_.files.is_directory(entry)) return folders;
    std::string_view missing;
    for (const std::string& subfolder : processor.capability_folders) {
      const std::string_view top = std::string_view(subfolder).substr(0, subfolder.find('/'));
      if (top == missing) continue;
      if (!system_.files.is_directory(join_path(entry, top))) {
        missing = top;
      } else if (std::string folder = join_path(entry, subfolder); system_.files.is_directory(folder)) {
        folders.push_back(std::move(folder));
      }
    }
    folders.push_back(entry);
    return folders;
  });
}

const KnownProviders* Runtime::known_providers(const Image& user) const {
  const auto* history = providers_.if_ready(&user);
  return history ? (*history)->latest.load() : nullptr;
}

const KnownProviders& Runtime::remember_providers(const Image& user, KnownProviders providers) const {
  ProviderHistory& history = *providers_.get(&user, [] { return std::make_unique<ProviderHistory>(); });
  const auto lock = lock_awake(history.mutex);
  history.latest = &history.all.emplace_front(std::move(providers));
  return history.all.front();
}

const Runtime* ElfSystem::runtime_at(const std::string& loader_path) const {
  const auto create = [&]() -> std::unique_ptr<Runtime> {
    const auto image = images.open(loader_path);
    auto profile = image ? detect_profile(**image, loader_path, system_.files) : std::nullopt;
    return profile ? std::make_unique<Runtime>(system_, loader_path, **image, std::move(*profile)) : nullptr;
  };
  return runtimes_.get(loader_path, create).get();
}

const Runtime* ElfSystem::standard_runtime(const Image& file, Libc preferred) const {
  if (!file.architecture) return nullptr;
  const auto& paths = (preferred == Libc::Musl ? musl_first_ : glibc_first_).get(file.architecture, [&] {
    return standard_loader_paths(*file.architecture, preferred);
  });
  for (const std::string& path : paths) {
    if (const Runtime* runtime = runtime_at(path); runtime && runtime->image.fits_with(file)) return runtime;
  }
  return runtimes_of_store_system().empty() ? nullptr : newest_in_store(file, preferred);
}

bool ElfSystem::has_store() const {
  return has_store_.get([&] { return ldwhy::has_store(system_.files); });
}

const Strings& ElfSystem::store_loaders() const {
  return store_loaders_.get([&] { return loaders_in_stores(system_); });
}

const Runtime* ElfSystem::newest_in_store(const Image& file, Libc preferred) const {
  const Runtime* other = nullptr;
  for (const std::string& path : store_loaders()) {
    const Runtime* runtime = runtime_at(path);
    if (!runtime || !runtime->image.fits_with(file)) continue;
    if (runtime->profile.libc == preferred) return runtime;
    if (!other) other = runtime;
  }
  return other;
}

const std::vector<const Runtime*>& ElfSystem::runtimes_of_store_system() const {
  return runtimes_of_store_system_.get([&] {
    std::vector<const Runtime*> newest;
    if (!has_store() || !standard_architectures().empty()) return newest;
    for (const std::string& path : store_loaders()) {
      if (const Runtime* runtime = runtime_at(path))
        add_once(newest, newest_in_store(runtime->image, Libc::Glibc));
    }
    return newest;
  });
}

std::vector<const Architecture*> ElfSystem::architectures() const {
  std::vector<const Architecture*> present = standard_architectures();
  for (const Runtime* runtime : runtimes_of_store_system()) add_once(present, &runtime->architecture);
  return present;
}

std::vector<const Architecture*> ElfSystem::standard_architectures() const {
  std::vector<const Architecture*> present;
  for (const Architecture& architecture : known_architectures()) {
    for (const std::string& path : standard_loader_paths(architecture, Libc::Glibc)) {
      if (const Runtime* runtime = runtime_at(path)) add_once(present, &runtime->architecture);
    }
  }
  return present;
}

bool ElfSystem::is_mounted_noexec(const std::string& path) const {
  return noexec_by_path_.get(path, [&] {
    // One answer serves the files of a folder that are on one device.
    const auto image = images.open(path);
    const std::string key =
        image ? join_path(directory_of(path), std::to_string((*image)->status.id.device)) : path;
    return noexec_by_folder_.get(key, [&] { return system_.files.is_mounted_noexec(path); });
  });
}

}  // namespace ldwhy
