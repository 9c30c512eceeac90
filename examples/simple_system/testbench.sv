// Clocks Ibex's simple_system until the firmware stops it. run.sh gives the plusargs.
module testbench;
  logic clk = 1'b0;
  logic rst_n = 1'b1;
  longint unsigned cycle = 0;
  int unsigned iterations = 1;
  bit link = 1'b1;
  bit audit = 1'b1;

  initial begin
    void'($value$plusargs("iterations=%d", iterations));
    void'($value$plusargs("link=%b", link));
    void'($value$plusargs("audit=%b", audit));
    if (link) u_profiling.start("link.opstamp", "build/coremark.elf", iterations);
    // Ibex gates its clock during reset, so only a falling edge of the reset reaches its registers.
    #2 rst_n = 1'b0;
    #20 rst_n = 1'b1;
  end

  always #5 clk = ~clk;

  always @(posedge clk) begin
    cycle <= cycle + 1;
    // An iteration takes less than half of this. The link's final block still writes the capture.
    if (cycle == 1_000_000 * (64'(iterations) + 1)) begin
      $display("The firmware did not end.");
      $finish;
    end
  end

  final $display("Simulated %0d cycles.", cycle);

  ibex_simple_system #(.SRAMInitFile("build/coremark.hex")) u_system (.IO_CLK(clk), .IO_RST_N(rst_n));
  profiling u_profiling (.clk_i(clk), .cycle_i(cycle), .audit_i(audit));
endmodule
