// OpenCL's image functions become IL's samples, loads and typed stores. An instruction names its resource and its
// sampler, so this waits until every call is inlined and each image is an argument of the kernel.
#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>

#include "frontend_llvm/translator/calls.hpp"
#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/refusal.hpp"

namespace vliw5::translator {
namespace {

constexpr llvm::StringRef sampler_maker = "__translate_sampler_initializer";

// The name in the source, if this calls an overloaded function that has no body.
llvm::StringRef builtin_name(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  llvm::StringRef name = callee && callee->isDeclaration() ? callee->getName() : "";
  size_t length = 0;
  return name.consume_front("_Z") && !name.consumeInteger(10, length) ? name.take_front(length) : "";
}

// From the CLK_ constants of clang's header.
isa::Sampler sampler_of_flags(uint64_t flags) {
  using enum isa::Addressing;
  constexpr isa::Addressing modes[] = {clamp, clamp, border, wrap, mirror, clamp, clamp, clamp};
  return {(flags & 0x20) != 0, modes[flags >> 1 & 7], (flags & 1) != 0};
}

class ImageCalls {
 public:
  ImageCalls(Signature& kernel, const Chip& chip)
      : function_(*kernel.function), metadata_(kernel.metadata), chip_(chip), build_(function_.getContext()) {
    slots_used_ = std::ranges::count(metadata_.arguments, isa::Argument::Kind::sampler, &isa::Argument::kind);
  }

