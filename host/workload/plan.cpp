#include "host/workload/plan.hpp"

#include "host/model/error.hpp"

namespace opstamp {

Plan::Plan(const Workload& workload, KernelBuilder& builder, bool with_markers) : workload_(workload) {
  const L1Layout layout(workload.profiler);
  for (const Step& any : workload.steps) {
    const auto* step = std::get_if<LaunchStep>(&any);
    if (step == nullptr) continue;
    Program& program =
        programs_.emplace_back(Program{.name = step->name, .cores = step->cores, .args = step->args});
    const std::string* place = &step->place;
    uint64_t largest_bytes = 0;
    for (size_t risc = 0; risc < kRiscs.size(); ++risc) {
      const std::optional<StepKernel>& kernel = step->kernels[risc];
      if (!kernel) continue;
      KernelSource source = kernel->source;
      source.with_markers = source.with_markers && with_markers;
      at_place(kernel->place, [&] { program.kernels[risc] = builder.build(source); });
      if (program.kernels[risc]->l1_bytes > largest_bytes) place = &kernel->place;
      largest_bytes = std::max(largest_bytes, program.kernels[risc]->l1_bytes);
    }
    at_place(*place, [&] { layout.place(program, workload.max_kernel_bytes); });
  }
}

Outcome Plan::run(Session& session, const std::function<void()>& after_launch) const {
  auto next_program = programs_.begin();
  for (const Step& any : workload_.steps) {
    if (const auto* signpost = std::get_if<SignpostStep>(&any)) {
      session.signpost(signpost->name);
      continue;
    }
    const auto& step = std::get<LaunchStep>(any);
    Program program = *next_program++;
    for (uint32_t repetition = 0; repetition < step.repeat; ++repetition) {
      program.op_id = step.id_of(repetition);
      if (const Outcome outcome = session.launch(program); outcome != Outcome::kDone) return outcome;
      if (after_launch) after_launch();
    }
  }
  return Outcome::kDone;
}

}  // namespace opstamp
