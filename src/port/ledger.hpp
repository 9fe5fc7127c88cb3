#pragma once

#include <map>
#include <set>

#include "support/text.hpp"

// What the files of one build know of the parameters, fields and macros that they share. Each has a key that
// is the same in every file.
namespace ldwhy::port {

enum class Trait : uint8_t {
  // Of the bytes behind a pointer.
  Defined,     // The body of its function is in the build.
  Entry,       // A parameter for bytes, which are foreign unless the build itself supplies them.
  Given,       // A call in the build supplies them.
  Foreign,     // They have a meaning outside the program's memory.
  Untyped,     // That, or no call in the build says what they are.
  Sent,        // They reach a file, a socket or a digest.
  SentByName,  // Only the function's name says so, which counts if its body is not in the build.
  Received,    // They are filled from a file or a socket.
  ReceivedByName,
  Reordered,      // They are handled under a test of the byte order.
  TakenAs16Bits,  // Whoever supplies them, they are accessed as one number of this width.
  TakenAs32Bits,
  TakenAs64Bits,
  // Of a field.
  Converted,     // It is given to a conversion, or is given the result of one.
  LittleEndian,  // It is stored so, and converted at most uses. So may a struct be.
  MayBeFixed,    // It holds a fixed order, at least some of the time.
  Set,           // It is given a value by name.
  Native,        // It holds a value in the machine's own order, at least some of the time.
  Negative,  // It is a plain char, and is given a value that is negative on x86. So may a function's result
             // be.
  // Of a function.
  AlwaysSwaps,
};

Trait taken_as(long long width);

// What one file contributes.
struct Testimony {
  std::set<std::pair<std::string, Trait>> traits{};
  std::set<std::pair<std::string, std::string>> flows{};  // The bytes behind the first go to the second.
};

// What the whole build must show for a finding to stand.
struct Proviso {
  enum Walk : uint8_t { Here, Onward, Back };
  Strings keys{};
  Trait trait = Trait::Defined;
  Walk walk = Here;       // Along the flows.
  bool is_wanted = true;  // Otherwise none of the keys may have the trait.
};

class Ledger {
 public:
  void add(const Testimony& testimony);
  bool holds(const Proviso& proviso) const;

 private:
  using Flows = std::map<std::string, Strings>;

  bool has_trait(const std::string& key, Trait trait) const;

  std::set<std::pair<std::string, Trait>> traits_;
  Flows onward_;
  Flows back_;
};

}  // namespace ldwhy::port
