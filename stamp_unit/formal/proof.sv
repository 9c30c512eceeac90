// One stream under any bus traffic, any memory timing, any clock and any answer from the host. The properties look
// only at its ports. The invariants after them tie its state to that view, so that induction goes through.
module proof
  import opstamp_stamp_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,
    input logic watches_i,  // picks any one marker to follow
`ifdef SEARCH
    input logic is_full_i
);
  logic req_i, we_i, mem_gnt_i, mem_rvalid_i;
  logic [17:0] addr_i;
  logic [31:0] wdata_i, mem_rdata_i;
  logic [63:0] clock_i;
`else
    input logic req_i, we_i, mem_gnt_i, mem_rvalid_i,
    input logic [17:0] addr_i,
    input logic [31:0] wdata_i, mem_rdata_i,
    input logic [63:0] clock_i
);
`endif

  logic ready_o, mem_req_o, mem_we_o, idle_o, stalled_o;
  logic [31:0] rdata_o, mem_addr_o, mem_wdata_o;
  opstamp_stamp_stream dut (.*);

  logic was_reset_q = 1'b0;
  always_ff @(posedge clk_i) was_reset_q <= 1'b1;
  always_comb assume (rst_ni == was_reset_q);

  // What firmware has issued.
  logic runs_q, is_watching_q, writes, issues;
  logic [29:0] state_q, buffer_q;
  logic [17:0] words_q, target;
  logic [43:0] issued_q, watched_number_q;
  logic [17:2] watched_target_q;
  logic [63:0] watched_clock_q;

  assign writes = req_i && we_i && ready_o;
  assign target = addr_i == RegStamp ? wdata_i[17:0] : addr_i;
  assign issues = writes && runs_q && (target[17:2] == RegEnd[17:2] || target[17:4] >= FirstSite);

  // What a reader of memory finds. Markers are numbered by counting, from the number in the last sync.
  logic lands, is_in_ring, is_status, is_tag, is_sync, is_stored;
  logic [29:0] offset;
  logic [17:0] next_index_q;
  logic [2:0][30:0] parts_q;
  logic [43:0] number_q, accounted_q, sync_number;
  logic [48:0] epoch_q;
  tag_t tag;

  function automatic logic is_marker(tag_t any);
    return any.kind == KindSystem ? any.site[13:12] == SystemEnd : any.site >= FirstSite;
  endfunction

  function automatic logic is_watched(tag_t any, logic [48:0] epoch);
    logic [1:0] at = watched_target_q[3:2];
    if ({epoch, any.clock} != watched_clock_q) return 1'b0;
    if (watched_target_q == RegEnd[17:2]) return any.kind == KindSystem;
    return any.site == watched_target_q[17:4] &&
        any.kind == (at == AtBegin ? KindBegin : at == AtEvent ? KindEvent : KindData);
  endfunction

  assign lands = mem_req_o && mem_we_o && mem_gnt_i;
  assign offset = mem_addr_o[31:2] - buffer_q;
  assign is_in_ring = offset >= 30'(RingWord) && offset < 30'(RingWord) + 30'(words_q);
  assign is_status = offset >= 30'(StatusWord) && offset < 30'(RingWord);
  assign tag = mem_wdata_o[31:1];
  assign is_tag = lands && !mem_wdata_o[0];
  assign is_sync = is_tag && tag.kind == KindSystem && tag.site[13:12] == SystemSync;
  assign is_stored = is_tag && is_in_ring && is_marker(tag);
  assign sync_number = {parts_q[1][12:0], parts_q[2]};

  always_ff @(posedge clk_i) begin
    if (issues) issued_q <= issued_q + 44'd1;
    if (issues && watches_i) begin
      is_watching_q <= 1'b1;
      {watched_number_q, watched_target_q, watched_clock_q} <= {issued_q, target[17:2], clock_i};
    end
    if (lands) parts_q <= {parts_q[1:0], mem_wdata_o[31:1]};
    if (lands && is_in_ring) next_index_q <= next_index_q + 18'd1 == words_q ? '0 : next_index_q + 18'd1;
    if (is_sync && is_in_ring) {number_q, epoch_q} <= {sync_number, parts_q[0], parts_q[1][30:13]};
    if (is_sync && (is_in_ring || is_status)) accounted_q <= sync_number;
    if (is_stored) {number_q, accounted_q} <= {2{number_q + 44'd1}};

    if (writes && addr_i == RegState) state_q <= wdata_i[31:2];
    if (writes && addr_i == RegBuffer) buffer_q <= wdata_i[31:2];
    if (writes && addr_i >= RegState && addr_i <= RegStart) runs_q <= 1'b0;
    if (writes && addr_i == RegStart && wdata_i[17:0] >= MinRingWords) begin
      {runs_q, words_q} <= {1'b1, wdata_i[17:0]};
      {issued_q, number_q, accounted_q, next_index_q, is_watching_q} <= '0;
    end
    if (!rst_ni) {runs_q, state_q, buffer_q} <= {1'b0, dut.state_word, dut.buffer_word};
  end

  // Firmware keeps the head apart from the buffer, and stamps fewer than 2^44 markers.
  always_comb begin
    if (!rst_ni) assume (!req_i);
    if (runs_q) assume (state_q - buffer_q >= 30'(RingWord) + 30'(words_q) && !(&issued_q));
  end

  always_comb begin
    if (rst_ni) begin
      // No write leaves the buffer, but for the head.
      if (mem_req_o && mem_we_o)
        inside_the_buffer : assert (runs_q && (offset < 30'(RingWord) || is_in_ring || mem_addr_o[31:2] == state_q));

      // Stored plus counted equals issued.
      if (runs_q && idle_o) all_are_accounted_for : assert (accounted_q == issued_q);

      // Order holds: the ring fills in turn, numbers only rise, and marker n there is marker n on the bus, with
      // its site, its kind and all of its time.
      if (lands && is_in_ring) ring_fills_in_turn : assert (offset == 30'(RingWord) + 30'(next_index_q));
      if (is_sync && is_in_ring) numbers_rise : assert (sync_number >= number_q && sync_number <= issued_q);
      if (is_stored) stored_was_issued : assert (number_q < issued_q);
      if (is_stored && is_watching_q && number_q == watched_number_q) order_holds : assert (is_watched(tag, epoch_q));
    end
  end

`ifdef SEARCH
  // One short run: the set-up, events at five sites, and a wait. The host makes room, or does not.
  logic [3:0] request_q;
  always_ff @(posedge clk_i) request_q <= !rst_ni ? '0 : request_q + 4'(ready_o && request_q < 4'd8);
  assign {req_i, we_i, mem_gnt_i, mem_rvalid_i, clock_i} = {rst_ni, 3'b111, 64'd0};
  assign addr_i = request_q < 4'd3 ? RegState + 18'(4 * request_q) : request_q < 4'd8 ? {14'd16 + 14'(request_q), 4'd4} : RegSettle;
  assign wdata_i = request_q == 4'd0 ? 32'h1000 : request_q == 4'd1 ? 32'h2000 : 32'(MinRingWords);
  assign mem_rdata_i = {OnFullDrop, 11'd0, is_full_i, 18'd0};
