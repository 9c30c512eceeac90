// The stamp unit in the tile. It has no clock until firmware switches it on, and so costs a simulator little.
module tile_stamps
  import core_pkg::*;
  import memory_map_pkg::*;
  import opstamp_stamp_pkg::*;
  import tile_pkg::*;
(
    input logic        clk_i,
    input logic        rst_ni,
    input logic [63:0] clock_i,
    input logic        halt_i,

    input logic enable_i,

    // Each RISC's data access. One that this takes is held until it is ready, and goes nowhere else.
    input  data_op_e    op_i   [Riscs],
    input  logic [31:0] addr_i [Riscs],
    input  logic [31:0] mask_i [Riscs],
    input  logic [31:0] wdata_i[Riscs],
    output risc_mask_t  takes_o,
    output risc_mask_t  ready_o,

    output logic        l1_req_o,
    output l1_index_t   l1_index_o,
    output logic        l1_we_o,
    output logic [31:0] l1_wdata_o,
    input  logic        l1_grant_i,
    input  logic [31:0] l1_rdata_i,  // in the cycle after the grant

    output logic       idle_o,
    output risc_mask_t stuck_o,  // it was stalled at a halt, and so stays in its store

    // In the cycle before: a marker or a note was taken; a stall was under way.
    output risc_mask_t stamped_o,
    output risc_mask_t stalled_o
);

  logic enabled_q, has_clock, clk, mem_req, mem_rvalid_q, halt_q, is_in_l1;
  logic [31:0] mem_addr;
  logic [31:0] unused_rdata[Riscs];
  logic [WindowBits-1:0] offset[Riscs];

  always_comb begin
    takes_o = '0;
    if (enabled_q) begin
      for (int r = 0; r < Riscs; r++)
        takes_o[r] = op_i[r] == DataStore && &mask_i[r] && (addr_i[r] ^ STAMP_BASE) >> WindowBits == '0;
    end
  end

  for (genvar r = 0; r < Riscs; r++) begin : g_offset
    assign offset[r] = addr_i[r][WindowBits-1:0];
  end

  always_ff @(posedge clk_i) enabled_q <= rst_ni && (enabled_q || enable_i);
  always_latch if (!clk_i) has_clock = enabled_q || !rst_ni;
  assign clk = clk_i && has_clock;

  opstamp_stamp_unit #(
      .Streams(Riscs)
  ) u_unit (
      .clk_i       (clk),
      .rst_ni,
      .clock_i,
      .req_i       (takes_o & ~stuck_o),
      .we_i        ('1),
      .addr_i      (offset),
      .wdata_i,
      .ready_o,
      .rdata_o     (unused_rdata),
      .mem_req_o   (mem_req),
      .mem_we_o    (l1_we_o),
      .mem_addr_o  (mem_addr),
      .mem_wdata_o (l1_wdata_o),
      .mem_gnt_i   (l1_grant_i),
      .mem_rvalid_i(mem_rvalid_q),
      .mem_rdata_i (l1_rdata_i),
      .idle_o,
      .stalled_o
  );

  // An access outside L1 goes nowhere.
  assign is_in_l1 = mem_addr - L1_BASE < L1_BYTES;
  assign l1_req_o = mem_req && is_in_l1;
  assign l1_index_o = l1_index_t'((mem_addr - L1_BASE) >> 2);

  always_ff @(posedge clk) begin
    mem_rvalid_q <= mem_req && l1_grant_i && !l1_we_o;
    halt_q       <= halt_i;
    stuck_o      <= rst_ni && halt_q ? stuck_o | (stalled_o & ~ready_o) : '0;
    for (int r = 0; r < Riscs; r++) begin
      stamped_o[r] <= ready_o[r] && (offset[r] == RegEnd || offset[r][17:4] >= FirstNote);
    end
  end

endmodule
