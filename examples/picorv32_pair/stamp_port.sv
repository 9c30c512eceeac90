// Puts one stream of the stamp unit on a PicoRV32's native bus, through the OBI wrapper or the APB one.
module stamp_port #(
  parameter bit UsesApb = 1'b0
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic [63:0] clock_i,

  input  logic        valid_i,
  input  logic [17:0] address_i,
  input  logic [3:0]  strobes_i,
  input  logic [31:0] write_data_i,
  output logic        ready_o,
  output logic [31:0] read_data_o,

  // To a memory that answers in the cycle after its grant.
  output logic        mem_req_o,
  input  logic        mem_gnt_i,
  output logic        mem_we_o,
  output logic [31:0] mem_addr_o,
  output logic [31:0] mem_wdata_o,
  input  logic [31:0] mem_rdata_i
);
  logic mem_rvalid_q, unused_error;
  always_ff @(posedge clk_i) mem_rvalid_q <= rst_ni && mem_req_o && mem_gnt_i;

  if (UsesApb) begin : g_apb
    logic enable_q, ready;
    assign ready_o = enable_q && ready;
    always_ff @(posedge clk_i) enable_q <= rst_ni && valid_i && !ready_o;
    opstamp_stamp_apb u_stamps (
      .psel_i(valid_i), .penable_i(enable_q), .pwrite_i(strobes_i != '0), .paddr_i(address_i), .pstrb_i(strobes_i),
      .pwdata_i(write_data_i), .pready_o(ready), .prdata_o(read_data_o), .pslverr_o(unused_error),
      .mem_rvalid_i(mem_rvalid_q), .*
    );
  end else begin : g_obi
    logic unused_grant;
    opstamp_stamp_obi u_stamps (
      .req_i(valid_i && !ready_o), .gnt_o(unused_grant), .addr_i(address_i), .we_i(strobes_i != '0),
      .be_i(strobes_i != '0 ? strobes_i : '1), .wdata_i(write_data_i), .rvalid_o(ready_o), .rdata_o(read_data_o),
      .err_o(unused_error), .mem_rvalid_i(mem_rvalid_q), .*
    );
  end
endmodule