`else
  `define WRITER dut.u_writer
  `define HOLDS(name) (`WRITER.held_job_q == name)

  logic has_first, has_second, holds_sync;
  logic [43:0] markers, second_number;
  logic [2:0] step;
  assign has_first = dut.valid && is_marker(dut.tag);
  assign has_second = dut.u_intake.second_valid_q && is_marker(dut.u_intake.second_q);
  assign markers = `WRITER.markers_q;
  assign second_number = markers + 44'(has_first);
  assign step = `WRITER.step_q;
  assign holds_sync = `HOLDS(JobSync) || `HOLDS(JobStatus);

  function automatic logic is_queueable(tag_t any);
    if (any.kind == KindSystem) return any.site[13:12] == SystemEnd || any.site[13:12] == SystemStall;
    return any.kind != KindBegin || any.site >= FirstSite;
  endfunction

  always_comb begin
    if (rst_ni) begin
      assert (runs_q == dut.u_intake.running_q && state_q == dut.state_word && buffer_q == dut.buffer_word);
      assert (dut.valid || !dut.u_intake.second_valid_q);
      assert (!dut.valid || is_queueable(dut.tag));
      assert (!dut.u_intake.second_valid_q || is_queueable(dut.u_intake.second_q));
      assert (`WRITER.held_job_q < JobDrop);
      assert (dut.valid || (`WRITER.held_job_q < JobEntry && !`WRITER.has_sync_q));
      assert (step <= (holds_sync ? 5 : `HOLDS(JobEntry) || `HOLDS(JobEntryValue) ||
                       (`HOLDS(JobRecord) && `WRITER.is_data) ? 3 : 0));
      if (!runs_q) assert (idle_o && !stalled_o);
    end
    if (rst_ni && runs_q) begin
      assert (words_q == dut.ring_words && words_q >= MinRingWords);
      assert (next_index_q == `WRITER.index_q && next_index_q < words_q);
      assert (45'(issued_q) == 45'(markers) + 45'(has_first) + 45'(has_second));
      assert (number_q <= markers);
      assert (`WRITER.lost_q || (number_q == markers && !`WRITER.status_is_stale_q));
      assert (`WRITER.status_is_stale_q || accounted_q == markers);
      assert (`WRITER.wants_sync_q || epoch_q == dut.epoch);
      if (`WRITER.has_sync_q || `HOLDS(JobRecord))
        assert (number_q == markers && epoch_q == dut.epoch && !`WRITER.status_is_stale_q);
      if (holds_sync && step == 3) assert (parts_q[0] == markers[30:0]);
      if (holds_sync && step == 4) assert (parts_q[1:0] == {markers[30:0], dut.epoch[17:0], markers[43:31]});
      if (holds_sync && step == 5)
        assert (sync_number == markers && {parts_q[0], parts_q[1][30:13]} == dut.epoch);
      if (is_watching_q) begin
        assert (watched_number_q < issued_q);
        if (has_first && watched_number_q == markers) assert (is_watched(dut.tag, dut.epoch));
        if (has_second && watched_number_q == second_number) assert (is_watched(dut.u_intake.second_q, dut.epoch));
      end
    end
  end
`endif

endmodule
