// One stream as an OBI subordinate, whose manager must be always ready for an answer.
module opstamp_stamp_obi
  import opstamp_stamp_pkg::*;
#(
    parameter int AddrBits = WindowBits  // 6 or more; below 18, set OPSTAMP_PORT_UNIT_BYTES
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic [63:0] clock_i,

    input  logic                req_i,
    output logic                gnt_o,
    input  logic [AddrBits-1:0] addr_i,
    input  logic                we_i,
    input  logic [         3:0] be_i,
    input  logic [        31:0] wdata_i,
    output logic                rvalid_o,
    output logic [        31:0] rdata_o,
    output logic                err_o,     // for a part of a word

    // To memory, as an OBI manager that writes whole words and is always ready for an answer.
    output logic        mem_req_o,
    input  logic        mem_gnt_i,
    output logic [31:0] mem_addr_o,
    output logic        mem_we_o,
    output logic [31:0] mem_wdata_o,
    input  logic        mem_rvalid_i,
    input  logic [31:0] mem_rdata_i
);

  logic ready, mem_req, mem_gnt, mem_rvalid, unused_idle, unused_stalled;
  logic [31:0] rdata;

  assign gnt_o = ready || !(&be_i);

  always_ff @(posedge clk_i) begin
    rvalid_o <= rst_ni && req_i && gnt_o;
    rdata_o  <= rdata;
    err_o    <= !(&be_i);
  end

  opstamp_stamp_stream u_stream (
      .clk_i,
      .rst_ni,
      .clock_i,
      .req_i       (req_i && &be_i),
      .we_i,
      .addr_i      (WindowBits'(addr_i)),
      .wdata_i,
      .ready_o     (ready),
      .rdata_o     (rdata),
      .mem_req_o   (mem_req),
      .mem_we_o,
      .mem_addr_o,
      .mem_wdata_o,
      .mem_gnt_i   (mem_gnt),
      .mem_rvalid_i(mem_rvalid),
      .mem_rdata_i,
      .idle_o      (unused_idle),
      .stalled_o   (unused_stalled)
  );

  opstamp_stamp_obi_manager u_manager (
      .clk_i,
      .rst_ni,
      .req_i       (mem_req),
      .we_i        (mem_we_o),
      .gnt_o       (mem_gnt),
      .rvalid_o    (mem_rvalid),
      .obi_req_o   (mem_req_o),
      .obi_gnt_i   (mem_gnt_i),
      .obi_rvalid_i(mem_rvalid_i)
  );

endmodule
