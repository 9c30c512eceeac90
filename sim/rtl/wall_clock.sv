// The tile's 64-bit wall clock with its one shared latch, and the time since reset.
module wall_clock (
    input logic clk_i,
    input logic rst_ni,

    input logic [63:0] elapsed_i,
    input logic [63:0] adjust_i,   // added to the clock; in reset, its first value
    input logic        latch_i,

    output logic [63:0] clock_o,
    output logic [31:0] latch_o,
    output logic [63:0] uptime_o
);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      clock_o  <= adjust_i;
      latch_o  <= '0;
      uptime_o <= '0;
    end else begin
      clock_o  <= clock_o + elapsed_i + adjust_i;
      uptime_o <= uptime_o + elapsed_i;
      if (latch_i) latch_o <= clock_o[63:32];
    end
  end

endmodule
