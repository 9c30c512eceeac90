// lowRISC's Ibex behind the ports of ../core.sv: two stages, a branch target ALU and the single-cycle
// multiplier.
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

  // Ibex has no `cycle` or `instret`, its `mcycle` would miss the cycles that a sleeping tile skips, and its
  // `fence` knows nothing of the tile's store queue. So these are fetched as other instructions: a read of
  // `minstret`, or a load from one of three words that no tile register uses and that are answered here.
  localparam logic [31:0] FenceAddr = 32'hFFFF_F8F0;
  localparam logic [31:0] CycleLowAddr = 32'hFFFF_F8F4;
  localparam logic [31:0] CycleHighAddr = 32'hFFFF_F8F8;

  // Ibex starts 0x80 bytes into an aligned 256. It is given the 256 below the boot address, and a jump there.
  localparam logic [31:0] BootPageBytes = 32'h100;
  localparam logic [31:0] JumpOverHalfPage = 32'h0800_006F;

  function automatic logic [31:0] load_word(logic [4:0] rd, logic [11:0] addr);
    return {addr, 5'd0, 3'd2, rd, OpcodeLoad};
  endfunction

  function automatic logic [31:0] translated(logic [31:0] instr);
    if (instr[6:0] == OpcodeMiscMem && instr[14:13] == '0) return load_word('0, FenceAddr[11:0]);
    if (instr[6:0] != OpcodeSystem || !instr[13] || instr[19:15] != '0) return instr;
    case (instr[31:20])
      12'hC00, 12'hB00: return load_word(instr[11:7], CycleLowAddr[11:0]);
      12'hC80, 12'hB80: return load_word(instr[11:7], CycleHighAddr[11:0]);
      12'hC02, 12'hC82: return {4'hB, instr[27:0]};
      default: return instr;
    endcase
  endfunction

  logic running, stopped, asleep, was_quiet_q, booted_q;
  logic [31:0] stop_pc, current_pc;
  ibex_pkg::ibex_mubi_t busy;
  ibex_pkg::crash_dump_t dump;

  logic instr_req, instr_gnt, instr_rvalid_q, instr_err_q;
  logic [31:0] instr_addr, instr_rdata_q;

  logic req, gnt, we, rvalid, err;
  logic [3:0] be;
  logic [31:0] addr, wdata, rdata;

  logic rf_we;
  logic [4:0] rf_raddr_a, rf_raddr_b, rf_waddr;
  logic [31:0] rf_wdata, regs_q[32];

  logic rvfi_valid, rvfi_trap, fatal;
  logic [4:0] rvfi_rd_addr;
  logic [31:0] rvfi_insn, rvfi_pc, rvfi_rd_wdata, rvfi_rs2_rdata;

  ibex_core #(
      .RV32M          (ibex_pkg::RV32MSingleCycle),
      .BranchTargetALU(1'b1)
  ) u_ibex (
      .clk_i,
      .rst_ni,
      .hart_id_i         (32'(hart_id_i)),
      .boot_addr_i       (boot_addr_i - BootPageBytes),
      .instr_req_o       (instr_req),
      .instr_gnt_i       (instr_gnt),
      .instr_rvalid_i    (instr_rvalid_q),
      .instr_addr_o      (instr_addr),
      .instr_rdata_i     (instr_rdata_q),
      .instr_err_i       (instr_err_q),
      .data_req_o        (req),
      .data_gnt_i        (gnt),
      .data_rvalid_i     (rvalid),
      .data_we_o         (we),
      .data_be_o         (be),
      .data_addr_o       (addr),
      .data_wdata_o      (wdata),
      .data_rdata_i      (rdata),
      .data_err_i        (err),
      .rf_raddr_a_o      (rf_raddr_a),
      .rf_raddr_b_o      (rf_raddr_b),
      .rf_waddr_wb_o     (rf_waddr),
      .rf_we_wb_o        (rf_we),
      .rf_wdata_wb_ecc_o (rf_wdata),
      .rf_rdata_a_ecc_i  (rf_raddr_a == '0 ? '0 : regs_q[rf_raddr_a]),
      .rf_rdata_b_ecc_i  (rf_raddr_b == '0 ? '0 : regs_q[rf_raddr_b]),
      .ic_tag_rdata_i    ('{default: '0}),
      .ic_data_rdata_i   ('{default: '0}),
      .ic_scr_key_valid_i(1'b0),
      .irq_software_i    (1'b0),
      .irq_timer_i       (1'b0),
      .irq_external_i    (irq_i),
      .irq_fast_i        ('0),
      .irq_nm_i          (1'b0),
      .debug_req_i       (1'b0),
      .crash_dump_o      (dump),
      .rvfi_valid,
      .rvfi_insn,
      .rvfi_trap,
      .rvfi_rs2_rdata,
      .rvfi_rd_addr,
      .rvfi_rd_wdata,
      .rvfi_pc_rdata     (rvfi_pc),
      .fetch_enable_i    (ibex_pkg::IbexMuBiOn),
      .core_busy_o       (busy)
  );

  always_ff @(posedge clk_i) if (rf_we) regs_q[rf_waddr] <= rf_wdata;

  // Fetch. After a fatal trap nothing is fetched, so that mcause and mtval stay as they are.
  assign instr_gnt = !(stopped || fatal);
  assign fetch_addr_o = stopped ? stop_pc : instr_addr;

  always_ff @(posedge clk_i) begin
    instr_rvalid_q <= rst_ni && instr_req && instr_gnt;
    booted_q       <= rst_ni && (booted_q || instr_req);
    if (instr_req) begin
      instr_rdata_q <= booted_q ? translated(fetch_rdata_i) : JumpOverHalfPage;
      instr_err_q   <= booted_q && fetch_err_i;
    end
  end

  // Data. A request goes to the tile in the cycle of its grant, and is held here until it is ready. Ibex takes
  // no answer in that first cycle, so one that comes at once waits for the next.
  data_op_e held_op_q;
  logic [31:0] held_addr_q, held_mask_q, held_wdata_q, counter_q;
  logic holds, reads_counter, answer_q, answer_err_q;

  assign holds = held_op_q != DataIdle;
  assign gnt = running && !holds;
  assign rvalid = answer_q || (holds && data_ready_i);
  assign err = answer_q && answer_err_q;
  assign rdata = answer_q ? counter_q : data_rdata_i;

  always_comb begin
    data_op_o     = held_op_q;
    data_addr_o   = held_addr_q;
    data_mask_o   = held_mask_q;
    data_wdata_o  = held_wdata_q;
    reads_counter = 1'b0;
    if (req && gnt) begin
      reads_counter = !we && addr inside {CycleLowAddr, CycleHighAddr};
      data_op_o     = we ? DataStore : reads_counter ? DataIdle : addr == FenceAddr ? DataFence : DataLoad;
      data_addr_o   = addr;
      data_mask_o   = lane_mask(be);
      data_wdata_o  = wdata & data_mask_o;
    end
  end

  always_ff @(posedge clk_i) begin
    held_op_q    <= rst_ni && !data_ready_i ? data_op_o : DataIdle;
    held_addr_q  <= data_addr_o;
    held_mask_q  <= data_mask_o;
    held_wdata_q <= data_wdata_o;
    answer_q     <= rst_ni && (reads_counter || (data_ready_i && !holds));
    answer_err_q <= data_err_i;
    if (reads_counter) counter_q <= addr == CycleLowAddr ? uptime_i[31:0] : uptime_i[63:32];
  end

  // Run control. `wfi` and a trapping instruction are both in the trace before they take effect. A halt must
  // catch a core that has just been woken, and one that retires nothing because its trap handler traps.
  always_ff @(posedge clk_i) was_quiet_q <= rst_ni && busy == ibex_pkg::IbexMuBiOff;

  assign asleep = was_quiet_q && busy == ibex_pkg::IbexMuBiOff;
  assign fatal = rvfi_valid && rvfi_trap && u_ibex.csr_mtvec[31:8] == '0;
  assign current_pc = was_quiet_q || rvfi_valid ? rvfi_pc : dump.current_pc;
  assign trap_cause_o = 32'(u_ibex.cs_registers_i.mcause_q.lower_cause);
  assign trap_value_o = dump.exception_addr;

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
      .asleep_i    (asleep),
      .trap_i      (fatal),
      .between_i   (was_quiet_q || (rvfi_valid && rvfi_trap && !fatal)),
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
