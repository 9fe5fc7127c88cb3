#include <array>

#include "commands/explain/inference.hpp"
#include "formats/ar_archive.hpp"
#include "formats/elf/sections.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

void conclude(Finding& finding, Cause cause, std::string message, std::vector<Fix> fixes) {
  finding.cause = cause;
  finding.root = message;
  finding.message = std::move(message);
  finding.fixes = std::move(fixes);
}

void prove(Finding& finding, std::string sentence) {
  finding.confidence = Confidence::Proven;
  finding.evidence.push_back(std::move(sentence));
}

// `libfoo.a(bar.o)` lies in libfoo.a.
std::string container_of(const std::string& input) { return input.substr(0, input.find('(')); }

// Throws FormatError if the file, or a member of it, is damaged.
std::vector<std::string> machines_in(std::string_view bytes) {
  std::vector<std::string> machines;
  const auto add = [&](std::string_view object) {
    if (!has_elf_magic(object)) return;
    const ElfFile elf(object);
    add_once(machines, machine_name(elf.header()));
    const ElfSections sections(elf);
  };
  add(bytes);
  if (has_archive_magic(bytes)) {
    for (const ArchiveMember& member : ArArchive(bytes).members()) add(member.data);
  }
  return machines;
}

void infer_from_bad_input(const PastedError& error, const ThisMachine& here, Finding& finding) {
  const std::string name = name_or(error.library, "an input");
  const bool is_foreign = error.complaint == InputForeign && !contains(error.quotation, "not recognized");
  finding.object = error.library;
  if (is_foreign) {
    conclude(finding, Cause::WrongArchitecture, format("{} is for another architecture than the link", name),
             {{format("build {} with the same compiler as the rest, or use the target's own copy", name)}});
  } else {
    conclude(finding, Cause::DamagedFile, format("{} is cut short, or is not an object file", name),
             {{format("delete {} and build or download it again; after a clone, run git lfs pull", name)}});
  }
  const std::string path = here.file_named(error, error.library);
  const Image* image = here.image_at(path);
  if (!image) return;
  try {
    const std::vector<std::string> machines = machines_in(image->bytes());
    if (is_foreign && !machines.empty())
      prove(finding, format("{} is for {}.", here.describe(path), list_of(machines)));
    if (!is_foreign && machines.empty())
      prove(finding, format("{} has {} and holds no object code.", here.describe(path),
                            count_of(image->bytes().size(), "byte")));
  } catch (const FormatError& damage) {
    if (!is_foreign) prove(finding, format("In {}, {}.", here.describe(path), damage.what()));
  }
}

void infer_from_library_off_the_line(const PastedError& error, const ThisMachine& here, Finding& finding) {
  if (error.library.empty() && !error.symbol.empty()) return infer_from_symbol(error, here, finding);
  const std::string library = name_or(error.library, "a library");
  conclude(finding, Cause::Underlinked, format("{} is used, but is not on the link line", library),
           {{error.library.empty() ? "add that library after the files that use it"
                                   : format("add -l{} after the files that use it", link_name(library))}});
  finding.evidence.emplace_back(
      "The linker met it as another library's dependency, and takes no symbols from those.");
  if (error.symbol.empty()) return;
  finding.symbols = {{.name = error.symbol, .version = error.version}};
  if (const Image* image = here.image_at(error.library);
      image && image->dynamic && exports(*image, error.symbol))
    prove(finding, format("{} defines it.", here.describe(error.library)));
}

void infer_from_unfound_library(const PastedError& error, const ThisMachine& here, Finding& finding) {
  const bool is_input = error.complaint == InputNotFound;
  const std::string name = is_input ? format("lib{}.so", error.library) : error.library;
  const auto& libraries = here.libraries();
  const auto copy = std::ranges::find_if(
      libraries, [&](const NearbyLibrary& library) { return base_name(*library.path).starts_with(name); });
  finding.missing = name;
  if (is_input) {
    conclude(finding, Cause::NotInstalled, format("the linker finds no {} or lib{}.a", name, error.library),
             {{"install the library's development package, or name its folder with -L"}});
  } else {
    const std::string folder =
        copy == libraries.end() ? "FOLDER" : std::string(directory_of(here.files.shown(*copy->path)));
    conclude(finding, Cause::SearchPath,
             format("the linker does not find {}, which {} needs", name, name_or(error.object, "a library")),
             {{format("add -Wl,-rpath-link,{}; -L does not apply to a library's own dependencies",
                      shell_quoted(folder))},
              {format("install {}", name)}});
  }
  if (copy != libraries.end())
    finding.evidence.push_back(format("This machine has {}.", here.describe(*copy->path)));
  const Image* user = is_input ? nullptr : here.image_at(error.object);
  if (user && user->dynamic && user->dynamic->needs(name) && copy != libraries.end())
    prove(finding, format("{} does need it.", here.describe(error.object)));
}

