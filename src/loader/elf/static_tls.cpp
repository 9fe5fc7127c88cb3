#include "loader/elf/static_tls.hpp"

#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kFixedSurplus = 1664;
constexpr uint64_t kSurplusPerNamespace = 288;
constexpr uint64_t kDefaultNamespaces = 4;
constexpr uint64_t kMostNamespaces = 16;
constexpr uint64_t kDefaultOptionalSurplus = 512;
constexpr uint64_t kRseqArea = 32;

const Segment* tls_block(const LoadedObject& object) {
  const Segment* block = image_of(object).find_segment(PT_TLS);
  return block && block->memory_size != 0 ? block : nullptr;
}

}  // namespace

// Offsets count away from the thread pointer. Below it a block's far end must be aligned, above it the near
// one.
uint64_t StaticTls::end_after(uint64_t start, const Segment& block) const {
  const uint64_t alignment = std::max<uint64_t>(block.alignment, 1);
  const uint64_t skew = block.address % alignment;
  if (grows_down_) return round_up(start + block.memory_size + skew, alignment) - skew;
  return round_up(start + alignment - skew, alignment) + skew - alignment + block.memory_size;
}

StaticTls::StaticTls(const ElfProcess& process)
    : grows_down_(process.runtime->architecture.tls_below_thread_pointer),
      used_(process.runtime->architecture.thread_control_block),
      alignment_(process.runtime->architecture.tls_alignment) {
  const uint64_t control_block_alignment = alignment_;
  uint64_t gap_start = 0;
  uint64_t gap_end = 0;
  for (const LoadedObject& object : process.objects) {
    const Segment* block = tls_block(object);
    if (!block) continue;
    alignment_ = std::max(alignment_, block->alignment);
    if (const uint64_t end = end_after(gap_start, *block); end <= gap_end) {
      gap_start = end;
      continue;
    }
    const uint64_t end = end_after(used_, *block);
    if (end - block->memory_size - used_ > gap_end - gap_start) {
      gap_start = used_;
      gap_end = end - block->memory_size;
    }
    used_ = end;
  }

  const LoaderProfile& profile = process.profile();
  uint64_t surplus = profile.is_musl() ? 0 : kFixedSurplus;
  optional_allowance_ = surplus;
  if (profile.tunable_static_tls) {
    const Variables& variables = process.trusted_variables();
    optional_allowance_ =
        variables.tunable("glibc.rtld.optional_static_tls").value_or(kDefaultOptionalSurplus);
    uint64_t namespaces = variables.tunable("glibc.rtld.nns").value_or(0);
    if (namespaces == 0 || namespaces > kMostNamespaces) namespaces = kDefaultNamespaces;
    namespaces += tokens(variables.get("LD_AUDIT"), ":").size();
    surplus = kSurplusPerNamespace * namespaces + optional_allowance_;
  }
  if (profile.rseq_area_in_static_tls) used_ = round_up(used_, kRseqArea) + kRseqArea;
  limit_ = profile.is_musl() ? used_
                             : round_up(used_ + surplus, grows_down_ ? alignment_ : control_block_alignment);
}

std::optional<uint64_t> StaticTls::place(const LoadedObject& object, bool is_required) {
  const Segment* block = tls_block(object);
  if (!block) return 0;
  if (block->alignment > alignment_ || block->memory_size > free_bytes()) return std::nullopt;
  const uint64_t taken = end_after(used_, *block) - used_;
  if (taken > free_bytes() || (!is_required && taken > optional_allowance_)) return std::nullopt;
  if (!is_required) optional_allowance_ -= taken;
  used_ += taken;
  placed_.insert(object);
  return taken;
}

}  // namespace ldwhy
