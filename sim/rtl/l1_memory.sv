// The shared L1: a free fetch port for each RISC, and one data access a cycle, granted in turn.
module l1_memory
  import tile_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  l1_index_t   fetch_index_i[Riscs],
    output logic [31:0] fetch_rdata_o[Riscs],

    input  risc_mask_t  req_i,
    input  l1_index_t   index_i[Riscs],
    input  logic [31:0] mask_i [Riscs],  // the bits to write
    input  logic [31:0] wdata_i[Riscs],
    output risc_mask_t  grant_o,
    output logic [31:0] rdata_o,         // in the cycle after the grant

    // The stamp unit has the cycles that no RISC asks for.
    input logic        spare_req_i,
    input l1_index_t   spare_index_i,
    input logic        spare_we_i,
    input logic [31:0] spare_wdata_i
);

  typedef logic [$clog2(Riscs)-1:0] risc_t;

  logic [31:0] words_q[L1Words];
  risc_t winner_d, winner_q;

  for (genvar r = 0; r < Riscs; r++) begin : g_fetch
    assign fetch_rdata_o[r] = words_q[fetch_index_i[r]];
  end

  // The first requester after the last winner or, failing that, the first of all.
  always_comb begin
    automatic risc_mask_t candidates = '0;
    winner_d = winner_q;
    grant_o  = '0;
    if (req_i != '0) begin
      candidates = req_i & ~risc_mask_t'(1) << winner_q;
      if (candidates == '0) candidates = req_i;
      grant_o  = candidates & -candidates;
      winner_d = risc_t'($countones(grant_o - risc_mask_t'(1)));
    end
  end

  always_ff @(posedge clk_i) begin
    winner_q <= rst_ni ? winner_d : '0;
    if (rst_ni && (req_i != '0 || spare_req_i)) begin
      automatic l1_index_t index = req_i != '0 ? index_i[winner_d] : spare_index_i;
      automatic logic [31:0] word = words_q[index];
      rdata_o <= word;
      if (req_i != '0) word = word & ~mask_i[winner_d] | wdata_i[winner_d] & mask_i[winner_d];
      else if (spare_we_i) word = spare_wdata_i;
      words_q[index] <= word;
    end
  end

endmodule
