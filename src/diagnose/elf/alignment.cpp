#include "diagnose/causes/causes.hpp"
#include "diagnose/elf/faults.hpp"
#include "findings/facts/files.hpp"
#include "loader/elf/image.hpp"
#include "support/format.hpp"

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

Remedy relink(const std::string& path, uint64_t page_size) {
  return remedy::link_with(path, format("-Wl,-z,max-page-size={}", page_size));
}

}  // namespace

Explanation alignment(const Scene& scene, const Attempt& file) {
  if (file.rejection != Rejection::SegmentAlignment && file.rejection != Rejection::SegmentMisplaced)
    return std::nullopt;
  const Image* image = file.binary && image_of(file).elf ? &image_of(file) : nullptr;
  const uint64_t page_size =
      scene.is_from_log ? kLargePage : scene.inventory.system.settings.page_size_on(image->machine());
  const Segment* segment =
      image ? misfit(*image, page_size, scene.is_from_log || file.rejection == Rejection::SegmentAlignment)
            : nullptr;
  Finding finding{.cause = Cause::Alignment,
                  .remedies = {relink(file.path, page_size), remedy::strip_first(file.path)}};
  if (segment)
    finding.add(
        fact::has_segment(scene.describe(file.path), segment->offset, segment->address, segment->alignment));
  if (scene.is_from_log) {
    finding.message = fact::refused(file.path, describe_rejection(file));
    finding.add(fact::usual_misalignment());
  } else if (segment && segment->alignment < page_size && !misfit(*image, kSmallPage, true)) {
    finding.message = fact::is_laid_out_for(file.path, segment->alignment / 1024, page_size / 1024);
    finding.remedies[1] = remedy::use_small_pages(segment->alignment / 1024);
  } else {
    finding.message = fact::has_moved_segment(file.path);
    finding.add(fact::was_stripped_late());
    std::ranges::reverse(finding.remedies);
  }
  return finding;
}

void audit_alignment(const LoadInquiry& inquiry, Findings& findings) {
  const LoadedObject& target = *inquiry.process.target;
  const uint16_t machine = image_of(target).header->machine;
  const Segment* segment =
      machine == EM_AARCH64 || machine == EM_PPC64 ? misfit(image_of(target), kLargePage, true) : nullptr;
  if (!segment) return;
  Finding& finding = findings.emplace_back(inquiry.warning(
      Cause::Alignment, target, fact::is_laid_out_for(target.path, segment->alignment / 1024, 0)));
  finding.add(fact::pages_may_be_larger(target.binary->machine()));
  finding.add(relink(target.path, kLargePage));
}

}  // namespace ldwhy