bool is_x86_option(std::string_view option) {
  constexpr std::array kStarts{
      "-msse",    "-mssse",   "-mavx",   "-mfma", "-mf16c",   "-mbmi",    "-mpopcnt", "-mlzcnt", "-maes",
      "-mpclmul", "-mmmx",    "-m32",    "-m64",  "-mcx16",   "-mamx",    "-msha",    "-madx",   "-mfpmath",
      "-mrdrnd",  "-mrdseed", "-mxsave", "-mxop", "-mno-sse", "-mno-avx", "-masm="};
  return std::ranges::any_of(kStarts, [&](const char* start) { return option.starts_with(start); });
}

// Whether a call's arguments mix integer types, which one target may have as the same type and another not.
bool mixes_integer_types(std::string_view call) {
  std::vector<std::string> types;
  const std::string arguments =
      replace_all(replace_all(call.substr(call.find('(') + 1), "const ", ""), "&", "");
  for (const std::string_view argument : tokens(arguments, ",)")) {
    const std::string_view type = trim(argument);
    if (type.ends_with("int") || type.ends_with("long") || type.ends_with("_t") ||
        type.ends_with("size_type"))
      add_once(types, std::string(type));
  }
  return types.size() > 1 || (types.size() == 1 && contains(types[0], "long"));
}

}  // namespace

void infer_from_link(const PastedError& error, const ThisMachine& here, Finding& finding) {
  switch (error.complaint) {
    case UndefinedReference: return infer_from_symbol(error, here, finding);
    case LibraryOffTheLine: return infer_from_library_off_the_line(error, here, finding);
    case DependencyNotFound:
    case InputNotFound: return infer_from_unfound_library(error, here, finding);
    case InputTruncated:
    case InputForeign: return infer_from_bad_input(error, here, finding);
    default: break;
  }
  const std::string input = name_or(container_of(error.object), "an object file");
  conclude(finding, Cause::NotPic, format("{} is not position-independent", input),
           {{format("rebuild {} with -fPIC: CMAKE_POSITION_INDEPENDENT_CODE=ON, or configure --with-pic",
                    input)}});
  if (input.ends_with(".a")) finding.fixes.push_back({"link its shared library instead"});
  if (!error.detail.empty())
    finding.evidence.push_back(
        format("It has an {} relocation, which assumes a fixed address.", error.detail));
}

void infer_from_compiler(const PastedError& error, Finding& finding) {
  const std::string& detail = error.detail;
  if (error.complaint == UnknownOption || error.complaint == MissingHeader) {
    const bool is_x86 = is_x86_option(detail) || detail == "cpuid.h" || detail == "mm_malloc.h" ||
                        detail == "sys/io.h" ||
                        (detail.ends_with("intrin.h") && detail != "intrin.h" && detail != "vecintrin.h");
    conclude(
        finding, is_x86 ? Cause::X86Only : Cause::TargetCompileError,
        format("{} exists only {}", detail, is_x86 ? "on x86" : "for another target or a newer compiler"),
        {{error.complaint == UnknownOption
              ? format("pass {} only where the compiler accepts it, as check_cxx_compiler_flag tells", detail)
              : format("guard the include of {} and its uses by the target, and add a portable path",
                       detail)}});
  } else if (error.complaint == Narrowing && detail.starts_with('-')) {
    conclude(finding, Cause::CharSignedness, "the code takes char to be signed, and on this target it is not",
             {{"write signed char or int8_t"}, {"compile with -fsigned-char"}});
    finding.evidence.push_back(
        format("{} fits a char on x86, but not on Arm, PowerPC, RISC-V or s390x.", detail));
  } else if (error.complaint == Narrowing) {
    conclude(finding, Cause::CharSignedness,
             "the code takes char to be unsigned, and on this target it is not",
             {{"write unsigned char or uint8_t"}});
  } else if (error.complaint == NoSerializer) {
    conclude(finding, Cause::ByteOrder,
             format("dmlc can serialize {} only on a little-endian machine", detail),
             {{"write an enum as its underlying integer, and a struct field by field"}});
  } else if (mixes_integer_types(detail)) {
    conclude(finding, Cause::TypeWidth,
             "the code takes two integer types to be one, and on this target they differ",
             {{"name the type in the call, as in std::min<size_t>(a, b), or cast the arguments"}});
    finding.evidence.push_back(format(
        "The call is {}. size_t and int64_t are long on 64-bit Linux, but not on a 32-bit one.", detail));
  } else {
    conclude(finding, Cause::TargetCompileError, format("nothing declared fits the call {}", detail),
             {{"compare the call with the candidates that the compiler lists; a dependency of another "
               "release, or a type that differs on this target, can cause it"}});
  }
}

}  // namespace ldwhy
