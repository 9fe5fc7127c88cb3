// DGL's NDArray, with its elements in this machine's byte order.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace graphlib {

// The bits of the two 16-bit floats, which C++17 has no type for.
enum class Half : std::uint16_t {};
enum class BrainHalf : std::uint16_t {};

template <class... Element>
using AnyVector = std::variant<std::vector<Element>...>;
using Values = AnyVector<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                         std::uint32_t, std::uint64_t, Half, float, double, BrainHalf>;

struct Tensor {
  std::vector<std::int64_t> shape;
  Values values;
};

// In the file's order, so that a copy has the same bytes.
using NamedTensors = std::vector<std::pair<std::string, Tensor>>;

// "int64", "float32" and so on.
std::string type_name(const Tensor& tensor);

// The elements of a tensor of int32 or int64.
std::vector<std::int64_t> indices_of(const Tensor& tensor);

void save(std::ostream& out, const Tensor& tensor);
void save(std::ostream& out, const NamedTensors& tensors);
void load(std::istream& in, Tensor& tensor);
void load(std::istream& in, NamedTensors& tensors);

// Throws unless the next eight bytes are `expected`.
void expect(std::istream& in, std::uint64_t expected, const char* what);

// Throws for the `size` bytes that were read last.
[[noreturn]] void reject(std::istream& in, std::uint64_t size, const std::string& problem);

}  // namespace graphlib
