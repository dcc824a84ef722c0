// The library without SystemC: doubles an image on a changed chip. Run it in the checkout.
#include <iostream>
#include <vector>

#include "sim/device.hpp"

int main() try {
  vliw5::Device gpu("hd4870", {"simd.count=8"});
  const vliw5::Kernel kernel = gpu.load("examples/scale.il");
  const vliw5::Array image(std::vector<double>(8192, 1.5), {64, 64, 2});
  const vliw5::Result result = gpu.run(kernel, {.domain = {64, 64},
                                                .inputs = {{"i0", image}, {"cb0", std::vector{2.0}}},
                                                .outputs = {{"o0", vliw5::DType::float64}}});
  std::cout << result.outputs.at("o0").as<double>()[0] << " at " << result.stats().text("gflops.dp") << " GFLOPS\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
