#include "formats/signatures.hpp"

#include "files/archive_reader.hpp"
#include "formats/binary.hpp"
#include "formats/elf/file.hpp"
#include "formats/pe/file.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kMacOs = "macOS (Mach-O)";
constexpr std::string_view kUniversalMagic = "\xca\xfe\xba\xbe";

bool is_thin_mach_o(std::string_view head) {
  return head.starts_with("\xcf\xfa\xed\xfe") || head.starts_with("\xce\xfa\xed\xfe");
}

// A Java class has the same magic number, and there its release, from 45 up, stands for the count of slices.
bool is_universal_mach_o(std::string_view head) {
  constexpr uint32_t kOldestJava = 45;
  return head.starts_with(kUniversalMagic) && head.size() >= 8 &&
         Bytes(head, std::endian::big).u32(4, "nfat_arch") < kOldestJava;
}

bool is_mach_o_program(std::string_view slice) {
  constexpr uint32_t kExecute = 2;
  return slice.size() >= 16 && Bytes(slice, std::endian::little).u32(12, "filetype") == kExecute;
}

ForeignCode identify_universal(std::string_view bytes) {
  const size_t start = bytes.size() >= 20 ? Bytes(bytes, std::endian::big).u32(16, "offset") : 0;
  return {kMacOs, is_mach_o_program(bytes.substr(std::min(start, bytes.size())))};
}

// From the first fields alone, since this may be only the start of a file.
std::optional<ForeignCode> identify_pe(std::string_view bytes) {
  constexpr uint32_t kSignature = 0x4550;
  constexpr uint16_t kIsDll = 0x2000;
  constexpr uint16_t kWideMagic = 0x20b;
  const Bytes file(bytes, std::endian::little);
  std::optional<ForeignCode> code;
  unless_damaged([&] {
    const uint64_t header = file.u32(60, "e_lfanew");
    if (file.u32(header, "Signature") != kSignature) return;
    code = {"Windows (PE)"};
    code->is_program = (file.u16(header + 22, "Characteristics") & kIsDll) == 0;
    const bool wide = file.u16(header + 24, "Magic") == kWideMagic;
    code->is_native = file.u32(header + (wide ? 248 : 232), "CLRRuntimeHeader") == 0;
  });
  return code;
}

}  // namespace

std::optional<ForeignCode> identify_foreign_code(std::string_view bytes) {
  if (is_thin_mach_o(bytes)) return ForeignCode{kMacOs, is_mach_o_program(bytes)};
  if (is_universal_mach_o(bytes)) return identify_universal(bytes);
  if (bytes.starts_with(std::string_view("\0asm", 4))) return ForeignCode{"WebAssembly", false, false};
  return has_dos_magic(bytes) ? identify_pe(bytes) : std::nullopt;
}

bool starts_like_machine_code(std::string_view head) {
  if (!has_elf_magic(head)) return has_dos_magic(head) || is_thin_mach_o(head) || is_universal_mach_o(head);
  try {
    const uint16_t type = read_elf_header(head).type;
    return type == ET_DYN || type == ET_EXEC;
  } catch (const FormatError&) {
    return true;  // To be reported as damaged.
  }
}

bool is_appimage(std::string_view head) {
  const std::string_view mark = has_elf_magic(head) && head.size() > 8 ? head.substr(8, 3) : "";
  return mark == "AI\1" || mark == "AI\2";
}

bool is_compressed(std::string_view head) {
  return has_compression_magic(head) || head.starts_with("PK\3\4");
}

bool is_lfs_pointer(std::string_view head) {
  return without_byte_order_mark(head).starts_with("version https://git-lfs");
}

bool is_linker_script(std::string_view bytes) {
  const std::string head = replace_all(bytes.substr(0, 4096), " ", "");
  return !has(head, '\0') && (contains(head, "GROUP(") || contains(head, "INPUT("));
}

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes.substr(0, 512), [](char c) {
    return static_cast<unsigned char>(c) < ' ' && !has(kWhitespace, c);
  });
}

}  // namespace ldwhy
