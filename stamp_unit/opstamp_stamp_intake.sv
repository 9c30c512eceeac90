// One stream's bus port. It gives each marker the time of the cycle that takes it, and queues two.
module opstamp_stamp_intake
  import opstamp_stamp_pkg::*;
(
    input logic        clk_i,
    input logic        rst_ni,
    input logic [63:0] clock_i,

    input  logic        req_i,
    input  logic        we_i,
    input  logic [17:0] addr_i,
    input  logic [31:0] wdata_i,
    output logic        ready_o,
    output logic [31:0] rdata_o,

    output logic [29:0] state_word_o,
    output logic [29:0] buffer_word_o,
    output logic [17:0] ring_words_o,
    output logic        start_o,

    // The oldest queued record. All have one epoch, which is the rest of their time, and at most one has a value.
    output logic                 valid_o,
    output tag_t                 tag_o,
    output logic [63-TimeBits:0] epoch_o,
    output logic                 new_epoch_o,
    output logic [         63:0] value_o,
    output logic                 spoiled_o,    // another marker took a part of the value
    input  logic                 pop_i,

    input  logic writer_idle_i,
    input  logic must_stall_i,
    output logic stalled_o       // from the cycle after a stall's begin until its marker is taken
);

  tag_t second_q;
  logic second_valid_q, running_q;
  logic [31:0] low_q, high_q;
  logic has_low_q, has_high_q, is_wide_q, value_queued_q;

  tag_t tag;
  logic [17:2] target;
  logic push, is_stamp, is_indirect, is_data, is_same_epoch, has_place, notes_stall;

  assign value_o = {is_wide_q ? high_q : 32'd0, low_q};

  always_comb begin
    {ready_o, rdata_o, new_epoch_o, start_o, tag, target} = '0;
    {push, is_stamp, is_indirect, is_data, is_same_epoch, has_place, notes_stall} = '0;
    if (req_i) begin
      is_same_epoch = epoch_o == clock_i[63:TimeBits];
      has_place = is_same_epoch ? !second_valid_q : writer_idle_i;
      is_indirect = addr_i == RegStamp;
      target      = is_indirect ? wdata_i[17:2] : addr_i[17:2];
      tag.clock   = clock_i[TimeBits-1:0];
      if (target == RegEnd[17:2]) begin
        is_stamp = 1'b1;
        tag.site = {SystemEnd, 12'd0};
      end else begin
        is_stamp = target[17:4] >= (target[3:2] == AtBegin ? FirstSite : FirstNote);
        tag.site = target[17:4];
        tag.kind = target[3:2] == AtBegin ? KindBegin : target[3:2] == AtEvent ? KindEvent : KindData;
      end
      is_stamp = is_stamp && we_i && running_q;
      is_data  = is_stamp && tag.kind == KindData;

      if (is_stamp && must_stall_i) begin
        notes_stall = !stalled_o && has_place;
        tag.site    = {SystemStall, 12'd0};
        tag.kind    = KindSystem;
      end else if (is_stamp) begin
        ready_o = has_place && !(is_data && value_queued_q);
      end else if (addr_i == RegValueLow || addr_i == RegValueHigh) begin
        ready_o = !value_queued_q;
      end else begin
        ready_o = writer_idle_i || addr_i < RegState || addr_i > RegSettle;
      end
      push        = notes_stall || (is_stamp && ready_o);
      new_epoch_o = push && !is_same_epoch;
      start_o     = ready_o && we_i && addr_i == RegStart && wdata_i[17:0] >= MinRingWords;
      if (addr_i == RegClockLow) rdata_o = clock_i[31:0];
      if (addr_i == RegClockHigh) rdata_o = clock_i[63:32];
    end
  end

  always_ff @(posedge clk_i) begin
    if (pop_i) begin
      tag_o          <= second_q;
      valid_o        <= second_valid_q;
      second_valid_q <= 1'b0;
      if (tag_o.kind == KindData) value_queued_q <= 1'b0;
    end
    if (push && (!valid_o || pop_i)) begin
      tag_o   <= tag;
      valid_o <= 1'b1;
    end else if (push) begin
      second_q       <= tag;
      second_valid_q <= 1'b1;
    end
    if (new_epoch_o || start_o) epoch_o <= clock_i[63:TimeBits];
    stalled_o <= req_i && !ready_o && (stalled_o || notes_stall);

    if (ready_o && is_data) begin
      automatic logic is_wide = target[3:2] == AtWideData;
      value_queued_q <= 1'b1;
      is_wide_q      <= is_wide;
      spoiled_o      <= (is_wide && !has_high_q) || (is_indirect && !has_low_q);
      has_low_q      <= 1'b0;
      if (is_wide) has_high_q <= 1'b0;
    end
    if (ready_o && we_i) begin
      if (addr_i == RegValueLow || (is_data && !is_indirect)) low_q <= wdata_i;
      if (addr_i == RegValueLow) has_low_q <= 1'b1;
      if (addr_i == RegValueHigh) {has_high_q, high_q} <= {1'b1, wdata_i};
      if (addr_i == RegState) state_word_o <= wdata_i[31:2];
      if (addr_i == RegBuffer) buffer_word_o <= wdata_i[31:2];
      if (addr_i >= RegState && addr_i <= RegStart) running_q <= start_o;
    end
    if (start_o) ring_words_o <= wdata_i[17:0];

    if (!rst_ni) begin
      valid_o        <= 1'b0;
      second_valid_q <= 1'b0;
      running_q      <= 1'b0;
      value_queued_q <= 1'b0;
      has_low_q      <= 1'b0;
      has_high_q     <= 1'b0;
      stalled_o      <= 1'b0;
    end
  end

endmodule
