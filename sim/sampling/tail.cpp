#include "sim/sampling/tail.hpp"

#include <algorithm>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

using boost::math::statistics::mean;
using boost::math::statistics::variance;

constexpr double never = std::numeric_limits<double>::infinity();

enum class Order : uint8_t { in_step, clumped, oldest_first };

// A server's rate by the groups that it holds. It grows in proportion up to a knee, and meets both measured rates.
std::vector<double> rates_by_groups(const Servers& servers, size_t groups, double sharpness) {
  const size_t resident = std::min(groups, servers.count * servers.slots);
  const size_t fewest = resident / servers.count, fuller_servers = resident % servers.count;
  const auto rate = [&](size_t held, double knee) {
    const auto curve = [&](double n) { return n / std::pow(1 + std::pow(n / knee, sharpness), 1 / sharpness); };
    return servers.rate_alone * curve(static_cast<double>(held)) / curve(1);
  };
  const auto together = [&](double knee) {
    return static_cast<double>(servers.count - fuller_servers) * rate(fewest, knee) +
           static_cast<double>(fuller_servers) * rate(fewest + 1, knee);
  };
  double low = 0.1, high = 100.0 * static_cast<double>(servers.slots);
  while (high > 1.001 * low) {
    const double middle = std::sqrt(low * high);
    (together(middle) < servers.rate_together ? low : high) = middle;
  }
  std::vector<double> rates;
  for (size_t held = 0; held <= servers.slots; ++held)
    rates.push_back(rate(held, low) * servers.rate_together / together(low));
  return rates;
}

class Server {
 public:
  Server(const std::vector<double>& rates, bool oldest_first, double start)
      : rates_(&rates), oldest_first_(oldest_first), now_(start) {}

  double next_end() const { return next_end_; }

  void start(size_t group, double cost, double now) {
    advance(std::max(now, now_));
    held_.push_back({group, cost});
    find_next_end();
  }

  // Gives the group.
  size_t end_one() {
    advance(next_end_);
    const auto ended = std::ranges::min_element(held_, {}, &Held::left);
    const size_t group = ended->group;
    held_.erase(ended);
    find_next_end();
    return group;
  }

 private:
  struct Held {
    size_t group;
    double left;  // Of its cost.
  };

  void advance(double to) {
    for (size_t place = 0; place < held_.size(); ++place) held_[place].left -= rate_of(place) * (to - now_);
    now_ = to;
  }

  double rate_of(size_t place) const {
    const std::vector<double>& rates = *rates_;
    return oldest_first_ ? rates[place + 1] - rates[place] : rates[held_.size()] / static_cast<double>(held_.size());
  }

  void find_next_end() {
    next_end_ = never;
    for (size_t place = 0; place < held_.size(); ++place)
      if (rate_of(place) > 0) next_end_ = std::min(next_end_, now_ + std::max(held_[place].left, 0.0) / rate_of(place));
  }

  const std::vector<double>* rates_;
  bool oldest_first_;
  std::vector<Held> held_;  // Oldest first.
  double now_, next_end_ = never;
};

double cycles_to_drain(std::span<const double> costs, const Servers& servers, double sharpness, Order order) {
  const std::vector<double> rates = rates_by_groups(servers, costs.size(), sharpness);
  std::vector<Server> all;
  for (size_t index = 0; index < servers.count; ++index)
    all.emplace_back(rates, order == Order::oldest_first, order == Order::clumped ? static_cast<double>(index) : 0);
  double now = 0;
  std::vector<size_t> server_of;  // Of the groups that have started.
  const auto start_on = [&](size_t server) {
    const size_t group = server_of.size();
    if (group == costs.size()) return;
    all[server].start(group, costs[group], now);
    server_of.push_back(server);
  };
  for (size_t slot = 0; slot < servers.count * servers.slots; ++slot) start_on(slot % servers.count);

  // Among servers whose groups end together, the dispatcher goes round.
  std::vector<bool> has_ended(costs.size());
  for (size_t ended = 0, retired = 0, turn = 0; ended < costs.size(); ++ended) {
    now = std::ranges::min_element(all, {}, &Server::next_end)->next_end();
    while (all[turn].next_end() > now + 0.25) turn = (turn + 1) % all.size();
    has_ended[all[turn].end_one()] = true;
    if (servers.retire_in_order)
      while (retired < costs.size() && has_ended[retired]) start_on(server_of[retired++]);
    else
      start_on(turn);
    turn = (turn + 1) % all.size();
  }
  return now;
}

}  // namespace

Sharing sharing_of(std::span<const double> progress, size_t slots) {
  std::vector<double> means;
  double within = 0, groups = 0;
  for (size_t first = 0; first < progress.size(); first += slots) {
    std::vector<double> own(&progress[first], &progress[first] + slots);
    std::erase(own, 0);
    if (own.empty()) continue;
    means.push_back(mean(own));
    within += variance(own) * static_cast<double>(own.size());
    groups += static_cast<double>(own.size());
  }
  if (means.empty()) return {};
  within /= groups;
  return {.priority = std::min(std::sqrt(within) / mean(means), 1.0),
          .clumping = ratio(variance(means), variance(means) + within)};
}

Tail model_tail(std::span<const double> costs, const Servers& servers) {
  constexpr double soft = 3, sharp = 12;
  constexpr double least_doubt = 0.15;  // A figure of Sharing is never taken as certain.
  const auto doubt = [](double share) { return least_doubt + share * (1 - share); };
  const double priority = servers.sharing.priority;
  const double clumping = std::lerp(0.3, 0.9, servers.sharing.clumping);  // SIMDs may also drift apart later.
  std::vector<double> times;
  double error = 0;
  for (const double sharpness : {soft, sharp}) {
    const auto drain = [&](Order order) { return cycles_to_drain(costs, servers, sharpness, order); };
    const double in_step = drain(Order::in_step), clumped = drain(Order::clumped);
    const double fair = std::lerp(in_step, clumped, clumping), oldest_first = drain(Order::oldest_first);
    times.push_back(std::lerp(fair, oldest_first, priority));
    error = std::max(error, std::hypot((1 - priority) * doubt(clumping) * (clumped - in_step),
                                       doubt(priority) * (oldest_first - fair)));
  }
  const double at_full_rate = std::accumulate(costs.begin(), costs.end(), 0.0) / servers.rate_together;
  return {mean(times) - at_full_rate, error + std::abs(times.front() - times.back()) / 2};
}

}  // namespace vliw5::sampling
