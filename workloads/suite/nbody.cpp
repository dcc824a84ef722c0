#include <array>
#include <cmath>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::nbody_family {
namespace {

constexpr uint32_t row_bodies = 64, fields = 4, axes = 3, parts = 8;
constexpr double softening_squared = 0x1p-10;

// (x, y, z, mass). Those that fill the last row have no mass.
template <class T>
Array random_bodies(Job& job) {
  const Array bodies = random_reals(job, dtype_of<T>(), {divide_up(job.size(), row_bodies), row_bodies, fields});
  for (size_t body = 0; body < bodies.size() / fields; ++body) {
    T& mass = bodies.as<T>()[body * fields + axes];
    mass = body < job.size() ? std::abs(mass) : 0;
  }
  return bodies;
}

// The host works on a row of bodies at a time, in loops that the compiler makes vector code of.
using Row = std::array<double, row_bodies>;

struct Pulls {
  std::array<Row, axes> place{}, sum{}, magnitude{};
};

[[gnu::target_clones("avx2", "default")]] void add_pull(Pulls& row, std::array<double, fields> other) {
  for (size_t body = 0; body < row_bodies; ++body) {
    const std::array d = {other[0] - row.place[0][body], other[1] - row.place[1][body], other[2] - row.place[2][body]};
    const double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening_squared;
    const double pull = other[axes] / (square * std::sqrt(square));
#pragma GCC unroll 3
    for (size_t axis = 0; axis < axes; ++axis) {
      row.sum[axis][body] += pull * d[axis];
      row.magnitude[axis][body] += std::abs(pull * d[axis]);
    }
  }
}

// A term takes some 20 roundings, and a sum of n terms n more. The host's doubles may lose as many.
template <class T>
void check(Job& job, const Array& bodies, const Array& accelerations) {
  const std::span all = bodies.as<const std::array<T, fields>>();
  const double share = (job.size() + 32.0) * (roundoff(job.chip(), bodies.dtype()) + 0x1p-53);
  for (size_t first = 0; first < job.size(); first += row_bodies) {
    Pulls row;
    for (size_t body = 0; body < row_bodies; ++body)
      for (size_t axis = 0; axis < axes; ++axis) row.place[axis][body] = all[first + body][axis];
    for (const auto& [x, y, z, mass] : all.first(job.size())) add_pull(row, {x, y, z, mass});
    for (size_t body = 0; body < row_bodies && first + body < job.size(); ++body)
      for (size_t axis = 0; axis < axes; ++axis)
        job.expect("an acceleration of body", first + body, accelerations.as<T>()[(first + body) * axes + axis],
                   row.sum[axis][body], share * row.magnitude[axis][body]);
  }
  job.keep("bodies", bodies);
  job.keep("accelerations", accelerations);
}

// A row of the output has `parts` copies of a row of bodies, each `words` wide. The host adds them up.
template <class T>
void add_parts(const Array& accelerations, size_t axis, const Array& output, size_t words, size_t word) {
  for (size_t body = 0; body < accelerations.shape()[0]; ++body)
    for (size_t part = 0; part < parts; ++part)
      accelerations.as<T>()[body * axes + axis] +=
          output.as<T>()[((body / row_bodies * parts + part) * row_bodies + body % row_bodies) * words + word];
}

void nbody(Job& job) {
  constexpr uint32_t pixel_bodies = 4;
  const Array bodies = random_bodies<float>(job), accelerations(DType::float32, {job.size(), axes});
  const uint32_t rows = bodies.shape()[0];
  const auto outputs =
      job.launch_last(job.kernel("nbody.il"), {.domain = {parts * row_bodies / pixel_bodies, rows},
                                               .inputs = {{"i0", bodies}, {"cb0", floats(rows, softening_squared)}},
                                               .outputs = pixel_outputs(axes)});
  for (size_t axis = 0; axis < axes; ++axis)
    add_parts<float>(accelerations, axis, outputs.at("o" + std::to_string(axis)), 1, 0);
  check<float>(job, bodies, accelerations);
}

void nbody_dp(Job& job) {
  const Array bodies = random_bodies<double>(job), accelerations(DType::float64, {job.size(), axes});
  const uint32_t rows = bodies.shape()[0];
  const Array texture = bodies.viewed_as(DType::float64, {rows, size_t{2} * row_bodies, 2});
  const auto outputs =
      job.launch_last(job.kernel("nbody-dp.il"),
                      {.domain = {parts * row_bodies, rows},
                       .inputs = {{"i0", texture}, {"cb0", floats(rows)}, {"cb1", std::vector{softening_squared, 0.0}}},
                       .outputs = pixel_outputs(2)});
  for (size_t axis = 0; axis < axes; ++axis)
    add_parts<double>(accelerations, axis, outputs.at("o" + std::to_string(axis / 2)), 2, axis % 2);
  check<double>(job, bodies, accelerations);
}

constexpr std::string_view counts = "the number of bodies";

const Registration registrations[] = {
    {{"nbody", "Gravity between all pairs: all five slots at work", counts, 5120, 1 << 18, {}, nbody}},
    {{"nbody-dp",
      "The same in doubles, with Newton's steps for the root",
      counts,
      2560,
      1 << 18,
      {&doubles},
      nbody_dp}},
};

}  // namespace
}  // namespace vliw5::workloads::nbody_family
