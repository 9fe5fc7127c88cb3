#include <array>

#include "commands/explain/inference.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

// In each text, @ stands for the file or the module that the message names.
struct Reading {
  Complaint complaint;
  Cause cause;
  std::string_view message;
  std::string_view evidence;
  std::string_view fixes;  // Divided by `|`.
};

constexpr auto kReadings = std::to_array<Reading>({
    {StaticTls, Cause::StaticTls, "@ needs static TLS, and too little is left when it is opened",
     "It uses the initial-exec model for thread-local data. glibc keeps a small reserve for such libraries, "
     "which "
     "those opened earlier use up; musl keeps none.",
     "import or load @ before the others|rebuild @ with -ftls-model=global-dynamic|"
     "with glibc 2.32 or later, set GLIBC_TUNABLES=glibc.rtld.optional_static_tls=16384"},
    {ExecutableStack, Cause::ExecutableStack, "@ asks for an executable stack, which is refused",
     "glibc 2.41 and later no longer grant one to dlopen, and nor do WSL 1 and SELinux. An assembly file "
     "without a "
     ".note.GNU-stack section is the usual reason for the request.",
     "update @, or relink it with -Wl,-z,noexecstack|if it runs no code on the stack, clear the flag with "
     "ldwhy fix --clear-executable-stack --write"},
    {Misaligned, Cause::Alignment, "the segments of @ do not fit that machine's page size",
     "Either it was linked for 4 KiB pages and the kernel has larger ones, or strip or an old patchelf "
     "damaged it.",
     "relink @ with -Wl,-z,max-page-size=65536|if it was stripped after patchelf edited it, strip it first"},
    {NotElf, Cause::DamagedFile, "@ is not an ELF file",
     "It is commonly a Git LFS pointer, a build for macOS or Windows, a linker script, or a symlink that was "
     "copied as text.",
     "install @ again on the machine that runs it|if it comes from a Git repository, run git lfs pull"},
    {TooShort, Cause::DamagedFile, "@ is empty or cut short",
     "A download or a copy stopped early, the disk was full, or a symlink was copied as a small text file.",
     "install @ again, after making room on the disk"},
    {WrongClass, Cause::WrongArchitecture, "@ is for another architecture than the process",
     "A 32-bit and a 64-bit file, or files for two processors, cannot share a process.",
     "install the build of @ that matches the program"},
    {CannotMap, Cause::NoexecMount, "@ cannot be mapped as code",
     "Its file system is commonly mounted noexec, as /tmp often is. A low ulimit -v gives the same message.",
     "keep @ on a file system that allows execution; set TMPDIR if it is unpacked into /tmp"},
    {NotALibrary, Cause::NotLoadable, "@ is a program or an object file, not a shared library", "",
     "link @ with -shared"},
    {CpuLevel, Cause::CpuLevel, "@ was built for a newer processor than the one that runs it",
     "A virtual machine's default processor model often hides the instructions that the host has.",
     "give the virtual machine the host's processor model|use a build or a base image for the baseline "
     "processor"},
    {MissingInterpreter, Cause::MissingInterpreter, "the interpreter that @ names does not exist",
     "The file that is missing is not the program, but its loader or the program of its #! line. A build for "
     "glibc "
     "on Alpine or NixOS does that, and so does a script with CRLF line ends.",
     "use a build of @ for that system's C library and architecture|if it is a script, correct its first "
     "line"},
    {ExecFormat, Cause::WrongArchitecture, "@ is for another architecture, or is not a program", "",
     "use a build of @, or an image, for that machine's architecture|if it is a script, give it a #! line"},
    {OtherRefusal, Cause::Unexplained, "the loader refused @",
     "The reason that it gives is not one that ldwhy knows.", ""},
    {NoInitFunction, Cause::PythonMismatch, "the extension file does not define PyInit_@",
     "Python takes that name from the file's name. The file was renamed, built for Python 2, or hides the "
     "function.",
     "give the module one name in its source and in its build script, and rebuild it"},
    {NoModule, Cause::PythonMismatch, "@ is not there in a form that this Python can import",
     "If it is an extension, it was built for another release of Python, whose tag is in the file's name, or "
     "it was "
     "never built, as when a source folder hides the installed package.",
     "reinstall the package with the interpreter that runs it, and run it from outside its source folder"},
    {NumpyAbi, Cause::VersionSkew, "an extension was built for another release of NumPy",
     "An extension that was built against NumPy 1 does not load under NumPy 2. The last frames of the "
     "traceback name it.",
     "upgrade or rebuild the package that holds the extension|install the NumPy that it was built for, such "
     "as numpy<2"},
    {PageSize, Cause::Alignment, "jemalloc was built for smaller pages than that machine has",
     "It fixes the page size when it is configured, and many aarch64 kernels use 16 or 64 KiB.",
     "rebuild it with --with-lg-page=16, or for Rust with JEMALLOC_SYS_WITH_LG_PAGE=16"},
    {SecondOpenMp, Cause::DuplicateRuntime, "two OpenMP runtimes are in one process",
     "KMP_DUPLICATE_LIB_OK only hides the message.", "install the packages that bring them from one channel"},
    {BusError, Cause::DamagedFile, "the process touched a mapped file beyond its end",
     "A library that is cut short does that, and so does a full /dev/shm.",
     "reinstall the package that was being loaded|in a container, raise --shm-size"},
    {IllegalInstruction, Cause::CpuLevel, "the code uses an instruction that this processor lacks",
     "It was commonly built with AVX or -march=native on a newer machine.",
     "use a build for the baseline processor, or build it on that machine"},
    {SegmentationFault, Cause::Unexplained, "the process crashed, and the line does not say where",
     "If it happens while libraries load, two copies of one runtime or a damaged file are common reasons.",
     ""},
});

