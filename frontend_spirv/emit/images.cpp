// Textures, typed buffers and samplers.
#include <bit>

#include "frontend_spirv/emit/memory.hpp"

namespace vliw5::spirv {
namespace {

using isa::ImageType;

// Its value is its own place among the memories, so it is known wherever a literal would be.
class Handle : public Memory {
 public:
  Handle(Context& context, const Type& type, const std::string& name)
      : Memory(context), place_(context.memories.size()) {
    using Kind = isa::Variable::Kind;
    if (!type.is(OpTypeImage)) sampler_ = &context.add_variable({name, Kind::sampler});
    if (type.is(OpTypeSampler)) return;
    image_ = type.is(OpTypeImage) ? &type : &type.element();
    expect(image_->is(OpTypeImage) && image_->element().scalar, "an image has no type of texel");
    names = {&context.add_variable({name, Kind::texture, "", type_name(*image_->element().scalar)})};
  }

  Words load(const Address&, size_t dwords) override { return Words(dwords, literal(place_)); }

  bool is_writable() const { return image()[5] == 2; }
  bool counts_texels() const { return image()[1] == DimRect; }

  ImageType type() const {
    const bool layered = image()[3] != 0;
    if (image()[4] != 0) throw InputError("multisampled textures are not supported");
    switch (image()[1]) {
      case Dim1D: return layered ? ImageType::line_array : ImageType::line;
      case Dim2D:
      case DimRect: return layered ? ImageType::plane_array : ImageType::plane;
      case Dim3D: return ImageType::volume;
      case DimBuffer: return ImageType::buffer;
      default: throw InputError("cube maps and subpass inputs are not supported");
    }
  }

  uint32_t id() {
    if (takes_port(is_writable() ? uav_ports : texture_ports))
      out_.declare_image(*id_, type(), is_writable(), !counts_texels());
    names[0]->image_type = type();
    return *id_;
  }

  uint32_t sampler_id() {
    if (!sampler_) refuse();
    if (!sampler_id_) sampler_id_ = context_.take_port({"s", isa::sampler_slots, "samplers"});
    sampler_->port = fmt::format("s{}", *sampler_id_);
    return *sampler_id_;
  }

  Number size() { return sizes_and_levels().slice(0, isa::coordinate_count(type())); }
  Number levels() { return sizes_and_levels()[3]; }

 private:
  Number sizes_and_levels() {
    id();
    return {&context_.out, Scalar::u32, sizes()};
  }

  const Instruction& image() const {
    if (!image_) refuse();
    return image_->definition;
  }

  uint32_t place_;
  const Type* image_ = nullptr;
  isa::Variable* sampler_ = nullptr;
  std::optional<uint32_t> sampler_id_;
};

class Texel : public Memory {
 public:
  Texel(Context& context, uint32_t uav, Words place) : Memory(context), uav_(uav), place_(std::move(place)) {}
  Words atomic(const AtomicUpdate& atomic, const Address&) override { return out_.atomic("uav", uav_, atomic, place_); }

 private:
  uint32_t uav_;
  Words place_;
};

class ImageEmitter {
 public:
  ImageEmitter(Context& context, const Instruction& instruction) : context_(context), instruction_(instruction) {}

  std::optional<Words> run() {
    switch (instruction_.op) {
      case OpSampledImage: return Words{handle_word(0, 0), handle_word(1, 0)};
      case OpImage: return Words{handle_word(0, 0)};
      case OpImageSampleImplicitLod:
      case OpImageSampleExplicitLod:
      case OpImageSampleDrefImplicitLod:
      case OpImageSampleDrefExplicitLod: return sample(coordinates(image()));
      case OpImageSampleProjImplicitLod:
      case OpImageSampleProjExplicitLod: return sample(projected());
      case OpImageGather:
      case OpImageDrefGather: return gather();
      case OpImageFetch:
      case OpImageRead: return fetch();
      case OpImageWrite: return write();
      case OpImageTexelPointer: return point_at_texel();
      case OpImageQuerySize: return image().size().words;
      case OpImageQuerySizeLod: return size_at(context_.number(instruction_[1])[0]).words;
      case OpImageQueryLevels: return image().levels().words;
      case OpImageQueryLod: return read(sampling("lod"), context_.number(instruction_[1]), {});
      default: return std::nullopt;
    }
  }

