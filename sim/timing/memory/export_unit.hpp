#pragma once

#include "sim/timing/fabric.hpp"

namespace vliw5::timing {

// Takes an engine's exports and memory instructions in order of arrival, and sends their lines to the channels.
class ExportUnit : public Block {
 public:
  ExportUnit(Fabric& fabric, int index);
  std::string state() const override;

 private:
  Cycle advance(Cycle now, Cycle horizon) override;
  void send(Cycle now);
  void take_ack(Cycle now);
  void finish_if_answered(Job* job, Cycle now);
  uint32_t cycles(const Job::Instruction& instruction) const;

  Fabric& fabric_;
  const int index_;
  Inbox<Job*>&jobs_, &acks_;

  Job* current_ = nullptr;
  uint32_t instruction_ = 0, line_ = 0;
  int lines_out_ = 0;
  Cycle free_ = 0;
  bool stalled_ = false;  // Since free_.
};

}  // namespace vliw5::timing
