// One stream as an APB completer. Without PSTRB, tie pstrb_i high.
module opstamp_stamp_apb
  import opstamp_stamp_pkg::*;
#(
    parameter int AddrBits = WindowBits  // 6 or more; below 18, set OPSTAMP_PORT_UNIT_BYTES
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic [63:0] clock_i,

    input  logic                psel_i,
    input  logic                penable_i,
    input  logic                pwrite_i,
    input  logic [AddrBits-1:0] paddr_i,
    input  logic [         3:0] pstrb_i,
    input  logic [        31:0] pwdata_i,
    output logic                pready_o,
    output logic [        31:0] prdata_o,
    output logic                pslverr_o,  // for a write of a part of a word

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

  assign pslverr_o = psel_i && penable_i && pwrite_i && !(&pstrb_i);
  assign pready_o = ready || pslverr_o;

  opstamp_stamp_stream u_stream (
      .clk_i,
      .rst_ni,
      .clock_i,
      .req_i       (psel_i && penable_i && !pslverr_o),
      .we_i        (pwrite_i),
      .addr_i      (WindowBits'(paddr_i)),
      .wdata_i     (pwdata_i),
      .ready_o     (ready),
      .rdata_o     (prdata_o),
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
