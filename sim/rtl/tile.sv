// Five RISCs, their shared L1, the wall clock, their DMA front ends and the stamp unit.
// Inputs go straight to flip-flops: a simulator would evaluate any other logic behind them on both edges.
module tile
  import core_pkg::*;
  import memory_map_pkg::*;
  import tile_pkg::*;
#(
    parameter int HasStampUnit = 1
) (
    input logic clk_i,
    input logic rst_ni,

    input logic [15:0] core_xy_i,
    input logic        external_write_i,  // a write from outside reached L1
    input logic [63:0] clock_adjust_i,    // added to the wall clock; in reset, its first value

    // While idle_o the clock may stop, for no longer than any running timer has left. The next edge then
    // stands for elapsed_i cycles instead of 1.
    input  logic [63:0] elapsed_i,
    output logic        idle_o,
    output logic [31:0] timer_o  [Riscs],

    // What happened in the cycle before.
    output risc_mask_t  retire_valid_o,
    output logic [31:0] retire_pc_o   [Riscs],
    output logic [31:0] retire_value_o[Riscs],
    output risc_mask_t  clock_read_o,
    output risc_mask_t  contended_o,
    output risc_mask_t  stamped_o,
    output risc_mask_t  stamp_stalled_o,

    // Transfers started in the cycle before, and how many of each RISC's have finished since reset.
    output risc_mask_t  dma_valid_o,
    output logic [31:0] dma_command_o    [Riscs],
    output logic [31:0] dma_local_o      [Riscs],
    output logic [31:0] dma_remote_o     [Riscs],
    output logic [31:0] dma_size_o       [Riscs],
    input  logic [15:0] dma_reads_done_i [Riscs],
    input  logic [15:0] dma_writes_done_i[Riscs],

    input  logic        halt_i,
    output risc_mask_t  trapped_o,
    output logic [31:0] trap_cause_o[Riscs],
    output logic [31:0] trap_value_o[Riscs],
    output logic [31:0] pc_o        [Riscs],
    output logic [31:0] ra_o        [Riscs],
    output logic [31:0] tp_o        [Riscs]
);

  logic [63:0] clock, uptime;
  logic [31:0] clock_latch, l1_rdata;
  risc_mask_t core_idle, drained, contended, clock_read, l1_req, l1_grant, wake;
  risc_mask_t wake_from[Riscs];
  l1_index_t fetch_index[Riscs], l1_index[Riscs];
  logic [31:0] fetch_rdata[Riscs], l1_mask[Riscs], l1_wdata[Riscs];

  logic stamps_idle, stamps_l1_req, stamps_l1_we;
  risc_mask_t stamps_enable, stamp_req, stamp_ready, stamp_stuck;
  data_op_e stamp_op[Riscs];
  logic [31:0] stamp_addr[Riscs], stamp_mask[Riscs], stamp_wdata[Riscs];
  l1_index_t stamps_l1_index;
  logic [31:0] stamps_l1_wdata;

  assign idle_o = &((core_idle | stamp_stuck) & drained) && stamps_idle;

  always_comb begin
    wake = '0;
    for (int r = 0; r < Riscs; r++) wake |= wake_from[r];
  end

  always_ff @(posedge clk_i) begin
    clock_read_o <= rst_ni ? clock_read : '0;
    contended_o  <= rst_ni ? contended : '0;
  end

  wall_clock u_clock (
      .clk_i,
      .rst_ni,
      .elapsed_i,
      .adjust_i(clock_adjust_i),
      .latch_i (clock_read != '0),
      .clock_o (clock),
      .latch_o (clock_latch),
      .uptime_o(uptime)
  );

  l1_memory u_l1 (
      .clk_i,
      .rst_ni,
      .fetch_index_i(fetch_index),
      .fetch_rdata_o(fetch_rdata),
      .req_i        (l1_req),
      .index_i      (l1_index),
      .mask_i       (l1_mask),
      .wdata_i      (l1_wdata),
      .grant_o      (l1_grant),
      .rdata_o      (l1_rdata),
      .spare_req_i  (stamps_l1_req),
      .spare_index_i(stamps_l1_index),
      .spare_we_i   (stamps_l1_we),
      .spare_wdata_i(stamps_l1_wdata)
  );

  if (HasStampUnit != 0) begin : g_stamps
    tile_stamps u_stamps (
        .clk_i,
        .rst_ni,
        .clock_i   (clock),
        .halt_i,
        .enable_i  (stamps_enable != '0),
        .op_i      (stamp_op),
        .addr_i    (stamp_addr),
        .mask_i    (stamp_mask),
        .wdata_i   (stamp_wdata),
        .takes_o   (stamp_req),
        .ready_o   (stamp_ready),
        .l1_req_o  (stamps_l1_req),
        .l1_index_o(stamps_l1_index),
        .l1_we_o   (stamps_l1_we),
        .l1_wdata_o(stamps_l1_wdata),
        .l1_grant_i(l1_req == '0),
        .l1_rdata_i(l1_rdata),
        .idle_o    (stamps_idle),
        .stuck_o   (stamp_stuck),
        .stamped_o,
        .stalled_o (stamp_stalled_o)
    );
  end else begin : g_no_stamps
    assign {stamp_req, stamp_ready, stamp_stuck, stamped_o, stamp_stalled_o} = '0;
    assign {stamps_l1_req, stamps_l1_index, stamps_l1_we, stamps_l1_wdata} = '0;
    assign stamps_idle = 1'b1;
  end

  for (genvar r = 0; r < Riscs; r++) begin : g_risc
    data_op_e data_op;
    logic [31:0] data_addr, data_mask, data_wdata, data_rdata;
    logic bus_ready, data_err, fetch_err, irq, register_read, register_write;
    logic [31:0] fetch_offset, kernel_offset, register_rdata;
    logic [15:0] dma_reads_issued, dma_writes_issued;

    assign fetch_offset = l1_offset(pc_o[r], kernel_offset);
    assign fetch_err = fetch_offset >= L1_BYTES;
    assign fetch_index[r] = fetch_err ? '0 : l1_index_t'(fetch_offset >> 2);

    assign stamps_enable[r] = register_write && data_addr == REG_STAMP_ENABLE;
    assign stamp_op[r] = data_op;
    assign stamp_addr[r] = data_addr;
    assign stamp_mask[r] = data_mask;
    assign stamp_wdata[r] = data_wdata;

    core u_core (
        .clk_i,
        .rst_ni,
        .boot_addr_i   (L1_BASE),
        .hart_id_i     (3'(r)),
        .uptime_i      (uptime),
        .irq_i         (irq),
        .fetch_addr_o  (pc_o[r]),
        .fetch_rdata_i (fetch_rdata[r]),
        .fetch_err_i   (fetch_err),
        .data_op_o     (data_op),
        .data_addr_o   (data_addr),
        .data_mask_o   (data_mask),
        .data_wdata_o  (data_wdata),
        .data_ready_i  (bus_ready || stamp_ready[r]),
        .data_err_i    (data_err),
        .data_rdata_i  (data_rdata),
        .retire_valid_o(retire_valid_o[r]),
        .retire_pc_o   (retire_pc_o[r]),
        .retire_value_o(retire_value_o[r]),
        .halt_i,
        .idle_o        (core_idle[r]),
        .trapped_o     (trapped_o[r]),
        .trap_cause_o  (trap_cause_o[r]),
        .trap_value_o  (trap_value_o[r]),
        .ra_o          (ra_o[r]),
        .tp_o          (tp_o[r])
    );

    risc_bus u_bus (
        .clk_i,
        .rst_ni,
        .op_i            (stamp_req[r] ? DataIdle : data_op),
        .addr_i          (data_addr),
        .mask_i          (data_mask),
        .wdata_i         (data_wdata),
        .ready_o         (bus_ready),
        .err_o           (data_err),
        .rdata_o         (data_rdata),
        .drained_o       (drained[r]),
        .contended_o     (contended[r]),
        .kernel_offset_i (kernel_offset),
        .register_read_o (register_read),
        .register_write_o(register_write),
        .register_rdata_i(register_rdata),
        .l1_req_o        (l1_req[r]),
        .l1_index_o      (l1_index[r]),
        .l1_mask_o       (l1_mask[r]),
        .l1_wdata_o      (l1_wdata[r]),
        .l1_grant_i      (l1_grant[r]),
        .l1_rdata_i      (l1_rdata)
    );

    risc_registers u_registers (
        .clk_i,
        .rst_ni,
        .risc_index_i   (3'(r)),
        .core_xy_i,
        .elapsed_i,
        .clock_i        (clock),
        .clock_latch_i  (clock_latch),
        .dma_reads_issued_i (dma_reads_issued),
        .dma_reads_done_i   (dma_reads_done_i[r]),
        .dma_writes_issued_i(dma_writes_issued),
        .dma_writes_done_i  (dma_writes_done_i[r]),
        .read_i         (register_read),
        .write_i        (register_write),
        .addr_i         (data_addr),
        .wdata_i        (data_wdata),
        .rdata_o        (register_rdata),
        .clock_read_o   (clock_read[r]),
        .wake_o         (wake_from[r]),
        .wake_i         (wake[r]),
        .external_write_i,
        .event_o        (irq),
        .timer_o        (timer_o[r]),
        .kernel_offset_o(kernel_offset)
    );

    dma_front_end u_dma (
        .clk_i,
        .rst_ni,
        .write_i        (register_write),
        .addr_i         (data_addr),
        .wdata_i        (data_wdata),
        .valid_o        (dma_valid_o[r]),
        .command_o      (dma_command_o[r]),
        .local_o        (dma_local_o[r]),
        .remote_o       (dma_remote_o[r]),
        .size_o         (dma_size_o[r]),
        .reads_issued_o (dma_reads_issued),
        .writes_issued_o(dma_writes_issued)
    );
  end

endmodule
