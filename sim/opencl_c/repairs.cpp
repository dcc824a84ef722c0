#include "sim/opencl_c/repairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "isa/check.hpp"
#include "sim/opencl_c/ir_text.hpp"

namespace vliw5::opencl_c {
namespace {

struct BitRange {
  int class_bit;  // Of llvm.is.fpclass.
  uint32_t first, last;
};

constexpr BitRange float_classes[] = {
    {0, 0x7F800001, 0x7FBFFFFF}, {0, 0xFF800001, 0xFFBFFFFF},  // Signalling NaNs.
    {1, 0x7FC00000, 0x7FFFFFFF}, {1, 0xFFC00000, 0xFFFFFFFF},  // Quiet NaNs.
    {2, 0xFF800000, 0xFF800000}, {9, 0x7F800000, 0x7F800000},  // Infinities.
    {3, 0x80800000, 0xFF7FFFFF}, {8, 0x00800000, 0x7F7FFFFF},  // Normal numbers.
    {4, 0x80000001, 0x807FFFFF}, {7, 0x00000001, 0x007FFFFF},  // Denormals.
    {5, 0x80000000, 0x80000000}, {6, 0x00000000, 0x00000000},  // Zeros.
};

bool uses_channel(const isa::AluInstruction& alu, uint8_t channel) {
  return (alu.write && alu.dst_chan == channel) ||
         std::ranges::any_of(std::span(alu.src).first(info(alu.op).sources), [&](const isa::Source& source) {
           return source.sel < isa::addressable_gprs && source.chan == channel;
         });
}

bool shares_indexed_channel(const isa::Bundle& bundle) {
  for (const auto& writer : bundle.slots)
    for (const auto& other : bundle.slots)
      if (writer && writer->dst_rel && other && &other != &writer && uses_channel(*other, writer->dst_chan))
        return true;
  return false;
}

}  // namespace

std::string expand_class_tests(std::string_view ir) {
  return rewrite(ir, "class", [](const Instruction& call, std::string_view /*body*/, Replacement& out) {
    const std::vector<std::string_view> arguments = items(after(call.operands, "@llvm.is.fpclass.f32("));
    if (arguments.size() != 2) return;
    const std::string_view number = arguments[0].substr(arguments[0].rfind(' '));
    const std::string bits = out.value(fmt::format("bitcast float {} to i32", number));
    std::string found = "false";
    for (const auto& [class_bit, first, last] : float_classes) {
      if (!(leading_number(after(arguments[1], " ")) >> class_bit & 1)) continue;
      const std::string offset = out.value(fmt::format("sub i32 {}, {}", bits, first));
      const std::string inside = out.value(fmt::format("icmp ule i32 {}, {}", offset, last - first));
      found = out.value(fmt::format("or i1 {}, {}", inside, found));
    }
    out.add(call.result, fmt::format("bitcast i1 {} to i1", found));
  });
}

bool may_miss_indexed_write(const isa::Code& code) {
  return std::ranges::any_of(
      code.cf, [](const isa::CfInstruction& cf) { return std::ranges::any_of(cf.bundles, shares_indexed_channel); });
}

void separate_read_ports(isa::Code& code, const isa::Target& target) {
  for (isa::CfInstruction& cf : code.cf)
    for (isa::Bundle& bundle : cf.bundles)
      if (isa::check_bundle(bundle, target)) isa::fit_bundle(bundle, target);
}

std::string fence_private_stores(std::string_view ir) {
  return rewrite(ir, "fence", [](const Instruction& instruction, std::string_view /*body*/, Replacement& out) {
    const bool stores = instruction.opcode == "store" || instruction.operands.starts_with("void @llvm.mem");
    if (!stores || instruction.operands.find("ptr addrspace(5) ") == std::string_view::npos) return;
    out.add(instruction.line);
    out.add(R"(call void asm sideeffect "", "~{memory}"())");
  });
}

}  // namespace vliw5::opencl_c
