// The unit's memory port as an OBI manager. OBI answers writes too, so this picks out the answer to a read.
module opstamp_stamp_obi_manager (
    input logic clk_i,
    input logic rst_ni,

    input  logic req_i,
    input  logic we_i,
    output logic gnt_o,
    output logic rvalid_o,

    output logic obi_req_o,
    input  logic obi_gnt_i,
    input  logic obi_rvalid_i
);

  logic [2:0] unanswered_q;
  logic is_reading_q;

  // The unit asks for nothing while it waits for a read, so that read's answer is the last one due.
  assign obi_req_o = req_i && !(&unanswered_q);
  assign gnt_o = obi_req_o && obi_gnt_i;
  assign rvalid_o = obi_rvalid_i && is_reading_q && unanswered_q == 3'd1;

  always_ff @(posedge clk_i) begin
    unanswered_q <= rst_ni ? unanswered_q + 3'(gnt_o) - 3'(obi_rvalid_i) : '0;
    is_reading_q <= rst_ni && (gnt_o ? !we_i : is_reading_q && !rvalid_o);
  end

endmodule
