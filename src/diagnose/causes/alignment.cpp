#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kSmallPage = 4096;
constexpr uint64_t kLargePage = 65536;

// The first segment that cannot be mapped with pages of this size.
const Segment* misfit(const Image& image, uint64_t page_size, bool by_alignment_field) {
  for (const Segment& segment : image.elf->segments()) {
    const bool misplaced = (segment.address - segment.offset) % page_size != 0;
    if (segment.type == PT_LOAD && (misplaced || (by_alignment_field && segment.alignment % page_size != 0)))
      return &segment;
  }
  return nullptr;
}

Fix relink_fix(std::string_view name, uint64_t page_size) {
  return {format("link {} with -Wl,-z,max-page-size={}", name, page_size)};
}

}  // namespace

Explanation alignment(const Inquiry& inquiry, const Attempt& file) {
  if (file.rejection != Rejection::SegmentAlignment && file.rejection != Rejection::SegmentMisplaced)
    return std::nullopt;
  const uint64_t page_size = inquiry.inventory.system.settings.page_size_on(file.binary->machine());
  const std::string_view name = base_name(file.path);
  const Segment* segment = misfit(image_of(file), page_size, file.rejection == Rejection::SegmentAlignment);
  Finding finding{.cause = Cause::Alignment};
  if (segment) {
    finding.evidence.push_back(
        format("{} has a segment with p_offset {:#x}, p_vaddr {:#x} and p_align {:#x}.",
               inquiry.describe(file.path), segment->offset, segment->address, segment->alignment));
  }
  if (segment && segment->alignment < page_size && !misfit(image_of(file), kSmallPage, true)) {
    finding.message = format("{} is laid out for {} KiB pages, but the machine's are {} KiB", name,
                             segment->alignment / 1024, page_size / 1024);
    finding.fixes = {relink_fix(name, page_size),
                     {format("run it on a kernel with {} KiB pages", segment->alignment / 1024)}};
  } else {
    finding.message = format("{} has a segment whose offset and address do not agree", name);
    finding.evidence.emplace_back(
        "A linker does not write that; running strip after an old patchelf is the usual way to get it.");
    finding.fixes = {
        {format("build {} again, and strip it before patchelf or auditwheel edits it, never after", name)},
        relink_fix(name, page_size)};
  }
  return finding;
}

void audit_alignment(const Inquiry& inquiry, std::vector<Finding>& findings) {
  const LoadedObject& target = *inquiry.process.target;
  const uint16_t machine = image_of(target).header->machine;
  const Segment* segment =
      machine == EM_AARCH64 || machine == EM_PPC64 ? misfit(image_of(target), kLargePage, true) : nullptr;
  if (!segment) return;
  Finding finding =
      inquiry.finding(Cause::Alignment, target,
                      format("{} is laid out for {} KiB pages", name_of(target), segment->alignment / 1024));
  finding.severity = Severity::Warning;
  finding.evidence.push_back(format("Many {} kernels use pages of up to 64 KiB, and it will not load there.",
                                    image_of(target).architecture->name));
  finding.fixes.push_back(relink_fix(name_of(target), kLargePage));
  findings.push_back(std::move(finding));
}

}  // namespace ldwhy
