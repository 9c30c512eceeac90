// Two PicoRV32s on one clock. Each has 32 KiB of memory of its own at address 0, and nothing else.
module pair (
  input  logic        clk_i,
  input  logic [1:0]  rst_ni,
  output logic        retired_o[2],
  output logic [31:0] retired_pc_o[2],
  output logic [31:0] stored_o[2]
);
  // The testbench loads the images, and reads and writes them as they run.
  logic [31:0] memory[2][8192]  /* verilator public_flat */;

  for (genvar hart = 0; hart < 2; hart++) begin : g_hart
    logic write;
    logic [3:0] strobes;
    logic [31:0] address, write_data, read_data_q;

    // The look-ahead port gives each access a cycle early, so a synchronous memory never makes the core wait.
    always_ff @(posedge clk_i) begin
      read_data_q <= memory[hart][address[14:2]];
      if (write) begin
        for (int i = 0; i < 4; i++) if (strobes[i]) memory[hart][address[14:2]][8*i+:8] <= write_data[8*i+:8];
      end
    end

    // verilator lint_off PINMISSING
    picorv32 #(.BARREL_SHIFTER(1'b1), .ENABLE_FAST_MUL(1'b1), .ENABLE_DIV(1'b1)) u_core (
      .clk(clk_i),
      .resetn(rst_ni[hart]),
      .mem_ready(1'b1),
      .mem_rdata(read_data_q),
      .mem_la_write(write),
      .mem_la_addr(address),
      .mem_la_wdata(write_data),
      .mem_la_wstrb(strobes),
      .rvfi_valid(retired_o[hart]),
      .rvfi_pc_rdata(retired_pc_o[hart]),
      .rvfi_mem_wdata(stored_o[hart])
    );
    // verilator lint_on PINMISSING
  end
endmodule
