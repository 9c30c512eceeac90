// The retire and run-control ports of core.sv, for any core that has an RVFI trace.
// Such a core cannot be frozen. It is stopped by taking its buses away and ignoring the rest of its trace.
module rvfi_control
  import core_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // An instruction that completed without a trap.
    input logic        valid_i,
    input logic [ 6:0] opcode_i,
    input logic [ 1:0] size_i,
    input logic [31:0] pc_i,
    input logic [ 4:0] rd_addr_i,
    input logic [31:0] rd_wdata_i,
    input logic [31:0] rs2_rdata_i,

    input logic [31:0] current_pc_i,  // of the instruction that executes, sleeps or traps
    input logic        asleep_i,
    input logic        trap_i,        // one that no handler takes
    input logic        between_i,     // it may halt here too, though nothing retires

    output logic        running_o,  // only then may the core begin an access
    output logic        stopped_o,
    output logic [31:0] stop_pc_o,

    output logic        retire_valid_o,
    output logic [31:0] retire_pc_o,
    output logic [31:0] retire_value_o,

    input  logic        halt_i,
    output logic        idle_o,
    output logic        trapped_o,
    output logic [31:0] ra_o,
    output logic [31:0] tp_o
);

  logic halt_q, is_store, halts;

  // A halt disowns the instruction in the trace, which is too late for a store.
  assign is_store = opcode_i == OpcodeStore;
  assign halts = halt_q && (valid_i ? !is_store : asleep_i || between_i);
  assign running_o = !(stopped_o || halts);
  assign idle_o = stopped_o || (asleep_i && !halt_q);

  // Between instructions this is the current one, which a transfer that it starts is blamed on.
  assign retire_pc_o = valid_i ? pc_i : current_pc_i;
  assign retire_valid_o = valid_i && running_o;
  assign retire_value_o = is_store ? rs2_rdata_i & size_mask(size_i) : rd_wdata_i;

  always_ff @(posedge clk_i) begin
    halt_q <= halt_i;
    if (!rst_ni) begin
      stopped_o <= 1'b0;
      trapped_o <= 1'b0;
    end else if (!stopped_o && (halts || trap_i)) begin
      stopped_o <= 1'b1;
      trapped_o <= trap_i;
      stop_pc_o <= trap_i ? current_pc_i : retire_pc_o;
    end
    if (retire_valid_o && rd_addr_i == 5'd1) ra_o <= rd_wdata_i;
    if (retire_valid_o && rd_addr_i == 5'd4) tp_o <= rd_wdata_i;
  end

endmodule
