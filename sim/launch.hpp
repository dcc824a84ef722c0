#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/exec/bindings.hpp"
#include "support/array.hpp"

namespace vliw5 {

namespace events {
class Observer;
}
namespace exec {
class Executor;
struct Wavefront;
}  // namespace exec
class Kernel;

// An array that stays on the device: launches change it in place, and it keeps its address from one to the next.
// Copies of a Buffer are the same buffer.
class Buffer {
 public:
  explicit Buffer(Array array) : array_(std::make_shared<const Array>(std::move(array))) {}
  const Array& array() const { return *array_; }
  std::shared_ptr<const void> identity() const { return array_; }

 private:
  std::shared_ptr<const Array> array_;
};

// What a name holds when the launch starts.
struct Input {
  Input(Array values) : array(std::move(values)) {}
  template <class T>
  Input(std::vector<T> values) : array(std::move(values)) {}
  Input(const Buffer& resident) : array(resident.array()), buffer(resident.identity()), in_place(true) {}

  Array array;
  std::shared_ptr<const void> buffer;
  bool in_place = false;        // Otherwise a kernel that writes it gets a copy.
  bool raw = false;             // A texture's narrow integers are not normalised.
  uint32_t pointer_offset = 0;  // A pointer argument points this many bytes into the array. An empty array is null.
  std::optional<uint32_t> pointer_bytes;           // If set, only this many bytes from there on are in its range.
  std::optional<isa::ChannelOrder> channel_order;  // Of an image argument. With it, the format is taken as stated.
  // Of a texture, a pixel output or a typed UAV: its size, format and pitch, in place of the array's shape and type.
  std::optional<exec::Image> layout;
  bool remote = false;  // It stays in the host's memory, and the kernel reaches it over the host link.
};

// A name to save after the run: as a new array, of the default or a given type, or into the caller's own.
struct Output {
  Output() = default;
  Output(DType type) : dtype(type) {}
  Output(Array array) : into(std::move(array)) {}
  Output(const Buffer& buffer) : into(buffer) {}

  std::optional<DType> dtype;
  std::optional<Input> into;  // Without an input of the same name, it also gives the first contents.
};

// The size of a kernel's __local argument.
struct LocalMemory {
  uint32_t bytes = 0;
};

// A sampler is an Input of one isa::sampler_word.
using Argument = std::variant<Input, LocalMemory>;

// How to run, whatever is run.
struct RunOptions {
  bool functional = false;
  bool check = false;
  std::optional<uint64_t> max_cycles;  // Unset: only a run that is proved endless is stopped.
  std::vector<events::Observer*> observers;
  // Says what the observers are about to see. The executor lasts until their launch_ended.
  std::function<void(const Kernel&, const exec::Executor&)> before_launch;
  std::function<void(const exec::Wavefront&, uint32_t bundle)> before_bundle;
  // Called every few milliseconds with the share that is done. It may throw Interrupted.
  std::function<void(double)> progress;
  bool hash_inputs = true;  // For the result's provenance. It takes time in proportion to the arrays.
  // Gets what the kernel's calls of printf wrote, when the launch has ended or failed.
  std::function<void(std::string_view)> print;
  std::optional<int> threads;  // Of the host; 0 is one for every core. Unset: VLIW5_THREADS, or else 0.
  bool sample = false;         // Estimates the timing from a part of the work.
  // Nothing will read what the launch writes. If it is sampled, it may then leave work out, and give no outputs.
  bool outputs_unread = false;
};

// The names are those of docs/running.md: "i0", "o0", "cb0", "g", "uav0", "R0.xy", "arg2" and so on.
struct Launch {
  std::vector<uint32_t> domain;       // Pixel mode.
  std::vector<uint32_t> grid, group;  // Compute mode, in threads.
  std::map<std::string, Input> inputs;
  std::map<std::string, Output> outputs;
  std::map<int, exec::Sampler> samplers;
  std::vector<Argument> arguments;
  RunOptions options;
  std::array<uint32_t, 3> global_offset{};  // What OpenCL kernels add to their global ids.
  std::array<uint32_t, 2> domain_origin{};  // The first pixel of the domain.
};

}  // namespace vliw5
