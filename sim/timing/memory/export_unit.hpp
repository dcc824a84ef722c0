#pragma once

#include <queue>
#include <utility>
#include <vector>

#include "sim/timing/links/link.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// Takes an engine's exports and memory instructions, and sends their lines to the channels.
class ExportUnit : public Block {
 public:
  ExportUnit(Stage& stage, const RunContext& context, int index)
      : Block(stage, "export", index), context_(context), room_(context.config.exports.lines) {}
  std::string state() const override;

  ResponderPorts<JobRequest> simds{*this};
  RequesterPorts<LineWrite> memory{*this};  // To the channel that each line belongs to.

 private:
  // A job, until the channels have answered all its lines. A line's tag is its place in exports_.
  struct Export {
    uint32_t tag;
    uint16_t requester;
    bool reads, acknowledged;
    uint32_t unanswered;  // Its lines, and one more until the last has been sent.
  };
  struct Waiting {
    std::pair<uint64_t, uint64_t> rank;  // Its wavefront, and then its arrival.
    JobRequest request;
    bool operator<(const Waiting& other) const { return rank > other.rank; }
  };

  Cycle advance(Cycle now, Cycle horizon) override;
  uint32_t cycles(const Job::Instruction& instruction) const;
  JobRequest take_job(Cycle now);
  void begin_job(const JobRequest& request);
  void begin_instruction(Cycle now);
  void send_lines(Cycle horizon);
  void end_instruction();
  bool stalled() const { return line_ != lines_end_; }
  void take_answers(Cycle before);
  void take_answer(Cycle now);
  void finish(uint16_t place, Cycle now);

  const RunContext& context_;
  Cycle free_ = 0;  // While stalled, when the stall began.
  int room_;        // For more lines on their way.
  // The instruction whose data is moving, and the lines that it has yet to send.
  const Job::Instruction* instruction_ = nullptr;
  const Line *line_ = nullptr, *lines_end_ = nullptr;
  uint32_t duration_ = 0;
  const Job* job_ = nullptr;
  uint16_t place_ = 0;
  std::priority_queue<Waiting> waiting_;  // Under exports.oldest_first.
  uint64_t arrivals_ = 0;
  std::vector<Export> exports_;
  std::vector<uint16_t> free_places_;
};

}  // namespace vliw5::timing
