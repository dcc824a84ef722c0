// Says in words which rule an instruction breaks.
#include <fmt/format.h>

#include "isa/check.hpp"
#include "isa/operands.hpp"

namespace vliw5::isa {
namespace {

std::string describe_ports(const Bundle& bundle, const Target& target, std::string_view op) {
  Bundle free = bundle;
  if (!fit_bundle(free, target))
    return fmt::format(
        "the stated bank swizzles leave no register read port for {}; leave them out to have them chosen", op);
  return fmt::format(
      "no bank swizzle leaves a register read port for {}: a bundle reads at most three registers for each channel, "
      "and slot t reads its constants first",
      op);
}

}  // namespace

std::string describe_missing(const OpInfo& op, std::string_view feature, const Target& target) {
  if (op.number(target.generation) == no_number && !(op.has(flag::needs_doubles) && !target.doubles))
    return fmt::format("{} has no {}: it is not in the {} instruction set", target.name, op.name,
                       name(target.generation));
  return fmt::format("{} has no {}, which {} needs", target.name, feature, op.name);
}

std::string describe(const Violation& violation, const Bundle& bundle, const Target& target) {
  const AluInstruction& alu = *bundle.slots[violation.slot];
  const AluOpInfo& op = info(alu.op);
  const char slot = slot_letters[violation.slot];
  const std::string here = fmt::format("{} in slot {}", op.name, slot);
  switch (violation.rule) {
    case Rule::unavailable_op: return describe_missing(op, missing_feature(op, target), target);
    case Rule::wrong_slot:
      if (violation.slot == t_slot && !target.features().t_word)
        return fmt::format("{} has no slot {}", target.name, slot);
      return fmt::format("{} runs only in slot {} on {}, not in slot {}", op.name,
                         fmt::join(slot_names(slots(alu.op, target.generation)), " or "), target.name, slot);
    case Rule::wrong_channel: return fmt::format("{} can write only channel {}", here, slot);
    case Rule::incomplete_group:
      return fmt::format("{} must fill {} of one bundle together", op.name,
                         op.width() == 2  ? "a pair of slots, x and y or z and w,"
                         : op.spread == 3 ? "slots x, y and z"
                                          : "all four slots x, y, z and w");
    case Rule::split_product:
      return fmt::format("{} in slots x, y and z must read the same high words: a bundle holds one product", op.name);
    case Rule::split_operand: return fmt::format("every slot of {} must read the same sources", op.name);
    case Rule::mask_op:
      return fmt::format("{}: BREAK, CONTINUE and KILL go with UPDATE_EXEC_MASK, which leaves no room for a scale",
                         here);
    case Rule::group_modifiers: return fmt::format("the four slots of {} need the same scale and CLAMP", op.name);
    case Rule::modifier:
      return fmt::format(
          fmt::runtime(op.is_op3() ? "{} has three sources, so it needs a destination register and takes no "
                                     "|abs|, scale or UPDATE flag"
                                   : "{} takes no minus, |abs|, scale, CLAMP or UPDATE flag"),
          op.name);
    case Rule::source: return fmt::format("{} reads a source that {} does not have", here, target.name);
    case Rule::index_mode:
      return fmt::format(
          "{} cannot be indexed that way on {}: a bundle uses one component of AR (from Evergreen on, x), "
          "only AL indexes the kcache, and shared registers start with R700",
          here, target.name);
    case Rule::ar_load_and_use: return "a bundle cannot both load AR and index with it";
    case Rule::two_predicate_ops:
      return fmt::format("{}: a bundle holds one predicate op, and no kill beside it", here);
    case Rule::lds_queue: return "either every LDS queue read of a bundle pops, or none does";
    case Rule::constant_ports:
      return fmt::format("{} needs one constant port too many: a bundle on {} reads {}", here, target.name,
                         !target.features().constants_by_halves ? "four constant components"
                                                                : "two halves of constants, each an xy or a zw");
    case Rule::t_constants: return fmt::format("{} reads three constants or literals, but slot t can read two", here);
    case Rule::read_ports: return describe_ports(bundle, target, here);
  }
  return {};
}

}  // namespace vliw5::isa
