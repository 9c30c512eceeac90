// Records cycles by instruction for harts that run standalone firmware or a bare program.
#pragma once

#include "host/capture/code/code_writer.hpp"
#include "host/capture/code/program.hpp"

namespace opstamp::code {

class HartRecorder {
 public:
  // `whose` is what each of its runs starts from. The writer and the programs must outlast it.
  HartRecorder(CodeWriter& writer, const CodeRun& whose, std::vector<const Program*> programs,
               const CycleFolder::Options& options)
      : finder(std::move(programs)),
        folder(options, [this](const FoldedRun& run) { writer_.write(whose_, run, folder); }),
        writer_(writer),
        whose_(whose) {}
  HartRecorder(const HartRecorder&) = delete;
  HartRecorder& operator=(const HartRecorder&) = delete;

  void finish() {
    folder.finish();
    writer_.write_doubts(folder, whose_.where);
  }

  InstructionFinder finder;
  CycleFolder folder;

 private:
  CodeWriter& writer_;
  CodeRun whose_;
};

// A capture of a program that no host launched: `exec`, or an instruction log. It is one launch.
class WholeProgramCapture {
 public:
  static constexpr uint32_t kSerial = 1;

  WholeProgramCapture(CaptureWriter& capture, const Program& program);

  // An interval is empty if there is no clock.
  void finish(const std::map<uint32_t, Interval>& harts);

 private:
  CaptureWriter& capture_;
};

}  // namespace opstamp::code
