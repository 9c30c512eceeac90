// Two PicoRV32s on one clock. Each has 32 KiB of memory of its own at address 0. With HasStampUnit, each
// also has a stream of the stamp unit at 0x40000000: hart 0 over OBI, and hart 1 over APB.
module pair #(
  parameter int HasStampUnit = 0
) (
  input  logic        clk_i,
  input  logic [1:0]  rst_ni,
  output logic        retired_o[2],
  output logic [31:0] retired_pc_o[2],
  output logic [31:0] stored_o[2]
);
  // The testbench loads the images, and reads and writes them as they run.
  logic [31:0] memory[2][8192]  /* verilator public_flat */;

  logic [63:0] clock_q;
  always_ff @(posedge clk_i) clock_q <= rst_ni != '0 ? clock_q + 64'd1 : '0;

  for (genvar hart = 0; hart < 2; hart++) begin : g_hart
    logic read, write, valid, is_stamp, stamp_ready, stamp_req, stamp_we;
    logic [3:0] strobes, held_strobes;
    logic [31:0] address, write_data, read_data_q, held_address, held_data;
    logic [31:0] stamp_data, stamp_address, stamp_write_data, stamp_read_data_q;

    // The look-ahead port gives each access a cycle early, so a synchronous memory never makes the core wait. The
    // stamp unit has the cycles in which the core does not use it.
    always_ff @(posedge clk_i) begin
      read_data_q <= memory[hart][address[14:2]];
      if (write && !address[30]) begin
        for (int i = 0; i < 4; i++) if (strobes[i]) memory[hart][address[14:2]][8*i+:8] <= write_data[8*i+:8];
      end
      if (stamp_req && !read && !write) begin
        stamp_read_data_q <= memory[hart][stamp_address[14:2]];
        if (stamp_we) memory[hart][stamp_address[14:2]] <= stamp_write_data;
      end
    end

    if (HasStampUnit != 0) begin : g_stamps
      assign is_stamp = valid && held_address[30];
      stamp_port #(.UsesApb(hart == 1)) u_port (
        .clk_i, .rst_ni(rst_ni[hart]), .clock_i(clock_q),
        .valid_i(is_stamp), .address_i(held_address[17:0]), .strobes_i(held_strobes), .write_data_i(held_data),
        .ready_o(stamp_ready), .read_data_o(stamp_data),
        .mem_req_o(stamp_req), .mem_gnt_i(!read && !write), .mem_we_o(stamp_we), .mem_addr_o(stamp_address),
        .mem_wdata_o(stamp_write_data), .mem_rdata_i(stamp_read_data_q)
      );
    end else begin : g_no_stamps
      assign {is_stamp, stamp_ready, stamp_data, stamp_req, stamp_we, stamp_address, stamp_write_data} = '0;
    end

    // verilator lint_off PINMISSING
    picorv32 #(.BARREL_SHIFTER(1'b1), .ENABLE_FAST_MUL(1'b1), .ENABLE_DIV(1'b1)) u_core (
      .clk(clk_i),
      .resetn(rst_ni[hart]),
      .mem_valid(valid),
      .mem_addr(held_address),
      .mem_wdata(held_data),
      .mem_wstrb(held_strobes),
      .mem_ready(!is_stamp || stamp_ready),
      .mem_rdata(is_stamp ? stamp_data : read_data_q),
      .mem_la_read(read),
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
