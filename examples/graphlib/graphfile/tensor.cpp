#include "tensor.hpp"

#include <ldwhy/wire.hpp>

namespace graphlib {
namespace {

namespace wire = ldwhy::wire;

constexpr std::uint64_t kTensorMagic = 0xDD5E40F096B4A13F;

enum class Device : std::int32_t { kCpu = 1 };
enum class Code : std::uint8_t { kInt = 0, kUnsigned = 1, kFloat = 2, kBrainFloat = 4 };

struct Header {
  std::uint64_t reserved;
  Device device;
  std::int32_t device_number;
  std::uint32_t dimensions;
  Code code;
  std::uint8_t bits;
  std::uint16_t lanes;
  LDWHY_WIRE_FIELDS(reserved, device, device_number, dimensions, code, bits, lanes)
};

struct ElementType {
  Code code;
  std::uint8_t bits;
  const char* name;
  Values none;
};

// In the order of the alternatives of Values.
const ElementType kTypes[] = {
    {Code::kInt, 8, "int8", std::vector<std::int8_t>()},
    {Code::kInt, 16, "int16", std::vector<std::int16_t>()},
    {Code::kInt, 32, "int32", std::vector<std::int32_t>()},
    {Code::kInt, 64, "int64", std::vector<std::int64_t>()},
    {Code::kUnsigned, 8, "uint8", std::vector<std::uint8_t>()},
    {Code::kUnsigned, 16, "uint16", std::vector<std::uint16_t>()},
    {Code::kUnsigned, 32, "uint32", std::vector<std::uint32_t>()},
    {Code::kUnsigned, 64, "uint64", std::vector<std::uint64_t>()},
    {Code::kFloat, 16, "float16", std::vector<Half>()},
    {Code::kFloat, 32, "float32", std::vector<float>()},
    {Code::kFloat, 64, "float64", std::vector<double>()},
    {Code::kBrainFloat, 16, "bfloat16", std::vector<BrainHalf>()},
};

const ElementType& type_of(std::istream& in, const Header& header) {
  for (const ElementType& type : kTypes) {
    if (type.code == header.code && type.bits == header.bits && header.lanes == 1) return type;
  }
  reject(in, 4, "this is not an element type that graphfile knows");
}

bool fits(const std::vector<std::int64_t>& shape, std::uint64_t element_size, std::uint64_t byte_count) {
  std::uint64_t product = element_size;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(product, extent, &product)) return false;
  }
  return product == byte_count;
}

}  // namespace

std::string type_name(const Tensor& tensor) { return kTypes[tensor.values.index()].name; }

std::vector<std::int64_t> indices_of(const Tensor& tensor) {
  if (const auto* wide = std::get_if<std::vector<std::int64_t>>(&tensor.values)) return *wide;
  const auto* narrow = std::get_if<std::vector<std::int32_t>>(&tensor.values);
  if (!narrow) throw std::runtime_error("a matrix has indices of type " + type_name(tensor));
  return {narrow->begin(), narrow->end()};
}

void save(std::ostream& out, const Tensor& tensor) {
  const ElementType& type = kTypes[tensor.values.index()];
  wire::write(out, kTensorMagic);
  wire::write(out, Header{0, Device::kCpu, 0, static_cast<std::uint32_t>(tensor.shape.size()), type.code,
                          type.bits, 1});
  wire::write_array(out, tensor.shape.data(), tensor.shape.size());
  const auto save_values = [&out](const auto& values) {
    wire::write<std::uint64_t>(out, values.size() * sizeof values[0]);
    wire::write_array(out, values.data(), values.size());
  };
  std::visit(save_values, tensor.values);
}

void load(std::istream& in, Tensor& tensor) {
  expect(in, kTensorMagic, "a tensor");
  const auto header = wire::read<Header>(in);
  tensor.values = type_of(in, header).none;
  tensor.shape = wire::read_array<std::int64_t>(in, header.dimensions);
  const auto byte_count = wire::read<std::uint64_t>(in);
  const auto load_values = [&](auto& values) {
    using Element = typename std::decay_t<decltype(values)>::value_type;
    if (!fits(tensor.shape, sizeof(Element), byte_count)) reject(in, 8, "this size does not fit the shape");
    values = wire::read_array<Element>(in, byte_count / sizeof(Element));
  };
  std::visit(load_values, tensor.values);
}

void save(std::ostream& out, const NamedTensors& tensors) {
  wire::write<std::uint64_t>(out, tensors.size());
  for (const auto& [name, tensor] : tensors) {
    wire::write(out, name);
    save(out, tensor);
  }
}

void load(std::istream& in, NamedTensors& tensors) {
  for (auto left = wire::read<std::uint64_t>(in); left > 0; --left) {
    load(in, tensors.emplace_back(wire::read<std::string>(in), Tensor()).second);
  }
}

void expect(std::istream& in, std::uint64_t expected, const char* what) {
  if (wire::read<std::uint64_t>(in) != expected) reject(in, 8, std::string("expected ") + what);
}

void reject(std::istream& in, std::uint64_t size, const std::string& problem) {
  const std::streamoff here = in.tellg();
  if (here < 0) throw std::runtime_error(problem);
  throw wire::Error(static_cast<std::uint64_t>(here) - size, problem);
}

}  // namespace graphlib
