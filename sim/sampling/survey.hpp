#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/sampling/subject.hpp"

namespace vliw5::sampling {

// How much work a launch has and where it lies, from a stratified sample of groups that run without timing.
class Survey {
 public:
  struct Point {
    uint64_t group = 0;
    Amount amount;  // Its own.
  };

  // One group from each of `size` equal stretches of the launch order.
  Survey(const Subject& subject, uint64_t size);

  const std::vector<Point>& points() const { return points_; }
  const events::Work& work() const { return work_; }  // Scaled up to the launch.
  double error() const { return error_; }             // Of that, at 95%, as a share.
  // The most by which a group's cost departs from the trend of its neighbours, unless all groups were seen.
  double largest_lump() const { return largest_lump_; }
  double cost_of(uint64_t group) const;  // Between points it is interpolated.

 private:
  void measure_scatter(uint64_t groups);

  std::vector<Point> points_;
  events::Work work_;
  double error_ = 0, largest_lump_ = 0;
};

// The usual departure of their costs from the trend of their neighbours, as a share of the mean.
double roughness(std::span<const Survey::Point> points);

// About one group in a hundred.
Survey first_survey(const Subject& subject);
// Enlarges it until its error is bearable, and further if that is cheap. Gives whether it grew.
bool refine(Survey& survey, const Subject& subject, double bearable);
// The cost of the first or the last group, whichever is more. Kernels give special jobs to those two.
double cost_at_the_ends(const Subject& subject);

}  // namespace vliw5::sampling
