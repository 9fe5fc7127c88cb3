#pragma once

#include <forward_list>

#include "formats/elf/ld_cache.hpp"
#include "loader/elf/processor.hpp"
#include "loader/rejection.hpp"

namespace ldwhy {

// Which objects answered an image's references last time. Any scope that holds them all answers the same
// references again, so that a scan looks up the imports of a common library once.
struct KnownProviders {
  std::vector<const Image*> images;
  std::vector<uint32_t> other_references;  // Positions in the image's list that must be looked up each time.
  std::vector<uint32_t> open_references;   // Those that no object answered, and one of another scope may.
  // For each library that has been in some scope since, which of those it answers.
  std::unique_ptr<Memo<std::vector<bool>, const Image*>> later_answers;
};

// What a loader makes of the file at a path, whichever process asks.
struct VettedFile {
  IoResult<const Image*> image;
  Rejection of_header = Rejection::None;
  Rejection of_mapping = Rejection::None;
};

// One loader of the target machine, with what it would read before loading anything.
class Runtime {
 public:
  Runtime(const TargetSystem& system, std::string loader_path, const Image& loader_image,
          LoaderProfile loader_profile);

  std::string path;
  const Image& image;
  const Architecture& architecture;
  LoaderProfile profile;
  Processor processor;
  uint64_t page_size;
  uint32_t kernel;
  Strings system_preloads;
  Image bare_host;

  VettedFile vet(const std::string& file_path) const;
  const LdCache& cache() const { return cache_; }
  // The one path that the cache offers for a name, or nothing.
  std::string_view ask_cache(std::string_view name) const;
  // The same, opened and vetted once for all processes.
  struct CachedFile {
    std::string_view path;
    VettedFile file;
  };
  const CachedFile& open_from_cache(std::string_view name) const;
  // The folders to try for one entry of a search path: its capability subfolders that exist, then itself.
  const Strings& folders_to_try(const std::string& entry) const;

  // The latest that were remembered, or null.
  const KnownProviders* known_providers(const Image& user) const;
  const KnownProviders& remember_providers(const Image& user, KnownProviders providers) const;

 private:
  // Earlier answers are kept, since another thread may be reading one.
  struct ProviderHistory {
    std::atomic<const KnownProviders*> latest = nullptr;
    std::mutex mutex;
    std::forward_list<KnownProviders> all;
  };

  bool suits_processor(const CacheEntry& entry) const;

  const TargetSystem& system_;
  FileContent cache_file_;
  LdCache cache_;
  Memo<CachedFile> cached_files_;
  Memo<Strings> folders_to_try_;
  Memo<std::unique_ptr<ProviderHistory>, const Image*> providers_;
};

// The checks of the header, which come before the file is compared with those already loaded.
Rejection vet_header(const Image& file, const Runtime& runtime);
// The checks of mapping a library.
Rejection vet_mapping(const Image& file, const Runtime& runtime);
// What the kernel requires of a program.
Rejection vet_program(const Image& file, uint64_t page_size);

// The paths by which programs name their loader.
Strings interpreters_of(const Architecture& architecture, Libc preferred);

// What the target machine holds for ELF processes.
class ElfSystem {
 public:
  explicit ElfSystem(const TargetSystem& system) : images(system.files), system_(system) {}

  ImageCache images;

  // Null if `loader_path` is absent, or is not a loader that ldwhy knows.
  const Runtime* runtime_at(const std::string& loader_path) const;
  // The loader at its standard path for this file's architecture, preferring one C library. On a system
  // that has only a store, the newest there. May be null.
  const Runtime* standard_runtime(const Image& file, Libc preferred) const;
  const Runtime* newest_in_store(const Image& file, Libc preferred) const;
  bool has_store() const;
  // The newest loader of each architecture, if the machine has loaders only in a store. Otherwise none.
  const std::vector<const Runtime*>& runtimes_of_store_system() const;
  // The architectures that have a loader here.
  std::vector<const Architecture*> architectures() const;
  bool is_mounted_noexec(const std::string& path) const;

 private:
  std::vector<const Architecture*> standard_architectures() const;
  const Strings& store_loaders() const;

  const TargetSystem& system_;
  Lazy<bool> has_store_;
  Lazy<Strings> store_loaders_;
  Lazy<std::vector<const Runtime*>> runtimes_of_store_system_;
  Memo<std::unique_ptr<Runtime>> runtimes_;
  Memo<bool> noexec_by_path_;
  Memo<bool> noexec_by_folder_;
  Memo<Strings, const Architecture*> glibc_first_;
  Memo<Strings, const Architecture*> musl_first_;
};

const ElfSystem& elf_of(const TargetSystem& system);

}  // namespace ldwhy
