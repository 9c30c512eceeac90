// The stamp unit for one core. docs/stamp-unit.md has the register map and the rules of both ports.
module opstamp_stamp_stream
  import opstamp_stamp_pkg::*;
(
    input logic        clk_i,
    input logic        rst_ni,   // synchronous
    input logic [63:0] clock_i,  // the time, which counts the cycles of clk_i

    // Whole words only. A request is held until ready_o, which may come in its first cycle, with rdata_o.
    input  logic                  req_i,
    input  logic                  we_i,
    input  logic [WindowBits-1:0] addr_i,
    input  logic [          31:0] wdata_i,
    output logic                  ready_o,
    output logic [          31:0] rdata_o,

    // Likewise held until mem_gnt_i. Writes must land in order. A read is answered in a later cycle.
    output logic        mem_req_o,
    output logic        mem_we_o,
    output logic [31:0] mem_addr_o,
    output logic [31:0] mem_wdata_o,
    input  logic        mem_gnt_i,
    input  logic        mem_rvalid_i,
    input  logic [31:0] mem_rdata_i,

    output logic idle_o,    // memory has all that it took, so clk_i may stop until the next request
    output logic stalled_o  // a marker waits for the host to make room
);

  logic [29:0] state_word, buffer_word;
  logic [17:0] ring_words;
  logic [63-TimeBits:0] epoch;
  logic [63:0] value;
  tag_t tag;
  logic start, valid, new_epoch, spoiled, pop, must_stall;

  opstamp_stamp_intake u_intake (
      .clk_i,
      .rst_ni,
      .clock_i,
      .req_i,
      .we_i,
      .addr_i,
      .wdata_i,
      .ready_o,
      .rdata_o,
      .state_word_o (state_word),
      .buffer_word_o(buffer_word),
      .ring_words_o (ring_words),
      .start_o      (start),
      .valid_o      (valid),
      .tag_o        (tag),
      .epoch_o      (epoch),
      .new_epoch_o  (new_epoch),
      .value_o      (value),
      .spoiled_o    (spoiled),
      .pop_i        (pop),
      .writer_idle_i(idle_o),
      .must_stall_i (must_stall),
      .stalled_o
  );

  opstamp_stamp_writer u_writer (
      .clk_i,
      .rst_ni,
      .state_word_i (state_word),
      .buffer_word_i(buffer_word),
      .ring_words_i (ring_words),
      .start_i      (start),
      .valid_i      (valid),
      .tag_i        (tag),
      .epoch_i      (epoch),
      .new_epoch_i  (new_epoch),
      .value_i      (value),
      .spoiled_i    (spoiled),
      .pop_o        (pop),
      .idle_o,
      .must_stall_o (must_stall),
      .stalled_i    (stalled_o),
      .mem_req_o,
      .mem_we_o,
      .mem_addr_o,
      .mem_wdata_o,
      .mem_gnt_i,
      .mem_rvalid_i,
      .mem_rdata_i
  );

endmodule
