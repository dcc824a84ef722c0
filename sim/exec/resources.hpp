#pragma once

#include <deque>
#include <optional>

#include "sim/exec/decoded.hpp"
#include "sim/exec/memory/element.hpp"
#include "sim/exec/step.hpp"

namespace vliw5::exec {

constexpr int pixel_targets = 8;

// What a vertex fetch reads.
struct BufferView {
  const Space* space = nullptr;
  uint32_t stride_bytes = 0;
  Element element;
  bool cached = true;
  const Image* typed = nullptr;  // The UAV whose format the elements have.
};

// A launch's bindings by number, as instructions name them, with the memory that the driver would add.
class Resources {
 public:
  // Throws InputError for what the kernel needs and the bindings lack.
  Resources(const DecodedKernel& kernel, const Bindings& bindings, const config::Config& config);
  Resources(const Resources&) = delete;

  // Null if unbound, which only an index register can bring about.
  const Image* texture(size_t number) const { return number < textures_.size() ? textures_[number] : nullptr; }
  const Space* uav(size_t number) const { return number < uavs_.size() ? uavs_[number] : nullptr; }
  const BufferView& fetch_buffer(uint32_t clause, const isa::FetchInstruction& fetch, int number);

  Sampler sampler(size_t number) const { return number < samplers_.size() ? samplers_[number] : Sampler{}; }
  // Whether a sample's level of detail can change its result.
  bool detail_matters() const { return detail_matters_; }
  // An unbound output has a shape and an address, but no bytes.
  const Image& output(int number) const { return outputs_[std::min(number, pixel_targets)]; }
  const Image* typed_uav(int number) const;
  // Null unless the metadata says that the RAT is addressed by x, y and z.
  const Image* declared_typed_uav(int number) const;
  const Space& global() const { return *global_; }
  // Empty if unbound. The constant file is Constant::constant_file.
  Memory constants(int buffer) const;
  isa::LoopConstant loop_constant(int number) const { return loop_constants_[number]; }
  bool bool_constant(int number) const { return bindings_.bool_constants >> number & 1; }
  const Bindings& bindings() const { return bindings_; }

  // A typed UAV returns whole elements.
  uint32_t return_slot_bytes(int rat) const;
  // Where atomics on a RAT leave old values. It grows to hold `slots`.
  const Space& return_buffer(int rat, size_t slots);
  std::span<uint32_t> gds();
  void save_gds() const;
  uint32_t scratch_address() const { return next_address_; }

 private:
  struct ReturnBuffer {
    std::vector<uint32_t> words;
    Space space;
  };

  void require_needs() const;
  BufferView view_of(const isa::FetchInstruction& fetch, int number);
  const Space* find(isa::Resource resource);
  const Space& own(std::span<const uint32_t> words);
  uint32_t reserve(uint64_t bytes);

  const DecodedKernel& kernel_;
  const Bindings bindings_;
  const size_t gds_dwords_;
  uint32_t next_address_;
  std::vector<const Image*> textures_;
  std::array<Sampler, 32> samplers_{};
  bool detail_matters_ = false;
  std::array<Image, pixel_targets + 1> outputs_{};  // The last stands for depth.
  std::array<const Space*, 16> uavs_{}, constant_buffers_{};
  const Space *global_ = nullptr, *constant_file_ = nullptr;
  std::array<isa::LoopConstant, 32> loop_constants_{};
  std::vector<std::vector<std::optional<BufferView>>> views_{kernel_.code.cf.size()};  // By clause and fetch.
  BufferView indexed_view_;
  std::deque<Space> own_spaces_;
  std::map<int, ReturnBuffer> return_buffers_;
  uint32_t return_address_ = 0;
  std::vector<uint32_t> gds_;
};

}  // namespace vliw5::exec