  void replace_all() {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function_))) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (!call) continue;
      call_ = call;
      build_.SetInsertPoint(call);
      if (llvm::Value* result = replacement(builtin_name(*call))) {
        if (!call->getType()->isVoidTy()) call->replaceAllUsesWith(build_.CreateBitCast(result, call->getType()));
        call->eraseFromParent();
      }
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function_)))
      if (sampler_flags(&instruction) && instruction.use_empty()) instruction.eraseFromParent();
    for (const auto& [image, types] : texel_types_)
      if (types.size() == 1) image->type = *types.begin();
  }

 private:
  llvm::Value* replacement(llvm::StringRef name) {
    if (name.consume_front("get_image_")) return query(name);
    const bool reads = name.consume_front("read_image");
    if (!reads && !name.consume_front("write_image")) return nullptr;
    if (name != "f" && name != "i" && name != "ui") return nullptr;
    texel_types_[&image()].insert(name == "f" ? "float" : name == "i" ? "i32" : "u32");
    if (!reads) return write();
    const bool has_sampler = call_->arg_size() > 2;
    return has_sampler ? sample() : load();
  }

  isa::Argument& argument_at(unsigned operand) const {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(call_->getArgOperand(operand));
    if (!argument) refuse(*call_, "an image or a sampler cannot be chosen while the kernel runs");
    return metadata_.arguments[argument->getArgNo()];
  }
  isa::Argument& image() const { return argument_at(0); }

  static const llvm::ConstantInt* sampler_flags(const llvm::Value* sampler) {
    if (callee_name(*sampler) != sampler_maker) return nullptr;
    return llvm::dyn_cast<llvm::ConstantInt>(llvm::cast<llvm::CallInst>(sampler)->getArgOperand(0));
  }

  // As library/il.h has it. Sources are cast to words, so that one name has one type.
  llvm::Value* hook(const std::string& name, llvm::Type* result, std::vector<llvm::Value*> sources = {}) {
    for (llvm::Value*& source : sources) source = build_.CreateBitCast(source, words_);
    auto* type = llvm::FunctionType::get(result, std::vector(sources.size(), words_), false);
    const auto effects = result->isVoidTy() ? llvm::MemoryEffects::inaccessibleMemOnly() : llvm::MemoryEffects::none();
    return build_.CreateCall(declare_hook(*function_.getParent(), name, type, effects), sources);
  }

  llvm::Value* constant_of(const isa::Argument& argument, unsigned index) {
    return hook(fmt::format("register.cb1[{}]", argument.offset_bytes / isa::register_bytes + index), words_);
  }

  llvm::Value* query(llvm::StringRef name) {
    const auto word = [&](unsigned index) {
      return build_.CreateExtractElement(constant_of(image(), index / isa::channels), index % isa::channels);
    };
    if (name == "width") return word(0);
    if (name == "height") return word(1);
    if (name == "depth") return word(2);
    if (name == "array_size") return word(isa::sampled_axes(image().image_type));
    if (name == "channel_data_type") return word(3);
    if (name == "channel_order") return word(7);
    if (name != "dim") return nullptr;
    const std::vector<int> sizes =
        image().image_type == isa::ImageType::volume ? std::vector{0, 1, 2, 4} : std::vector{0, 1};
    return build_.CreateShuffleVector(constant_of(image(), 0), llvm::Constant::getNullValue(words_), sizes);
  }

  // As four, with zeros after those that the image has.
  llvm::Value* coordinates(unsigned operand) {
    llvm::Value* given = call_->getArgOperand(operand);
    llvm::Value* all =
        llvm::Constant::getNullValue(llvm::FixedVectorType::get(given->getType()->getScalarType(), isa::channels));
    for (unsigned i = 0; i < isa::coordinate_count(image().image_type); ++i)
      all = build_.CreateInsertElement(
          all, given->getType()->isVectorTy() ? build_.CreateExtractElement(given, i) : given, i);
    return all;
  }

  llvm::Value* write() {
    if (!chip_.has("images"))
      refuse(*call_,
             fmt::format("{} has no typed stores, which an image's writes need; try hd5770 or hd5870", chip_.name));
    return hook(fmt::format("il.uav_store_id({})", image().target), build_.getVoidTy(),
                {coordinates(1), call_->getArgOperand(2)});
  }

  llvm::Value* load() { return hook(fmt::format("il.load_resource({})", image().target), words_, {coordinates(1)}); }

  unsigned slot_for(isa::Sampler sampler) {
    sampler.normalized = false;
    for (const auto& [slot, other] : metadata_.samplers)
      if (other == sampler) return slot;
    if (slots_used_ == isa::sampler_slots)
      refuse(*call_, fmt::format("a kernel has at most {} samplers", isa::sampler_slots));
    metadata_.samplers[static_cast<int>(slots_used_)] = sampler;
    return slots_used_++;
  }

  // Takes whole periods off normalised coordinates, so that scaling them rounds as in OpenCL 1.2, section 8.2.
  llvm::Value* within_a_period(llvm::Value* position, llvm::Value* sampler_word) {
    const auto has_mode = [&](isa::Addressing addressing) {
      const uint32_t point = isa::sampler_word({false, addressing, true}),
                     linear = isa::sampler_word({true, addressing, true});
      llvm::Value* without_filter = build_.CreateAnd(sampler_word, ~(point ^ linear));
      return build_.CreateICmpEQ(without_filter, build_.getInt32(point & linear));
    };
    const auto real = [&](double value) { return llvm::ConstantFP::get(floats_, value); };
    llvm::Value* mirrors = has_mode(isa::Addressing::mirror);
    llvm::Value* periods = hook(
        "il.mad_ieee", words_,
        {position, build_.CreateSelect(mirrors, real(0.5), real(1)), build_.CreateSelect(mirrors, real(0.5), real(0))});
    llvm::Value* step =
        build_.CreateSelect(mirrors, real(-2), build_.CreateSelect(has_mode(isa::Addressing::wrap), real(-1), real(0)));
    return build_.CreateBitCast(
        hook("il.mad_ieee", words_, {hook("il.round_neginf", words_, {periods}), step, position}), floats_);
  }

  // Only the instruction can say that coordinates are normalised, so for a sampler argument the ALU scales them.
  llvm::Value* scaled_if_normalized(llvm::Value* position, const isa::Argument& sampler) {
    llvm::Value* word = build_.CreateExtractElement(constant_of(sampler, 0), uint64_t{0});
    llvm::Value* is_normalized = build_.CreateIsNotNull(build_.CreateAnd(word, isa::normalized_bit));
    llvm::Value* sizes = build_.CreateBitCast(constant_of(image(), 1), floats_);
    llvm::Value* scales = build_.CreateSelect(is_normalized, sizes, llvm::ConstantFP::get(floats_, 1));
    llvm::Value* scaled = build_.CreateFMul(within_a_period(position, word), scales);
    std::vector<int> lanes;  // An array's index stays as it is.
    for (unsigned i = 0; i < isa::channels; ++i)
      lanes.push_back(static_cast<int>(i < isa::sampled_axes(image().image_type) ? i : isa::channels + i));
    return build_.CreateShuffleVector(scaled, position, lanes);
  }

  llvm::Value* sample() {
    llvm::Value* position = coordinates(2);
    const bool whole = position->getType()->isIntOrIntVectorTy();
    if (whole) position = build_.CreateSIToFP(position, floats_);
    unsigned slot = 0;
    bool normalized = false;
    if (const llvm::ConstantInt* flags = sampler_flags(call_->getArgOperand(1))) {
      const isa::Sampler sampler = sampler_of_flags(flags->getZExtValue());
      slot = slot_for(sampler);
      normalized = sampler.normalized && !whole;
    } else {
      slot = argument_at(1).target;
      if (!whole) position = scaled_if_normalized(position, argument_at(1));
    }
    return hook(fmt::format("il.sample_resource({})_sampler({})_coordtype({}normalized)", image().target, slot,
                            normalized ? "" : "un"),
                words_, {position});
  }

  llvm::Function& function_;
  isa::Metadata& metadata_;
  const Chip& chip_;
  llvm::IRBuilder<> build_;
  llvm::Type* words_ = llvm::FixedVectorType::get(build_.getInt32Ty(), isa::channels);
  llvm::Type* floats_ = llvm::FixedVectorType::get(build_.getFloatTy(), isa::channels);
  llvm::CallInst* call_ = nullptr;
  unsigned slots_used_ = 0;
  std::map<isa::Argument*, std::set<std::string>> texel_types_;
};

}  // namespace

void expand_image_calls(Signature& kernel, const Chip& chip) { ImageCalls(kernel, chip).replace_all(); }

}  // namespace vliw5::translator
