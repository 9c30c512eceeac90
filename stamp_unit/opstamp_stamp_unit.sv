// A stream for each of several cores. They take turns at one memory port. The ports are those of one stream.
module opstamp_stamp_unit
  import opstamp_stamp_pkg::*;
#(
    parameter int Streams = 1
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic [63:0] clock_i,

    input  logic [   Streams-1:0] req_i,
    input  logic [   Streams-1:0] we_i,
    input  logic [WindowBits-1:0] addr_i [Streams],
    input  logic [          31:0] wdata_i[Streams],
    output logic [   Streams-1:0] ready_o,
    output logic [          31:0] rdata_o[Streams],

    output logic        mem_req_o,
    output logic        mem_we_o,
    output logic [31:0] mem_addr_o,
    output logic [31:0] mem_wdata_o,
    input  logic        mem_gnt_i,
    input  logic        mem_rvalid_i,
    input  logic [31:0] mem_rdata_i,

    output logic               idle_o,
    output logic [Streams-1:0] stalled_o
);

  logic [Streams-1:0] req, we, idle, winner, winner_q;
  logic [Streams-1:0][31:0] addr, wdata;
  logic is_held_q, is_reading_q;

  for (genvar s = 0; s < Streams; s++) begin : g_stream
    opstamp_stamp_stream u_stream (
        .clk_i,
        .rst_ni,
        .clock_i,
        .req_i       (req_i[s]),
        .we_i        (we_i[s]),
        .addr_i      (addr_i[s]),
        .wdata_i     (wdata_i[s]),
        .ready_o     (ready_o[s]),
        .rdata_o     (rdata_o[s]),
        .mem_req_o   (req[s]),
        .mem_we_o    (we[s]),
        .mem_addr_o  (addr[s]),
        .mem_wdata_o (wdata[s]),
        .mem_gnt_i   (mem_gnt_i && mem_req_o && winner[s]),
        .mem_rvalid_i(mem_rvalid_i && winner_q[s]),
        .mem_rdata_i,
        .idle_o      (idle[s]),
        .stalled_o   (stalled_o[s])
    );
  end

  // The first requester after the last winner or, failing that, the first of all.
  always_comb begin
    automatic logic [Streams-1:0] candidates = req & ~(winner_q | (winner_q - 1'b1));
    if (candidates == '0) candidates = req;
    winner      = is_held_q ? winner_q : candidates & -candidates;
    mem_we_o    = |(we & winner);
    mem_addr_o  = '0;
    mem_wdata_o = '0;
    for (int s = 0; s < Streams; s++) begin
      if (winner[s]) {mem_addr_o, mem_wdata_o} = {addr[s], wdata[s]};
    end
  end

  assign mem_req_o = req != '0 && !is_reading_q;
  assign idle_o = &idle;

  always_ff @(posedge clk_i) begin
    if (mem_req_o) winner_q <= winner;
    is_held_q    <= mem_req_o && !mem_gnt_i;
    is_reading_q <= is_reading_q ? !mem_rvalid_i : mem_req_o && mem_gnt_i && !mem_we_o;
    if (!rst_ni) {winner_q, is_held_q, is_reading_q} <= '0;
  end

endmodule
