#include <utility>

#include "diagnose/scan_candidates.hpp"
#include "files/unpacker.hpp"
#include "formats/signatures.hpp"
#include "knowledge/file_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// Unlike damage, this leaves something unread that others can unpack.
class PastLimit : public FormatError {
 public:
  PastLimit() : FormatError("the archive", "is too large, or nested too deeply, to be looked through") {}
};

bool is_native_code(std::string_view name, std::string_view head, CodeFor systems) {
  if (name == "oci-layout" || name == "layer.tar") return true;
  const Content container = container_by_name(name);
  if (container == Content::Package || container == Content::OtherPackage) return !name.ends_with(".whl");
  if (has_elf_magic(head)) return starts_like_machine_code(head);
  const auto foreign = identify_foreign_code(head);
  return systems == CodeFor::AnySystem && foreign && foreign->is_native && !foreign->is_program;
}

class Survey {
 public:
  Survey(uint64_t size, CodeFor systems)
      : systems_(systems), room_(Unpacker::kAlwaysAllowedBytes + Unpacker::kMostCompression * size) {}

  bool finds_code(std::string_view name, std::string_view bytes, int depth) {
    if (depth > kDeepest) throw PastLimit();
    if (bytes.starts_with("#!")) bytes = payload_of_script(bytes);
    if (has_elf_magic(bytes)) return true;
    try {
      return !bytes.empty() && finds_code_in_members(bytes, depth);
    } catch (const PastLimit&) {
      throw;
    } catch (const FormatError&) {
      // What only started like an archive, and does not claim to be one.
      if (container_by_name(name) == Content::Nothing) return false;
      throw;
    }
  }

 private:
  static constexpr int kDeepest = 8;
  static constexpr uint64_t kMostBytesHeld = uint64_t{1} << 30;
  static constexpr uint64_t kCostOfMember = 4096;

  void spend(uint64_t size) {
    if (size > room_) throw PastLimit();
    room_ -= size;
  }

  bool finds_code_in_members(std::string_view bytes, int depth) {
    for (ArchiveReader reader(bytes); const auto header = reader.next_member();) {
      spend(std::max(header->size, kCostOfMember));
      // Classes come by the hundred thousand.
      if (header->kind != MemberKind::File || header->name.ends_with(".class")) continue;
      const std::string_view name = base_name(header->name);
      const std::string_view head = reader.peek();
      if (is_native_code(name, head, systems_)) return true;
      const bool may_be_archive =
          may_be_tar(head) || starts_like_archive(head) || (head.starts_with("#!") && may_be_installer(name));
      if (!may_be_archive && container_by_name(name) == Content::Nothing) continue;
      // A zip or 7z file is read from its end, so it is held whole.
      std::string inner;
      while (const auto block = reader.next_block()) {
        spend(block->bytes.size());
        if (held_ + inner.size() > kMostBytesHeld) throw PastLimit();
        inner += block->bytes;
      }
      const uint64_t before = std::exchange(held_, held_ + inner.size());
      if (finds_code(name, inner, depth + 1)) return true;
      held_ = before;
    }
    return false;
  }

  CodeFor systems_;
  uint64_t room_;
  uint64_t held_ = 0;
};

}  // namespace

bool holds_native_code(std::string_view name, std::string_view bytes, CodeFor systems) {
  return Survey(bytes.size(), systems).finds_code(name, bytes, 0);
}

}  // namespace ldwhy