 private:
  Word handle_word(size_t operand, size_t word) {
    const Words& words = context_.value(instruction_[operand]).words;
    expect(word < words.size(), "a texture or a sampler is needed");
    return words[word];
  }

  Handle& handle(const Word& word) {
    const bool is_known = word.is_literal() && word.value < context_.memories.size();
    auto* found = is_known ? dynamic_cast<Handle*>(context_.memories[word.value].get()) : nullptr;
    if (!found) refuse_choice();
    return *found;
  }

  Handle& image() { return handle(handle_word(0, 0)); }
  size_t axes() { return isa::sampled_axes(image().type()); }
  Number coordinates(const Handle& of) {
    return context_.number(instruction_[1]).slice(0, isa::coordinate_count(of.type()));
  }

  Number projected() {
    return coordinates(image()) / context_.number(instruction_[1])[isa::coordinate_count(image().type())];
  }
  bool compares() const {
    const Op op = instruction_.op;
    return op == OpImageSampleDrefImplicitLod || op == OpImageSampleDrefExplicitLod || op == OpImageDrefGather;
  }
  Words numbers(Id id) { return il::part(context_.number(id).words, 0, isa::channels); }

  // The optional operands follow their mask in the order of its bits. A gradient has two.
  std::optional<Id> optional(ImageOperandsShift which, size_t part = 0) const {
    const size_t mask_at = instruction_.op == OpImageGather || compares() ? 3 : 2;
    const uint32_t mask = instruction_.or_zero(mask_at);
    if ((mask >> which & 1) == 0) return std::nullopt;
    const uint32_t earlier = mask & ((1U << which) - 1);
    return instruction_[mask_at + 1 + std::popcount(earlier) + ((earlier & ImageOperandsGradMask) != 0) + part];
  }

  std::optional<Number> offset() {
    for (const ImageOperandsShift kind : {ImageOperandsConstOffsetShift, ImageOperandsOffsetShift})
      if (const std::optional<Id> id = optional(kind)) return context_.number(*id).slice(0, axes()).as_signed();
    return std::nullopt;
  }

  // A level that the texture lacks gives zeros.
  Number if_present(const Number& level, const Number& value) {
    return level.words[0] == literal(0) ? value
                                        : select(level.as_unsigned() < image().levels(), value, value.constant(0));
  }

  Number size_at(const Number& level) {
    Number size = image().size();
    if (level.words[0] == literal(0)) return size;
    std::ranges::copy(maximum(size.slice(0, axes()) >> level, size.bits(1)).words, size.words.begin());
    return if_present(level, size);
  }

  // A small offset that is known goes in the instruction, and any other is added to the place.
  Words read(std::string op, Number place, const std::optional<Number>& by, std::vector<Words> more = {}) {
    const auto fits = [](const Word& word) { return word.is_literal() && word.value + 8 < 16; };
    if (by && std::ranges::all_of(by->words, fits)) {
      std::vector<int32_t> texels;
      for (const Word& word : by->words) texels.push_back(static_cast<int32_t>(word.value));
      op += fmt::format("_aoffimmi({})", fmt::join(texels, ","));
    } else if (by) {
      Number step = converted(*by, place.scalar);
      if (is_real(place.scalar) && !image().counts_texels())
        step = step / converted(image().size().slice(0, axes()), place.scalar);
      std::ranges::copy((place.slice(0, axes()) + step).words, place.words.begin());
    }
    expect(words_of(place.scalar) == 1, "a coordinate has 32 bits");
    more.insert(more.begin(), place.words);
    return context_.out.once(op, more, isa::channels);
  }

