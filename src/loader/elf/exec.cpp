#include "loader/elf/steps.hpp"
#include "loader/elf/store.hpp"
#include "os/this_process.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// On another machine the user is taken to be an ordinary one.
bool gains_privileges(const TargetSystem& system, const LoadedObject& program) {
  const FileStatus& status = image_of(program).status;
  const bool elsewhere = system.settings.is_elsewhere;
  static const uint32_t user = own_user();
  if ((status.mode & kSetsUser) && (elsewhere || status.owner != user)) return true;
  if ((status.mode & kSetsGroup) && (status.mode & kGroupRuns) && (elsewhere || status.group != own_group()))
    return true;
  return (elsewhere || user != 0) && system.files.has_capabilities(program.path);
}

bool can_run(const TargetSystem& system, const Architecture* architecture) {
  if (!architecture) return false;
  const auto runs_on = [&](const Architecture* machine) {
    return machine &&
           (machine == architecture || (machine->machine == EM_X86_64 && architecture->machine == EM_386) ||
            (machine->machine == EM_AARCH64 && architecture->machine == EM_ARM));
  };
  if (!system.settings.is_elsewhere && runs_on(find_architecture(native_machine()))) return true;
  const auto present = elf_of(system).architectures();
  return std::ranges::any_of(present, runs_on) || (present.empty() && system.settings.is_elsewhere);
}

const Runtime* follow_nix_ld(ElfProcess& process, const Image& program, const std::string& path) {
  const ElfSystem& system = elf_of(process.system);
  const Image* file = system.images.open(path).or_empty();
  if (!file || !program.architecture || !is_nix_ld(*file)) return nullptr;
  const Forwarding forwarding =
      forwarding_of_nix_ld(process.system.settings.variables, *program.architecture);
  process.forwarded_library_path = forwarding.library_path;
  return system.runtime_at(forwarding.loader);
}

void choose_interpreter(ElfProcess& process, const LoadedObject& program, const std::string& path) {
  const TargetSystem& system = process.system;
  const Runtime* runtime = elf_of(system).runtime_at(path);
  if (!runtime) runtime = follow_nix_ld(process, image_of(program), path);

  if (runtime && runtime->image.fits_with(image_of(program))) {
    process.runtime = runtime;
    return;
  }
  if (!can_run(system, image_of(program).architecture)) {
    process.faults.push_back({.kind = FaultKind::NoLoaderForMachine, .object = &program});
    return;
  }
  const FaultKind kind =
      system.files.exists(path) ? FaultKind::UnknownInterpreter : FaultKind::MissingInterpreter;
  process.faults.push_back({.kind = kind, .object = &program, .detail = path});
  // Going on under the standard loader of the same family shows what else would fail.
  const Libc family = contains(base_name(path), "musl") ? Libc::Musl : Libc::Glibc;
  runtime = elf_of(system).standard_runtime(image_of(program), family);
  if (runtime && runtime->profile.libc == family && linked_libc(image_of(program)) == family)
    process.runtime = runtime;
}

void start_real_program(ElfProcess& process, const std::string& path) {
  const TargetSystem& system = process.system;
  const Image& image = elf_of(system).images.open_named(path);
  LoadedObject& program = process.objects.emplace_back(LoadedObject{.binary = &image, .path = path});
  const auto refuse = [&](Rejection rejection) {
    process.faults.push_back({.kind = FaultKind::BadProgram, .object = &program, .rejection = rejection});
  };
  const Rejection rejection = vet_program(image, system.settings.page_size_on(image.machine()));
  if (rejection != Rejection::None) return refuse(rejection);
  if (elf_of(system).is_mounted_noexec(path)) refuse(Rejection::NoexecMount);
  if (!(image.status.mode & kAnyoneRuns)) {
    process.faults.push_back(
        {.kind = FaultKind::NotExecutable, .effect = Effect::Warning, .object = &program});
  }
  try {
    if (const auto interpreter = image.elf->interpreter(); interpreter && image.dynamic) {
      choose_interpreter(process, program, std::string(*interpreter));
    } else if (!can_run(system, image.architecture)) {
      process.faults.push_back({.kind = FaultKind::NoLoaderForMachine, .object = &program});
    }
  } catch (const FormatError& error) {
    process.faults.push_back({.kind = FaultKind::Damaged, .object = &program, .detail = error.what()});
  }
  if (!process.runtime) return;
  process.secure = gains_privileges(system, program);
  program.origin = std::string(directory_of(system.files.canonical(path)));
}

void start_stand_in(ElfProcess& process, const std::string& library_path) {
  const TargetSystem& system = process.system;
  const Image& library = elf_of(system).images.open_named(library_path);
  process.runtime = store_runtime_for(system, library, library_path);
  if (!process.runtime)
    process.runtime = elf_of(system).standard_runtime(library, linked_libc(library).value_or(Libc::Glibc));
  if (process.runtime) {
    process.objects.push_back({.binary = &process.runtime->bare_host, .path = ""});
    return;
  }
  const LoadedObject& object =
      process.objects.emplace_back(LoadedObject{.binary = &library, .path = library_path});
  const Rejection rejection = vet_program(library, 1);
  const FaultKind kind = rejection == Rejection::None ? FaultKind::NoLoaderForMachine : FaultKind::BadProgram;
  process.faults.push_back({.kind = kind, .object = &object, .rejection = rejection});
}

}  // namespace

void execute_program(ElfProcess& process, const Scenario& scenario) {
  if (scenario.program.empty()) {
    start_stand_in(process, scenario.openings.back().name);
  } else {
    start_real_program(process, scenario.program);
  }
}

}  // namespace ldwhy
