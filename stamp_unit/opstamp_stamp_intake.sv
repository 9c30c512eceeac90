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

  // What a request leads to in this cycle. The rest is in functions, which a simulator calls only when it must.
  typedef struct packed {
    logic ready;
    logic stamps;
    logic notes_stall;
    logic new_epoch;
    logic start;
  } action_t;

  function automatic logic [17:2] target();
    return addr_i == RegStamp ? wdata_i[17:2] : addr_i[17:2];
  endfunction

  function automatic logic [1:0] kind_at(logic [17:2] word);
    if (word == RegEnd[17:2]) return KindSystem;
    return word[3:2] == AtBegin ? KindBegin : word[3:2] == AtEvent ? KindEvent : KindData;
  endfunction

  function automatic action_t action_for(logic [17:2] word);
    logic is_same_epoch = epoch_o == clock_i[63:TimeBits];
    logic has_place = is_same_epoch ? !second_valid_q : writer_idle_i;
    action_t next = '0;
    if (we_i && running_q && (word == RegEnd[17:2] || word[17:4] >= (word[3:2] == AtBegin ? FirstSite : FirstNote))) begin
      next.notes_stall = has_place && must_stall_i && !stalled_o;
      next.stamps      = has_place && !must_stall_i && !(kind_at(word) == KindData && value_queued_q);
      next.ready       = next.stamps;
      next.new_epoch   = (next.notes_stall || next.stamps) && !is_same_epoch;
    end else if (addr_i == RegValueLow || addr_i == RegValueHigh) begin
      next.ready = !value_queued_q;
    end else begin
      next.ready = writer_idle_i || addr_i < RegState || addr_i > RegSettle;
      next.start = next.ready && we_i && addr_i == RegStart && wdata_i[17:0] >= MinRingWords;
    end
    return next;
  endfunction

  action_t action;
  always_comb begin
    action = '0;
    if (req_i) action = action_for(target());
  end

  assign ready_o = action.ready;
  assign new_epoch_o = action.new_epoch;
  assign start_o = action.start;
  assign rdata_o = addr_i == RegClockLow ? clock_i[31:0] : addr_i == RegClockHigh ? clock_i[63:32] : '0;
  assign value_o = {is_wide_q ? high_q : 32'd0, low_q};

  always_ff @(posedge clk_i) begin
    if (pop_i) begin
      tag_o          <= second_q;
      valid_o        <= second_valid_q;
      second_valid_q <= 1'b0;
      if (tag_o.kind == KindData) value_queued_q <= 1'b0;
    end
    if (action.stamps || action.notes_stall) begin
      automatic logic [17:2] word = target();
      automatic tag_t tag = {clock_i[TimeBits-1:0], word[17:4], kind_at(word)};
      if (tag.kind == KindSystem) tag.site = {SystemEnd, 12'd0};
      if (action.notes_stall) {tag.site, tag.kind} = {SystemStall, 12'd0, KindSystem};
      if (!valid_o || pop_i) {valid_o, tag_o} <= {1'b1, tag};
      else {second_valid_q, second_q} <= {1'b1, tag};
      if (tag.kind == KindData) begin
        value_queued_q <= 1'b1;
        is_wide_q      <= word[3:2] == AtWideData;
        spoiled_o      <= (word[3:2] == AtWideData && !has_high_q) || (addr_i == RegStamp && !has_low_q);
        has_low_q      <= 1'b0;
        if (word[3:2] == AtWideData) has_high_q <= 1'b0;
        if (addr_i != RegStamp) low_q <= wdata_i;
      end
    end
    if (new_epoch_o || start_o) epoch_o <= clock_i[63:TimeBits];
    stalled_o <= req_i && !ready_o && (stalled_o || action.notes_stall);

    if (ready_o && we_i) begin
      if (addr_i == RegValueLow) {has_low_q, low_q} <= {1'b1, wdata_i};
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
