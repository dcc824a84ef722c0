#include "tests/fuzz/debugger_script.hpp"

#include "analysis/debugger.hpp"
#include "support/text.hpp"
#include "tests/fuzz/any_launch.hpp"

namespace vliw5::fuzz {
namespace {

constexpr const char* opencl_with_every_type =
    R"(typedef struct { char tag; short2 pair; double weight; global int* next; } Item;
kernel void mix(global float* a, global Item* items, local int* shared, global void* any, int n) {
  int i = get_global_id(0);
  Item item = items[i % 4];
  int table[2][2] = {{i, n}, {2, 3}};
  float8 wide = a[i];
  long big = (long)i << 40;
  shared[i] = item.tag;
  for (int k = 0; k < 2; ++k) wide.s1 += sqrt(wide.s0 - table[k][i & 1]);
  if (i & 1) a[i] = wide.s1 + item.weight + big + shared[0];
})";

constexpr const char* il_with_images = R"(il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_indexed_temp_array x0[2]
dcl_literal l0, 0, 1, 2, 3
sample_resource(0)_sampler(0) r0, vWinCoord0.xy
ftoi r1, vWinCoord0.xyxy
iand r1.y, r1.x, l0.y
mov x0[r1.y], r0
if_logicalnz r1.y
dmul r0.xy, r0.xy, cb0[0].xy
mov g[r1.x], r0
endif
add o0, r0, x0[0]
end)";

struct Debugged {
  Device* device;
  Kernel kernel;
};

const std::vector<Debugged>& debugged_kernels() {
  static const std::vector<Debugged> all = [] {
    Device &r600 = devices()[0], &evergreen = devices()[2], &cayman = devices()[3];
    const Source opencl{opencl_with_every_type, "mix.cl"}, il{il_with_images};
    Source unoptimised = opencl;
    unoptimised.packing = il::Packing::unoptimised;
    return std::vector<Debugged>{{&evergreen, evergreen.load(opencl)},
                                 {&evergreen, evergreen.load(unoptimised)},
                                 {&r600, r600.load(il)},
                                 {&cayman, cayman.assemble(cayman.load(il).listing())}};
  }();
  return all;
}

}  // namespace

bool feed_debugger(std::string_view input) {
  const std::vector<std::string_view> lines = split(input, "\n");
  auto next = lines.begin();
  size_t replies = 0;
  analysis::Debugger debugger({
      .read = [&] { return next == lines.end() ? std::nullopt : std::optional<std::string>(*next++); },
      .write = [&](const analysis::Document& reply) { replies += !reply.json().empty(); },
      .complain = [](const InputError&) {},
  });
  const auto& [device, kernel] = debugged_kernels()[input.size() % debugged_kernels().size()];
  Launch launch = any_launch(kernel, 1);
  debugger.attach(launch.options);
  try {
    device->run(kernel, launch);
  } catch (const analysis::Quit&) {
  } catch (const ProgramFault&) {
  }
  return replies > 1;
}

}  // namespace vliw5::fuzz
