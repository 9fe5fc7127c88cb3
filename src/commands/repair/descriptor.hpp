#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ldwhy {

// An open file. Each failure throws std::system_error with `name`.
class Descriptor {
 public:
  // `number` is the result of the call that opened it.
  Descriptor(int number, std::string name);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }
  void require(bool succeeded) const;
  void write_at(uint64_t offset, std::string_view bytes) const;

 private:
  int number_;
  std::string name_;
};

}  // namespace ldwhy
