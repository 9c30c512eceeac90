// One PicoRV32 with 32 KiB of memory, and its own clock.
`timescale 1ns / 1ns
module soc;
  reg clk = 0;
  reg resetn = 0;
  reg [31:0] ram[0:8191];
  always #5 clk = !clk;

  wire valid;
  wire [31:0] address, wdata;
  wire [3:0] wstrb;
  reg ready = 0;
  reg [31:0] rdata;

  picorv32 #(.BARREL_SHIFTER(1), .ENABLE_FAST_MUL(1), .ENABLE_DIV(1), .REGS_INIT_ZERO(1)) cpu (
      .clk(clk), .resetn(resetn), .mem_valid(valid), .mem_ready(ready), .mem_addr(address), .mem_wdata(wdata),
      .mem_wstrb(wstrb), .mem_rdata(rdata));

  integer lane;
  always @(posedge clk) begin
    ready <= valid && !ready;
    rdata <= ram[address[14:2]];
    for (lane = 0; lane < 4; lane = lane + 1)
      if (valid && !ready && wstrb[lane]) ram[address[14:2]][8*lane+:8] <= wdata[8*lane+:8];
  end
endmodule
