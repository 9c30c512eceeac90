// The machine-mode CSRs and the counters.
module core_csrs
  import core_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic [ 2:0] hart_id_i,
    input logic [63:0] uptime_i,
    input logic        irq_i,

    // A CSR instruction. It completes in this cycle unless illegal_o.
    input  logic        access_i,
    input  logic [11:0] addr_i,
    input  logic [ 2:0] funct3_i,
    input  logic [ 4:0] rs1_field_i,
    input  logic [31:0] rs1_i,
    output logic [31:0] rdata_o,
    output logic        illegal_o,

    input logic        retire_i,
    input logic        mret_i,
    input logic        trap_i,
    input cause_e      trap_cause_i,
    input logic [31:0] trap_value_i,
    input logic [31:0] pc_i,

    output logic        wake_o,       // an enabled interrupt is pending
    output logic        interrupt_o,  // and mstatus.MIE lets it be taken
    output logic [31:0] mtvec_o,
    output logic [31:0] mepc_o,
    output logic [31:0] mcause_o,
    output logic [31:0] mtval_o
);

  typedef enum logic [11:0] {
    CsrMstatus   = 12'h300,
    CsrMisa      = 12'h301,
    CsrMie       = 12'h304,
    CsrMtvec     = 12'h305,
    CsrMstatush  = 12'h310,
    CsrMscratch  = 12'h340,
    CsrMepc      = 12'h341,
    CsrMcause    = 12'h342,
    CsrMtval     = 12'h343,
    CsrMip       = 12'h344,
    CsrMcycle    = 12'hB00,
    CsrMinstret  = 12'hB02,
    CsrMcycleh   = 12'hB80,
    CsrMinstreth = 12'hB82,
    CsrCycle     = 12'hC00,
    CsrInstret   = 12'hC02,
    CsrCycleh    = 12'hC80,
    CsrInstreth  = 12'hC82,
    CsrMvendorid = 12'hF11,
    CsrMarchid   = 12'hF12,
    CsrMimpid    = 12'hF13,
    CsrMhartid   = 12'hF14
  } csr_e;

  localparam logic [31:0] MisaRv32im = 32'h4000_1100;
  localparam logic [31:0] MstatusMppMachine = 32'h1800;
  localparam int MieBit = 3;
  localparam int MpieBit = 7;
  localparam int ExternalBit = 11;

  logic mie_q, mpie_q, meie_q;
  logic [31:0] mscratch_q;
  logic [63:0] minstret_q;
  // mcycle is kept as a distance from uptime_i, so that it counts on while the core gets no clock.
  logic [63:0] mcycle_offset_q;

  assign wake_o = irq_i && meie_q;
  assign interrupt_o = wake_o && mie_q;

  function automatic logic [63:0] mcycle();
    return uptime_i + mcycle_offset_q;
  endfunction

  function automatic logic writes();
    return funct3_i[1:0] == 2'd1 || rs1_field_i != '0;
  endfunction

  function automatic logic [31:0] written_value();
    logic [31:0] operand = funct3_i[2] ? 32'(rs1_field_i) : rs1_i;
    return !funct3_i[1] ? operand : funct3_i[0] ? rdata_o & ~operand : rdata_o | operand;
  endfunction

  always_comb begin
    rdata_o   = '0;
    illegal_o = 1'b0;
    if (access_i) begin
      illegal_o = writes() && addr_i[11:10] == 2'b11;
      case (addr_i)
        CsrMstatus: rdata_o = MstatusMppMachine | 32'(mpie_q) << MpieBit | 32'(mie_q) << MieBit;
        CsrMisa: rdata_o = MisaRv32im;
        CsrMie: rdata_o = 32'(meie_q) << ExternalBit;
        CsrMip: rdata_o = 32'(irq_i) << ExternalBit;
        CsrMtvec: rdata_o = mtvec_o;
        CsrMscratch: rdata_o = mscratch_q;
        CsrMepc: rdata_o = mepc_o;
        CsrMcause: rdata_o = mcause_o;
        CsrMtval: rdata_o = mtval_o;
        CsrMcycle, CsrCycle: rdata_o = 32'(mcycle());
        CsrMcycleh, CsrCycleh: rdata_o = 32'(mcycle() >> 32);
        CsrMinstret, CsrInstret: rdata_o = minstret_q[31:0];
        CsrMinstreth, CsrInstreth: rdata_o = minstret_q[63:32];
        CsrMhartid: rdata_o = 32'(hart_id_i);
        CsrMstatush, CsrMvendorid, CsrMarchid, CsrMimpid: ;
        default: illegal_o = 1'b1;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (retire_i) minstret_q <= minstret_q + 64'd1;
    if (!rst_ni) begin
      {mie_q, mpie_q, meie_q} <= '0;
      mtvec_o                 <= '0;
      minstret_q              <= '0;
      mcycle_offset_q         <= '0;
    end else if (trap_i) begin
      mepc_o   <= pc_i;
      mcause_o <= {trap_cause_i[4], 27'd0, trap_cause_i[3:0]};
      mtval_o  <= trap_value_i;
      mpie_q   <= mie_q;
      mie_q    <= 1'b0;
    end else if (mret_i) begin
      mie_q  <= mpie_q;
      mpie_q <= 1'b1;
    end else if (access_i) begin
      automatic logic [31:0] value = written_value();
      if (writes()) begin
        case (addr_i)
          CsrMstatus: {mpie_q, mie_q} <= {value[MpieBit], value[MieBit]};
          CsrMie: meie_q <= value[ExternalBit];
          CsrMtvec: mtvec_o <= value & ~32'd3;
          CsrMscratch: mscratch_q <= value;
          CsrMepc: mepc_o <= value & ~32'd3;
          CsrMcause: mcause_o <= value;
          CsrMtval: mtval_o <= value;
          CsrMcycle: mcycle_offset_q <= {32'(mcycle() >> 32), value} - uptime_i - 64'd1;
          CsrMcycleh: mcycle_offset_q <= {value, 32'(mcycle())} - uptime_i - 64'd1;
          CsrMinstret: minstret_q <= {minstret_q[63:32], value};
          CsrMinstreth: minstret_q <= {value, minstret_q[31:0]};
          default: ;
        endcase
      end
    end
  end

endmodule
