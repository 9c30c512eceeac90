// One core with no interrupt, before a memory that the harness keeps. The memory has local RAM's timing:
// a store takes 1 cycle and a load 2.
module bare_risc
  import core_pkg::*;
(
    input logic        clk_i,
    input logic        rst_ni,
    input logic [31:0] boot_addr_i,

    output logic [31:0] pc_o,
    input  logic [31:0] instr_i,

    output logic        load_o,   // answered on rdata_i in the next cycle
    output logic        store_o,
    output logic [31:0] addr_o,
    output logic [31:0] mask_o,
    output logic [31:0] wdata_o,
    input  logic [31:0] rdata_i,

    output logic        retire_valid_o,
    output logic [31:0] retire_pc_o,
    output logic [31:0] retire_value_o,

    output logic        idle_o,
    output logic        trapped_o,
    output logic [31:0] trap_cause_o,
    output logic [31:0] trap_value_o,
    output logic [31:0] ra_o,
    output logic [31:0] tp_o
);

  data_op_e op;
  logic loading_q;
  logic [63:0] uptime_q;

  assign load_o  = op == DataLoad && !loading_q;
  assign store_o = op == DataStore;

  always_ff @(posedge clk_i) begin
    loading_q <= rst_ni && load_o;
    uptime_q  <= rst_ni ? uptime_q + 64'd1 : '0;
  end

  core u_core (
      .clk_i,
      .rst_ni,
      .boot_addr_i,
      .hart_id_i    (3'd0),
      .uptime_i     (uptime_q),
      .irq_i        (1'b0),
      .fetch_addr_o (pc_o),
      .fetch_rdata_i(instr_i),
      .fetch_err_i  (1'b0),
      .data_op_o    (op),
      .data_addr_o  (addr_o),
      .data_mask_o  (mask_o),
      .data_wdata_o (wdata_o),
      .data_ready_i (!load_o),
      .data_err_i   (1'b0),
      .data_rdata_i (rdata_i),
      .retire_valid_o,
      .retire_pc_o,
      .retire_value_o,
      .halt_i       (1'b0),
      .idle_o,
      .trapped_o,
      .trap_cause_o,
      .trap_value_o,
      .ra_o,
      .tp_o
  );

endmodule
