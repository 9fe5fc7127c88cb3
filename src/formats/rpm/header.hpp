#pragma once

#include <vector>

#include "support/bytes.hpp"

// Source: rpm's manual, "V4 Package format" and "RPM Tags".
namespace ldwhy {

enum class RpmTag : uint16_t {
  Name = 1000,
  Version = 1001,
  Release = 1002,
  Epoch = 1003,
  Architecture = 1022,
  PostInstall = 1024,
  FileFlags = 1037,
  ProvideName = 1047,
  RequireFlags = 1048,
  RequireName = 1049,
  RequireVersion = 1050,
  ConflictFlags = 1053,
  ConflictName = 1054,
  ConflictVersion = 1055,
  ObsoleteName = 1090,
  SourcePackage = 1106,
  ProvideFlags = 1112,
  ProvideVersion = 1113,
  ObsoleteFlags = 1114,
  ObsoleteVersion = 1115,
  FolderIndexes = 1116,
  BaseNames = 1117,
  FolderNames = 1118,
  PayloadCompressor = 1125,
  PostTransaction = 1152,
  LongFileSizes = 5008,
  RecommendName = 5046,
  RecommendVersion = 5047,
  RecommendFlags = 5048,
  SuggestName = 5049,
  SuggestVersion = 5050,
  SuggestFlags = 5051,
};

// The tagged values that describe a package. The views point into its bytes. All throws FormatError.
class RpmHeader {
 public:
  // As a database holds it, without a magic number. More may follow it.
  explicit RpmHeader(std::string_view bytes);

  uint64_t size() const;
  bool has(RpmTag tag) const { return !entry_of(tag).empty(); }
  // Each is empty if the tag is absent.
  std::string_view text(RpmTag tag) const;
  std::vector<std::string_view> texts(RpmTag tag) const;
  std::vector<uint32_t> numbers(RpmTag tag) const;

 private:
  Bytes entry_of(RpmTag tag) const;

  Bytes index_;
  Bytes data_;
};

inline bool has_rpm_magic(std::string_view head) { return head.starts_with("\xed\xab\xee\xdb"); }

struct RpmFile {
  RpmHeader header;
  std::string_view payload;  // A cpio archive, usually compressed.
};
RpmFile read_rpm_file(std::string_view bytes);

}  // namespace ldwhy
