#include "support/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5 {
namespace {

static_assert(std::endian::native == std::endian::little, "Device memory is little-endian, and is the host's memory.");

constexpr std::string_view magic = "\x93NUMPY";
constexpr size_t max_header_bytes = 1 << 16;
constexpr size_t max_axes = 64;

struct Header {
  DType dtype{};
  bool big_endian = false, fortran_order = false;
  Shape shape;
};

void require_bytes(size_t present, size_t needed, std::string_view part) {
  if (present < needed)
    throw InputError(fmt::format("the file is truncated: its {} has {} of {} bytes", part, present, needed));
}

void read_exactly(InputFile& file, std::span<std::byte> bytes, std::string_view part) {
  require_bytes(file.read(bytes), bytes.size(), part);
}

std::string read_header_text(InputFile& file) {
  std::string start(magic.size() + 2, '\0');
  file.read(std::as_writable_bytes(std::span(start)));
  if (start.starts_with("PK")) throw InputError("this is a .npz archive; save the one array with numpy.save");
  if (!start.starts_with(magic)) throw InputError("not a .npy file; write one with numpy.save");
  const int major = static_cast<uint8_t>(start[magic.size()]);
  if (major < 1 || major > 3) throw InputError(fmt::format(".npy version {} is not known; 1 to 3 are", major));
  uint32_t length = 0;
  read_exactly(file, std::as_writable_bytes(std::span(&length, 1)).first(major == 1 ? 2 : 4), "header length");
  if (length > max_header_bytes) throw InputError(fmt::format("a .npy header of {} bytes is too long", length));
  std::string text(length, '\0');
  read_exactly(file, std::as_writable_bytes(std::span(text)), "header");
  return text;
}

// The header is a Python dictionary. Without its blanks and quotes, each value runs from "key:" to a known mark.
std::string_view field(std::string_view header, const std::string& key, std::string_view ends) {
  const size_t found = header.find(key);
  const size_t end = found == std::string_view::npos ? found : header.find_first_of(ends, found);
  if (end == std::string_view::npos)
    throw InputError(fmt::format("the .npy header has no valid '{}'", key.substr(0, key.find(':'))));
  return header.substr(found + key.size(), end - found - key.size());
}

DType parse_descr(std::string_view descr) {
  if (descr.find_first_of("<>|=") == 0) descr.remove_prefix(1);
  if (descr == "b1") return DType::uint8;
  if (descr.size() == 2)
    if (const auto dtype = find_dtype(descr[0], descr[1] - '0')) return *dtype;
  throw InputError(fmt::format("the array holds '{}', not integers or floats of up to 64 bits", descr.substr(0, 20)));
}

Header parse_header(std::string text) {
  std::erase_if(text, [](char c) { return c <= ' ' || c == '\'' || c == '"'; });
  const std::string_view descr = field(text, "descr:", ",}"), order = field(text, "fortran_order:", ",}");
  if (order != "True" && order != "False") throw InputError("the .npy header has no valid 'fortran_order'");
  Header header{parse_descr(descr), descr.starts_with('>'), order == "True"};
  for (std::string_view extent : split(field(text, "shape:(", ")"), ",")) {
    if (extent.ends_with('L')) extent.remove_suffix(1);  // As Python 2 wrote it.
    if (!extent.empty()) header.shape.push_back(parse_count(extent, 0, INT64_MAX));
  }
  if (header.shape.size() > max_axes) throw InputError(fmt::format("the array has more than {} axes", max_axes));
  return header;
}

// Reads elements whose first axis runs fastest into their places in C order, a block at a time.
void read_fortran_order(InputFile& file, const Array& array) {
  const Shape& shape = array.shape();
  const size_t item = item_bytes(array.dtype());
  Shape strides(shape.size(), item), index(shape.size());
  for (size_t axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  std::array<std::byte, 1 << 16> block;
  size_t place = 0;
  for (size_t left = array.bytes().size(); left > 0;) {
    const size_t count = std::min(left, block.size());
    read_exactly(file, std::span(block).first(count), "last block");
    left -= count;
    for (size_t at = 0; at < count; at += item) {
      std::copy_n(&block[at], item, &array.bytes()[place]);
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        place += strides[axis];
        if (++index[axis] < shape[axis]) break;
        place -= strides[axis] * shape[axis];
        index[axis] = 0;
      }
    }
  }
}

Array read_array(InputFile& file) {
  const Header header = parse_header(read_header_text(file));
  if (const auto left = file.bytes_left()) require_bytes(*left, array_bytes(header.dtype, header.shape), "data");
  const Array array(header.dtype, header.shape);
  if (header.fortran_order && header.shape.size() > 1)
    read_fortran_order(file, array);
  else
    read_exactly(file, array.bytes(), "data");
  const size_t item = item_bytes(header.dtype);
  if (header.big_endian)
    for (size_t at = 0; at < array.bytes().size(); at += item) std::ranges::reverse(array.bytes().subspan(at, item));
  return array;
}

}  // namespace

Array read_npy(const std::string& path) {
  InputFile file(path);
  return in_context(path, [&] { return read_array(file); });
}

void write_npy(OutputFile& file, const Array& array) {
  constexpr size_t alignment = 64, preamble_bytes = magic.size() + 4;
  const size_t item = item_bytes(array.dtype());
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   item == 1 ? '|' : '<', dtype_kind(array.dtype()), item, shape_text(array.shape()));
  header.append(alignment - 1 - (preamble_bytes + header.size()) % alignment, ' ');
  header += '\n';
  file.write(magic);
  file.write(std::string{1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)});
  file.write(header);
  file.write(array.bytes());
}

}  // namespace vliw5
