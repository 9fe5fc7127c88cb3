#pragma once

#include <optional>

#include "diagnose/gpu/fit.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/symbol_history.hpp"
#include "loader/target_system.hpp"

// What files ask of a machine. Paths are as the user knows them.
namespace ldwhy {

struct Asker {
  std::string path;
  std::string package{};  // Empty for a file that belongs to none.
  bool operator==(const Asker&) const = default;
};
using Askers = std::vector<Asker>;

// The newest of its series that the machine must have.
struct VersionDemand {
  std::string version;
  std::string library;
  Askers askers{};
  Strings symbols{};       // Those of the first asker.
  std::string declared{};  // The tag or dependency that asks for it, where no file does.
};

struct OutsideLibrary {
  enum class Source : uint8_t { Unknown, System, Requirement, Wheel, Conda, Driver, Vendor, Python };

  std::string name;
  Askers askers{};
  bool is_optional = false;  // Only parts that are opened on request want it.
  Source source = Source::Unknown;
  std::string supplier{};  // The requirement, package or product.
  std::string winget{};    // That product's identifier there.
};

inline constexpr std::string_view kExecutableStack = "executable stack";

struct SystemFit {
  const SystemRelease* system = nullptr;
  Strings lacks{};       // Symbol versions and libraries, "glibc", "musl" or kExecutableStack.
  Strings install{};     // The command that brings the libraries which are not optional.
  Strings unpackaged{};  // Those of them that it leaves out, since no package is known.

  bool is_admitted() const { return lacks.empty(); }
};

// "3.11", "3.13t" and "pypy3.9", oldest first.
struct PythonRange {
  Strings releases{};
  Strings onwards{};  // Each of these and all later ones of its kind. "3" where the first is not known.
  bool operator==(const PythonRange&) const = default;
};

struct PythonDemand {
  PythonRange range;
  Askers askers{};
};

struct TorchDemand {
  Asker asker;
  std::optional<BuiltFor> by_symbols{};
  Strings by_file_names{};  // It has a file for each of these releases.
  std::string declared{};   // A specifier.
};

struct TorchNeeds {
  std::vector<TorchDemand> demands{};
  Strings releases{};  // Those known ones that suit all.
  bool may_be_older = false;
  bool may_be_newer = false;
  std::string included{};  // The release that is among the files.
};

struct GpuRow {
  unsigned capability = 0;
  Fit fit = Fit::Native;  // The worst of the files that are needed,
  Askers worst{};         // and unless it is Native, which those are.
  Askers optional{};      // Parts that have no code for it.
  std::string driver{};   // The oldest that serves this GPU and its code. Empty with Fit::None.
};

struct CudaFile {
  Asker file;
  std::map<CudaTarget, size_t> entries;
};

struct GpuNeeds {
  std::vector<CudaFile> files{};
  Strings targets{};      // sm_80.
  Strings ptx_targets{};  // compute_90.
  std::vector<GpuRow> rows{};
  DriverNeed driver{};  // On the GPU that asks least.
  Askers driver_askers{};
  Strings amd_targets{};
};

// Of the files for one architecture and C library.
struct PlatformNeeds {
  std::string machine;
  std::optional<Libc> libc{};
  bool is_windows = false;
  Askers files{};
  bool is_stray = false;  // A few files in a package or environment that is for another platform.

  std::string cpu_level{};  // Empty unless a file declares one above the baseline.
  Askers cpu_askers{};
  Askers stack_askers{};  // They want an executable stack once the program has started.
  std::vector<VersionDemand> versions{};
  std::string visual_cpp{};  // The oldest release of the 2015-2022 redistributable that will do: "14.38".
  Askers visual_cpp_askers{};
  std::vector<OutsideLibrary> libraries{};
  std::vector<SystemFit> systems{};
  std::vector<PythonDemand> python_demands{};
  PythonRange pythons{};  // Those that suit all.
  TorchNeeds torch{};
  GpuNeeds gpus{};

  // The versions that decide how new these must be. Null if none is asked of the machine.
  const VersionDemand* glibc() const;
  const VersionDemand* libstdcxx() const;
};

struct Needs {
  Strings inputs;
  std::vector<PlatformNeeds> platforms{};  // That of the most files first.
  Strings problems{};                      // What could not be examined.
};

}  // namespace ldwhy
