#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/bind/address_space.hpp"
#include "sim/bind/printing.hpp"
#include "sim/bind/storage.hpp"
#include "sim/config/config.hpp"
#include "sim/exec/kernel.hpp"
#include "support/record.hpp"

namespace vliw5::bind {

// Turns a Launch into the bindings of one kernel, and holds the memory behind them.
class Binder {
 public:
  // Throws InputError.
  Binder(const exec::Kernel& kernel, const Launch& launch, const config::Config& config, AddressSpace& addresses);

  const exec::Bindings& bindings() const { return bindings_; }
  // Under each name: its shape, its device address, and a hash of what it held at the start.
  const Record& description() const { return description_; }
  uint64_t transfer_bytes() const { return transfer_bytes_; }
  // After the run.
  std::map<std::string, Array> outputs() const;
  Printed printed() const;

 private:
  void bind(Slot& slot);
  void bind_texture(Slot& slot);
  void bind_mipmap(Slot& slot);
  void bind_pixel_output(Slot& slot);
  void bind_space(Slot& slot);
  void bind_register(Slot& slot);
  // In arguments.cpp.
  void bind_arguments();
  uint32_t bind_local(const LocalMemory& local);
  void bind_launch_constants();
  void bind_printf_buffer(uint64_t threads, std::span<uint32_t> constant);
  // In images.cpp. They give the argument's words.
  std::vector<uint32_t> bind_image(const isa::Argument& argument, Slot& slot);
  uint32_t bind_sampler(const isa::Argument& argument, const Array& value);
  void set_sampler(int slot, const isa::Sampler& sampler);
  // In pointers.cpp.
  void space_pointers_out();
  void bind_tables(size_t words_after_code);
  uint32_t bind_pointer(const isa::Argument& argument, Slot& slot);
  uint32_t bind_own_memory(const std::string& name, uint64_t bytes);
  uint32_t add_to_uavs(const exec::Memory& memory, std::optional<uint32_t> fixed_pointer = {});
  // In llvm.cpp.
  void add_llvm_constants(std::vector<uint32_t>& buffer) const;

  exec::Memory place(Slot& slot, uint64_t device_bytes);
  exec::Image place(Slot& slot, exec::Image image);
  void bind_constants(int buffer, std::vector<uint32_t> words);

  const isa::Program& program_;
  const exec::Needs& needs_;
  const Launch& named_launch_;
  const Launch launch_;  // By the names of ports.
  const config::Config& config_;
  AddressSpace& addresses_;
  Slots slots_;
  exec::Bindings bindings_;
  Record description_;
  uint64_t transfer_bytes_ = 0;
  std::map<uint32_t, exec::Memory> pointer_arrays_;           // By device address.
  std::map<std::pair<uint32_t, size_t>, uint32_t> pointers_;  // By the device address and size of their range.
  uint64_t pointers_end_ = 0, pointer_gap_ = 0;
  uint32_t printf_part_bytes_ = 0;
  std::optional<uint32_t> group_memory_bytes_ = program_.metadata.group_memory_bytes;
};

}  // namespace vliw5::bind
