#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

// The tags and misses of a cache.
namespace vliw5::timing::plain {

using Action = std::function<void()>;

struct Miss {
  uint32_t line;
  const void* owner;  // Null if any request may join it.
  std::vector<Action> waiters;
};

struct Tags {
  struct Way {
    uint32_t line;
    uint64_t stamp;
    Miss* pending;
  };
  std::string policy;
  size_t ways;
  std::vector<std::vector<Way>> sets;
  std::mt19937_64 random;
  uint64_t clock = 0;

  Tags(int lines, int associativity, std::string name, uint64_t seed)
      : policy(std::move(name)),
        ways(associativity != 0 ? associativity : lines),
        sets(lines != 0 ? lines / ways : 0),
        random(seed) {}

  bool hit(uint32_t line, uint32_t index) {
    if (sets.empty()) return false;
    for (Way& way : sets[index % sets.size()]) {
      if (way.line != line) continue;
      if (policy == "lru") way.stamp = ++clock;
      return way.pending == nullptr;
    }
    return false;
  }

  void fill(const Miss* miss, uint32_t index) {
    if (sets.empty()) return;
    for (Way& way : sets[index % sets.size()]) way.pending = way.pending == miss ? nullptr : way.pending;
  }

  // Returns the line that gave way.
  std::optional<uint32_t> reserve(Miss* miss, uint32_t index) {
    if (sets.empty()) return {};
    std::vector<Way>& set = sets[index % sets.size()];
    if (set.size() < ways) {
      set.push_back({miss->line, ++clock, miss});
      return {};
    }
    Way& victim = policy == "random"
                      ? set[random() % ways]
                      : *std::min_element(set.begin(), set.end(), [](Way a, Way b) { return a.stamp < b.stamp; });
    if (victim.pending != nullptr) victim.pending->owner = this;
    return std::exchange(victim, {miss->line, ++clock, miss}).line;
  }
};

struct Cache {
  Tags tags;
  std::list<Miss> misses;

  Miss* find_miss(uint32_t line, const void* owner = nullptr) {
    for (Miss& miss : misses) {
      if (miss.line == line && miss.owner == owner) return &miss;
    }
    return nullptr;
  }

  void end_miss(const Miss* miss, uint32_t index) {
    tags.fill(miss, index);
    for (const Action& waiter : miss->waiters) waiter();
    misses.remove_if([&](const Miss& each) { return &each == miss; });
  }
};

}  // namespace vliw5::timing::plain
