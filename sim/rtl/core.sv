// An in-order RV32IM core with Zicsr, in machine mode. It works on one instruction at a time and spends
// the cycles that a short pipeline would. These ports are all that a replacement has to provide.
module core
  import core_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic [31:0] boot_addr_i,
    input logic [ 2:0] hart_id_i,
    input logic [63:0] uptime_i,     // cycles since reset
    input logic        irq_i,

    // Fetch: answered in the same cycle.
    output logic [31:0] fetch_addr_o,
    input  logic [31:0] fetch_rdata_i,
    input  logic        fetch_err_i,

    // Data: a request is held until data_ready_i, which may come in its first cycle.
    output data_op_e    data_op_o,
    output logic [31:0] data_addr_o,
    output logic [31:0] data_mask_o,   // the bits of the aligned word that take part
    output logic [31:0] data_wdata_o,  // zero outside the mask
    input  logic        data_ready_i,
    input  logic        data_err_i,    // valid with data_ready_i
    input  logic [31:0] data_rdata_i,

    // Retire: the instruction that completed in the cycle before.
    output logic        retire_valid_o,
    output logic [31:0] retire_pc_o,
    output logic [31:0] retire_value_o,

    // Run control. A halted core keeps its pc on fetch_addr_o.
    input  logic        halt_i,
    output logic        idle_o,        // only irq_i or halt_i can change this core's state
    output logic        trapped_o,
    output logic [31:0] trap_cause_o,
    output logic [31:0] trap_value_o,
    output logic [31:0] ra_o,
    output logic [31:0] tp_o
);

  typedef enum logic [2:0] {
    StateIssue,     // the first cycle of an instruction
    StateContinue,  // a later one
    StateRedirect,  // the two cycles that a misprediction or a trap wastes
    StateRefill,
    StateSleep,
    StateHalted,
    StateTrapped
  } state_e;

  state_e state_d, state_q;
  logic [31:0] pc_d, pc_q;
  logic [31:0] instr, instr_q;
  logic [31:0] regs_q[32];
  logic halt_q;

  logic valid;
  logic [31:0] rs1, rs2;
  action_e action;
  cause_e execute_cause, trap_cause;
  logic writes_rd, retire, trap;
  logic [31:0] result, next_pc, value;

  logic muldiv_done, csr_illegal, wake, interrupt;
  logic [31:0] muldiv_result, csr_rdata, mtvec, mepc;

  assign fetch_addr_o = pc_q;
  assign idle_o = state_q >= StateHalted || (state_q == StateSleep && !wake && !halt_q);
  assign trapped_o = state_q == StateTrapped;
  assign ra_o = regs_q[1];
  assign tp_o = regs_q[4];

  assign valid = state_q == StateIssue ? !(halt_q || interrupt || fetch_err_i) : state_q == StateContinue;
  assign instr = state_q == StateIssue ? fetch_rdata_i : instr_q;
  assign rs1 = regs_q[instr[19:15]];
  assign rs2 = regs_q[instr[24:20]];

  // x0 is never written, so reads need not test for it.
  initial regs_q[0] = '0;

  core_execute u_execute (
      .valid_i    (valid),
      .instr_i    (instr),
      .pc_i       (pc_q),
      .rs1_i      (rs1),
      .rs2_i      (rs2),
      .action_o   (action),
      .writes_rd_o(writes_rd),
      .result_o   (result),
      .next_pc_o  (next_pc),
      .cause_o    (execute_cause)
  );

  core_muldiv u_muldiv (
      .clk_i,
      .rst_ni,
      .req_i   (action == ActionMulDiv),
      .funct3_i(instr[14:12]),
      .a_i     (rs1),
      .b_i     (rs2),
      .done_o  (muldiv_done),
      .result_o(muldiv_result)
  );

  core_csrs u_csrs (
      .clk_i,
      .rst_ni,
      .hart_id_i,
      .uptime_i,
      .irq_i,
      .access_i    (action == ActionCsr),
      .addr_i      (instr[31:20]),
      .funct3_i    (instr[14:12]),
      .rs1_field_i (instr[19:15]),
      .rs1_i       (rs1),
      .rdata_o     (csr_rdata),
      .illegal_o   (csr_illegal),
      .retire_i    (retire),
      .mret_i      (action == ActionMret),
      .trap_i      (trap),
      .trap_cause_i(trap_cause),
      .trap_value_i(value),
      .pc_i        (pc_q),
      .wake_o      (wake),
      .interrupt_o (interrupt),
      .mtvec_o     (mtvec),
      .mepc_o      (mepc),
      .mcause_o    (trap_cause_o),
      .mtval_o     (trap_value_o)
  );

  assign data_addr_o = result;

  always_comb begin
    data_op_o    = DataIdle;
    data_mask_o  = '0;
    data_wdata_o = '0;
    if (action inside {ActionLoad, ActionStore}) begin
      data_op_o    = action == ActionLoad ? DataLoad : DataStore;
      data_mask_o  = size_mask(instr[13:12]) << {result[1:0], 3'd0};
      data_wdata_o = rs2 << {result[1:0], 3'd0} & data_mask_o;
    end else if (action == ActionFence) begin
      data_op_o = DataFence;
    end
  end

  // `value` is what the instruction writes to rd or to memory or, if it traps, mtval.
  always_comb begin
    state_d    = StateContinue;
    pc_d       = pc_q;
    retire     = 1'b0;
    trap       = 1'b0;
    trap_cause = execute_cause;
    value      = result;

    case (action)
      ActionRetire, ActionMispredict, ActionMret: retire = 1'b1;
      ActionNone: begin
        case (state_q)
          StateIssue: begin
            state_d    = StateHalted;
            trap       = !halt_q;
            trap_cause = interrupt ? CauseExternalInterrupt : CauseFetchFault;
            value      = interrupt ? '0 : pc_q;
          end
          StateRedirect: state_d = StateRefill;
          StateRefill: state_d = StateIssue;
          StateSleep: state_d = halt_q ? StateHalted : wake ? StateContinue : StateSleep;
          default: state_d = state_q;
        endcase
      end
      ActionLoad, ActionStore, ActionFence: begin
        if (data_ready_i) begin
          retire     = !data_err_i;
          trap       = data_err_i;
          trap_cause = action == ActionLoad ? CauseLoadFault : CauseStoreFault;
          if (retire && action == ActionLoad) value = loaded_value(instr[14:12], result[1:0], data_rdata_i);
          if (retire && action == ActionStore) value = rs2 & size_mask(instr[13:12]);
        end
      end
      ActionMulDiv: begin
        retire = muldiv_done;
        value  = muldiv_result;
      end
      ActionCsr: begin
        retire = !csr_illegal;
        trap   = csr_illegal;
        value  = csr_illegal ? instr : csr_rdata;
      end
      ActionWfi: begin
        retire  = wake;
        state_d = StateSleep;
      end
      default: trap = 1'b1;
    endcase

    if (retire) begin
      state_d = action inside {ActionMispredict, ActionMret} ? StateRedirect : StateIssue;
      pc_d    = action == ActionMret ? mepc : next_pc;
    end else if (trap) begin
      state_d = mtvec == '0 ? StateTrapped : StateRedirect;
      pc_d    = mtvec == '0 ? pc_q : mtvec;
    end
  end

  always_ff @(posedge clk_i) begin
    state_q        <= state_d;
    pc_q           <= pc_d;
    instr_q        <= instr;
    halt_q         <= halt_i;
    retire_valid_o <= retire;
    if (!rst_ni) begin
      state_q        <= StateIssue;
      pc_q           <= boot_addr_i;
      retire_valid_o <= 1'b0;
    end else if (retire) begin
      automatic logic has_rd = writes_rd && instr[11:7] != '0;
      if (has_rd) regs_q[instr[11:7]] <= value;
      retire_pc_o    <= pc_q;
      retire_value_o <= has_rd || action == ActionStore ? value : '0;
    end
  end

endmodule