  std::string sampling(std::string_view op) {
    if (image().is_writable()) malformed("a storage image is sampled");
    return fmt::format("{}_resource({})_sampler({})", op, image().id(), handle(handle_word(0, 1)).sampler_id());
  }

  Words sample(const Number& place) {
    const auto with = [&](std::string_view op, std::vector<Words> more) {
      return read(sampling(op), place, offset(), std::move(more));
    };
    const std::optional<Id> level = optional(ImageOperandsLodShift), bias = optional(ImageOperandsBiasShift),
                            across = optional(ImageOperandsGradShift);
    if (compares()) {
      if (bias || across || (level && numbers(*level)[0] != literal(0)))
        throw InputError("a comparison samples level 0 or the pixel's own, as in Shader Model 5.0");
      return with(level ? "sample_c_lz" : "sample_c", {numbers(instruction_[2])});
    }
    if (level) return with("sample_l", {numbers(*level)});
    if (across) return with("sample_g", {numbers(*across), numbers(*optional(ImageOperandsGradShift, 1))});
    return bias ? with("sample_b", {numbers(*bias)}) : with("sample", {});
  }

  Words gather() {
    if (compares()) return read(sampling("fetch4c"), coordinates(image()), offset(), {numbers(instruction_[2])});
    const std::string op =
        sampling("fetch4") + fmt::format("_compselect({})", "xyzw"[context_.module.number(instruction_[2]) % 4]);
    const std::optional<Id> apart = optional(ImageOperandsConstOffsetsShift);
    if (!apart) return read(op, coordinates(image()), offset());
    const Number offsets{&context_.out, Scalar::i32, context_.value(*apart).words};
    Words texels;
    for (size_t i = 0; i < isa::channels; ++i)
      texels.push_back(read(op, coordinates(image()), offsets.slice(2 * i, 2))[3]);
    return texels;
  }

  Words fetch() {
    Handle& from = image();
    const Number place = coordinates(from).as_signed();
    if (from.is_writable()) return read(fmt::format("uav_load_id({})", from.id()), place, offset());
    const std::optional<Id> stated = optional(ImageOperandsLodShift);
    const Number level = stated ? context_.number(*stated)[0] : place.bits(0);
    Number address = place;
    address.words.resize(isa::channels, literal(0));
    address.words.back() = level.words[0];
    const Words texel = read(fmt::format("load_resource({})", from.id()), address, offset());
    return if_present(level, {&context_.out, Scalar::u32, texel}).words;
  }

  Words place_in(const Handle& writable) {
    expect(writable.is_writable(), "an image that is written is not a storage image");
    return converted(coordinates(writable), Scalar::i32).words;
  }

  Words write() {
    context_.out.write(fmt::format("uav_store_id({})", image().id()), "",
                       {place_in(image()), numbers(instruction_[2])});
    return {};
  }

  Words point_at_texel() {
    const Words words = load(context_.pointer(instruction_[0]));
    expect(!words.empty(), "a texture is needed");
    Handle& of = handle(words[0]);
    context_.pointers[instruction_.id] = {
        &context_.add_memory<Texel>(of.id(), place_in(of)),
        &context_.add_layout(context_.module.type(instruction_.type).element(), Packing::tight)};
    return {};
  }

  Context& context_;
  const Instruction& instruction_;
};

}  // namespace

Memory& add_handle(Context& context, const Type& type, const std::string& name) {
  return context.add_memory<Handle>(type, name);
}

// A texel has four words, of which the result may take fewer.
std::optional<Words> emit_image(Context& context, const Instruction& instruction) {
  const std::optional<Words> words = ImageEmitter(context, instruction).run();
  return words && !words->empty() ? il::part(*words, 0, context.module.type(instruction.type).words) : words;
}

}  // namespace vliw5::spirv
