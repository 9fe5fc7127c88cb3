#pragma once

#include <span>
#include <utility>

#include "os/disk.hpp"

namespace ldwhy {

// Owns the number of an open file. A negative one stands for none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    reset(std::exchange(other.number_, -1));
    return *this;
  }
  ~Descriptor() { reset(); }

  void reset(int number = -1);
  operator int() const { return number_; }

 private:
  int number_;
};

// Each failure throws SystemError with `name`. Several threads may read and write at once.
class OpenFile : public Descriptor {
 public:
  // `number` is the result of the call that opened it.
  OpenFile(int number, const std::string& subject);
  static OpenFile for_reading(const std::string& path);
  // These two have no name in any folder, so nothing is left behind if ldwhy is killed.
  static OpenFile temporary_in(const std::string& folder);
  static OpenFile in_memory(const char* label, const std::string& subject, bool is_inherited = false);

  void require(bool succeeded) const;
  std::string path_for_child() const;
  uint64_t size() const;
  void resize(uint64_t size) const;
  size_t read_at(uint64_t offset, std::span<char> room) const;
  void write_at(uint64_t offset, std::string_view bytes) const;
  // It shows later writes, and outlives the file.
  FileContent map(uint64_t offset, uint64_t size) const;

  std::string name;
};

}  // namespace ldwhy