void apply_reading(Complaint complaint, const std::string& name, Finding& finding) {
  const Reading& reading = *std::ranges::find(kReadings, complaint, &Reading::complaint);
  finding.cause = reading.cause;
  finding.message = replace_all(reading.message, "@", name);
  finding.root = name;
  if (!reading.evidence.empty()) finding.evidence.emplace_back(reading.evidence);
  for (const std::string_view fix : tokens(reading.fixes, "|"))
    finding.fixes.push_back({replace_all(fix, "@", name)});
}

void inspect_script(const std::string& path, const Image& image, const ThisMachine& here, Finding& finding) {
  const std::string_view line = image.bytes().substr(0, std::min<size_t>(image.bytes().find('\n'), 256));
  const std::vector<std::string_view> words = tokens(line.substr(2), " \t");
  if (words.empty() || here.files.exists(std::string(words[0]))) return;
  const bool has_crlf = words[0].ends_with('\r');
  finding.confidence = Confidence::Proven;
  finding.evidence = {
      has_crlf
          ? format("{} has CRLF line ends, so the kernel looks for a name that ends in a carriage return.",
                   path)
          : format("The first line of {} names {}, which does not exist.", path, words[0])};
  finding.fixes = {
      has_crlf ? Fix{"convert its line ends", "sed -i 's/\\r$//' " + shell_quoted(here.files.shown(path))}
               : Fix{format("install {}, or correct the first line", words[0])}};
}

// This machine may allow what the other one refused, and still the file shows the reason.
void inspect(const PastedError& error, const ThisMachine& here, Finding& finding) {
  const std::string path =
      error.complaint == MissingInterpreter ? here.program_of(error) : here.file_named(error, error.library);
  const Image* image = here.image_at(path);
  if (!image) return;
  if (error.complaint == MissingInterpreter && image->bytes().starts_with("#!")) {
    inspect_script(path, *image, here, finding);
  } else if (error.complaint == ExecutableStack && image->dynamic && image->wants_executable_stack()) {
    finding.confidence = Confidence::Proven;
    finding.evidence.push_back(format("The program headers of {} do ask for one.", here.describe(path)));
    finding.fixes.back() = {
        "if it runs no code on the stack, clear the flag",
        "ldwhy fix --clear-executable-stack --write " + shell_quoted(here.files.shown(path))};
  } else if (const Segment* segment = image->find_segment(PT_LOAD);
             segment && error.complaint == Misaligned) {
    finding.evidence.push_back(format("The segments of {} are aligned for pages of up to {} bytes.",
                                      here.describe(path), segment->alignment));
  }
}

}  // namespace

void infer_from_refusal(const PastedError& error, const ThisMachine& here, Finding& finding) {
  const bool is_of_program = error.complaint == MissingInterpreter || error.complaint == ExecFormat;
  const std::string& path = is_of_program ? error.program : error.library;
  apply_reading(error.complaint, name_or(path, error.complaint == CpuLevel ? "the C library" : "the library"),
                finding);
  finding.object = path;
  if (error.complaint == CpuLevel && !error.detail.empty())
    finding.evidence.push_back(format("It needs {}.", error.detail));
  if (error.complaint == WrongClass && (error.detail == "32" || error.detail == "64"))
    finding.evidence = {format("It is a {}-bit file, and the process is not.", error.detail)};
  inspect(error, here, finding);
}

void infer_from_run(const PastedError& error, Finding& finding) {
  apply_reading(error.complaint, error.symbol, finding);
  if (error.complaint == SecondOpenMp)
    finding.evidence.push_back(format("{} found {} already at work.", error.object, error.library));
}

}  // namespace ldwhy
