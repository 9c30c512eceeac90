// PicoRV32 behind the ports of ../core.sv, with its barrel shifter, fast multiplier and divider.
// A coprocessor adds what it lacks: `wfi`, the CSRs, and a `fence` that waits for the tile's store queue.
// It also has the counters, since PicoRV32's own would miss the cycles that a sleeping tile skips.
module core
  import core_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic [31:0] boot_addr_i,
    input logic [ 2:0] hart_id_i,
    input logic [63:0] uptime_i,
    input logic        irq_i,

    output logic [31:0] fetch_addr_o,
    input  logic [31:0] fetch_rdata_i,
    input  logic        fetch_err_i,

    output data_op_e    data_op_o,
    output logic [31:0] data_addr_o,
    output logic [31:0] data_mask_o,
    output logic [31:0] data_wdata_o,
    input  logic        data_ready_i,
    input  logic        data_err_i,
    input  logic [31:0] data_rdata_i,

    output logic        retire_valid_o,
    output logic [31:0] retire_pc_o,
    output logic [31:0] retire_value_o,

    input  logic        halt_i,
    output logic        idle_o,
    output logic        trapped_o,
    output logic [31:0] trap_cause_o,
    output logic [31:0] trap_value_o,
    output logic [31:0] ra_o,
    output logic [31:0] tp_o
);

  localparam logic [31:0] Ecall = 32'h0000_0073;
  localparam logic [31:0] Ebreak = 32'h0010_0073;
  localparam logic [31:0] Wfi = 32'h1050_0073;
  localparam logic [31:0] FenceI = 32'h0000_100F;

  logic reset_nq, trap, running, stopped;
  logic [31:0] stop_pc, current_pc;

  logic mem_valid, mem_instr, mem_ready;
  logic [3:0] mem_wstrb, lanes;
  logic [31:0] mem_addr, mem_wdata, mem_rdata;

  logic pcpi_valid, pcpi_ready;
  logic [31:0] pcpi_insn, operand;  // during a load or store, the operand is its whole address
  logic is_csr, is_fence, is_wfi, csr_illegal, wake, was_waiting_q;
  logic [31:0] csr_rdata;

  logic rvfi_valid, rvfi_trap;
  logic [4:0] rvfi_rd_addr;
  logic [31:0] rvfi_insn, rvfi_pc, rvfi_rd_wdata, rvfi_rs2_rdata;

  // PicoRV32 has logic behind its reset, which tile.sv allows no input to have.
  always_ff @(posedge clk_i) reset_nq <= rst_ni;

  picorv32 #(
      .ENABLE_COUNTERS(1'b0),
      .BARREL_SHIFTER (1'b1),
      .ENABLE_PCPI    (1'b1),
      .ENABLE_FAST_MUL(1'b1),
      .ENABLE_DIV     (1'b1),
      .PROGADDR_RESET (memory_map_pkg::L1_BASE)
  ) u_picorv32 (
      .clk          (clk_i),
      .resetn       (reset_nq),
      .trap,
      .mem_valid,
      .mem_instr,
      .mem_ready,
      .mem_addr,
      .mem_wdata,
      .mem_wstrb,
      .mem_rdata,
      .mem_la_wstrb (lanes),
      .pcpi_valid,
      .pcpi_insn,
      .pcpi_rs1     (operand),
      .pcpi_wr      (is_csr),
      .pcpi_rd      (csr_rdata),
      .pcpi_wait    (is_fence || is_wfi),
      .pcpi_ready,
      .irq          ('0),
      .rvfi_valid,
      .rvfi_insn,
      .rvfi_trap,
      .rvfi_rs2_rdata,
      .rvfi_rd_addr,
      .rvfi_rd_wdata,
      .rvfi_pc_rdata(rvfi_pc),
      .rvfi_pc_wdata(current_pc)
  );

  // The coprocessor.
  assign is_csr = pcpi_valid && pcpi_insn[6:0] == OpcodeSystem && pcpi_insn[13:12] != '0;
  assign is_fence = pcpi_valid && pcpi_insn == FenceI;
  assign is_wfi = pcpi_valid && pcpi_insn == Wfi;
  assign pcpi_ready = (is_csr && !csr_illegal) || (is_fence && data_ready_i) || (is_wfi && wake);

  always_ff @(posedge clk_i) was_waiting_q <= is_wfi && !mem_valid;

  core_csrs u_csrs (
      .clk_i,
      .rst_ni,
      .hart_id_i,
      .uptime_i,
      .irq_i,
      .access_i    (is_csr),
      .addr_i      (pcpi_insn[31:20]),
      .funct3_i    (pcpi_insn[14:12]),
      .rs1_field_i (pcpi_insn[19:15]),
      .rs1_i       (operand),
      .rdata_o     (csr_rdata),
      .illegal_o   (csr_illegal),
      .retire_i    (retire_valid_o),
      .mret_i      (1'b0),
      .trap_i      (1'b0),
      .trap_cause_i(CauseIllegal),
      .trap_value_i('0),
      .pc_i        ('0),
      .wake_o      (wake)
  );

  // The one memory port. A fence is fetched as `fence.i`, which PicoRV32 hands to the coprocessor, and a word
  // that is not there as an illegal instruction.
  logic accesses, is_store, is_misaligned, data_fault;

  function automatic logic [31:0] translated(logic [31:0] instr);
    return instr[6:0] == OpcodeMiscMem && instr[14:13] == '0 ? FenceI : instr;
  endfunction

  assign fetch_addr_o = stopped ? stop_pc : trap ? current_pc : mem_addr;
  assign mem_rdata = !mem_instr ? data_rdata_i : fetch_err_i ? '0 : translated(fetch_rdata_i);
  assign mem_ready = mem_instr ? !stopped : data_ready_i && !data_err_i;

  // PicoRV32 would trap on a misaligned access only after making it.
  assign accesses = mem_valid && !mem_instr && running;
  assign is_store = mem_wstrb != '0;
  assign is_misaligned = misaligned({&lanes, &lanes[1:0] || &lanes[3:2]}, operand[1:0]);
  assign data_fault = accesses && (is_misaligned || data_err_i);
  assign data_addr_o = mem_addr;

  always_comb begin
    data_op_o    = is_fence && running ? DataFence : DataIdle;
    data_mask_o  = '0;
    data_wdata_o = '0;
    if (accesses && !is_misaligned) begin
      data_op_o    = is_store ? DataStore : DataLoad;
      data_mask_o  = lane_mask(lanes);
      data_wdata_o = mem_wdata & data_mask_o;
    end
  end

  // The trap pin gives no cause, so the instruction is fetched again to find one.
  cause_e cause_q;
  logic [31:0] target;

  assign trap_cause_o = 32'(cause_q);
  assign target = u_picorv32.reg_pc;

  always_ff @(posedge clk_i) begin
    if (data_fault) begin
      trap_value_o <= operand;
      if (is_misaligned) cause_q <= is_store ? CauseStoreMisaligned : CauseLoadMisaligned;
      else cause_q <= is_store ? CauseStoreFault : CauseLoadFault;
    end else if (trap && !stopped) begin
      if (target[1:0] != '0) {cause_q, trap_value_o} <= {CauseFetchMisaligned, target};
      else if (fetch_err_i) {cause_q, trap_value_o} <= {CauseFetchFault, current_pc};
      else if (fetch_rdata_i == Ecall) {cause_q, trap_value_o} <= {CauseEcall, 32'd0};
      else if (fetch_rdata_i == Ebreak) {cause_q, trap_value_o} <= {CauseBreakpoint, current_pc};
      else {cause_q, trap_value_o} <= {CauseIllegal, fetch_rdata_i};
    end
  end

  rvfi_control u_control (
      .clk_i,
      .rst_ni,
      .valid_i     (rvfi_valid && !rvfi_trap),
      .opcode_i    (rvfi_insn[6:0]),
      .size_i      (rvfi_insn[13:12]),
      .pc_i        (rvfi_pc),
      .rd_addr_i   (rvfi_rd_addr),
      .rd_wdata_i  (rvfi_rd_wdata),
      .rs2_rdata_i (rvfi_rs2_rdata),
      .current_pc_i(current_pc),
      .asleep_i    (was_waiting_q && is_wfi && !wake),
      .trap_i      (trap || data_fault),
      .between_i   (1'b0),
      .running_o   (running),
      .stopped_o   (stopped),
      .stop_pc_o   (stop_pc),
      .retire_valid_o,
      .retire_pc_o,
      .retire_value_o,
      .halt_i,
      .idle_o,
      .trapped_o,
      .ra_o,
      .tp_o
  );

endmodule
