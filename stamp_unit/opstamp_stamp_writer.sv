// Takes one stream's records to memory, a word in a cycle, and counts those that it has no room for.
module opstamp_stamp_writer
  import opstamp_stamp_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // These change only while idle_o.
    input logic [29:0] state_word_i,
    input logic [29:0] buffer_word_i,
    input logic [17:0] ring_words_i,
    input logic        start_i,

    input  logic                 valid_i,
    input  tag_t                 tag_i,
    input  logic [63-TimeBits:0] epoch_i,
    input  logic                 new_epoch_i,
    input  logic [         63:0] value_i,
    input  logic                 spoiled_i,
    output logic                 pop_o,

    output logic idle_o,
    output logic must_stall_o,
    input  logic stalled_i,

    output logic        mem_req_o,
    output logic        mem_we_o,
    output logic [31:0] mem_addr_o,
    output logic [31:0] mem_wdata_o,
    input  logic        mem_gnt_i,
    input  logic        mem_rvalid_i,
    input  logic [31:0] mem_rdata_i
);

  // The ring.
  logic [17:0] index_q, tail_index_q;
  logic [11:0] lap_q;
  logic [1:0] on_full_q;
  logic tail_lap_q, is_upper_half_q;

  // What a sync says. The floor is the least depth since the last stored record.
  logic [43:0] markers_q;
  logic [15:0] notes_q;
  logic [11:0] depth_q, floor_q;
  logic [31:0] banks_q;
  logic lost_q;

  // How many of the outermost zones have spanned a gap or the ring's middle or end. When one of those ends,
  // its depth moves on to the next of its four entries, so that the next begin there does not replace it.
  logic [4:0] long_zones_q;

  job_e job, held_job_q;
  logic [2:0] step_q;
  logic has_polled_q, has_entry_q, has_entry_value_q, has_sync_q;  // for the record at hand
  logic wants_poll_q, wants_sync_q, head_is_stale_q, head_is_due_q, status_is_stale_q;
  logic is_busy_q, was_ever_lost_q;  // as the head says

  logic is_begin, is_end, is_data, is_note, is_table_note, is_opening, is_marker;
  assign is_begin = tag_i.kind == KindBegin;
  assign is_end = tag_i.kind == KindSystem && tag_i.site[13:12] == SystemEnd;
  assign is_data = tag_i.kind == KindData;
  assign is_note = tag_i.kind != KindSystem && tag_i.site < FirstSite;
  assign is_table_note = is_note && tag_i.site >= FirstTableNote;
  assign is_opening = is_table_note && !tag_i.site[0];
  assign is_marker = is_end || (tag_i.kind != KindSystem && !is_note);

  logic signed [19:0] free_words;
  logic [17:0] room;
  logic stalls, overwrites, is_short, is_spoiled, drops, wants_entry;
  assign free_words = 20'(tail_index_q) - 20'(index_q) + (tail_lap_q == lap_q[0] ? 20'(ring_words_i) : '0);
  assign stalls = on_full_q == OnFullStall;
  assign overwrites = !stalls && on_full_q != OnFullDrop;
  assign must_stall_o = stalls && free_words < $signed(20'(EndRoom));

  always_comb begin
    room = DropRoom;
    if (is_note && tag_i.site < NameNote) room = EndRoom;
    if (is_end && depth_q == floor_q && depth_q != '0 && depth_q <= TableDepth) room = EndRoom;
    if (stalls || (is_table_note && !is_opening)) room = ClosingRoom;
  end

  assign is_short = !overwrites && !has_sync_q && free_words < $signed(20'(room));
  assign is_spoiled = is_data && spoiled_i;
  assign drops = is_spoiled || is_short;
  assign wants_entry = is_begin ? depth_q < TableDepth && (drops || overwrites) : is_table_note && !is_spoiled;

  // While markers are dropped without a pause, the status is still written after every 128.
  logic status_is_due;
  assign status_is_due = status_is_stale_q && (!valid_i || markers_q[6:0] == '0);

  always_comb begin
    if (held_job_q != JobNone) job = held_job_q;
    else if (head_is_stale_q && (head_is_due_q || status_is_due || !valid_i)) job = JobHead;
    else if (status_is_due) job = JobStatus;
    else if (wants_poll_q) job = JobPoll;
    else if (!valid_i) job = stalled_i && must_stall_o ? JobPoll : JobNone;
    else if (is_short && (stalls || !has_polled_q)) job = JobPoll;
    else if (overwrites && !is_busy_q) job = JobHead;
    else if (wants_entry && !has_entry_q) job = JobEntry;
    else if (wants_entry && is_data && !has_entry_value_q) job = JobEntryValue;
    else if (drops) job = JobDrop;
    else if (!has_sync_q && (wants_sync_q || lost_q || is_opening)) job = JobSync;
    else job = JobRecord;
  end

  // A sync is all six of these words, and an entry is its last four.
  logic is_sync, is_value, is_last_step, says_busy, held_busy_q;
  logic [2:0] sync_step;
  logic [18:0] offset;
  tag_t tag;
  assign is_sync = job == JobSync || job == JobStatus;
  assign is_value = job == JobEntryValue || (job == JobRecord && is_data);
  assign is_last_step = step_q == (is_sync ? 3'd5 : is_value || job == JobEntry ? 3'd3 : 3'd0);
  assign sync_step = is_sync ? step_q : step_q + 3'd2;
  assign says_busy = held_job_q == JobHead ? held_busy_q : overwrites && valid_i;

  always_comb begin
    automatic logic [30:0] part;
    tag = tag_i;
    if (is_sync) {tag.site[13:12], tag.kind} = {SystemSync, KindSystem};
    if (tag.kind == KindSystem) tag.site[11:0] = depth_q;
    if (job == JobStatus) tag.clock = '0;
    case (sync_step)
      3'd0: part = banks_q[30:0];
      3'd1: part = {1'b0, notes_q, lost_q, floor_q, banks_q[31]};
      3'd2: part = is_value ? value_i[30:0] : markers_q[30:0];
      3'd3: part = is_value ? value_i[61:31] : {epoch_i[17:0], markers_q[43:31]};
      default: part = is_value ? 31'(value_i[63:62]) : epoch_i[48:18];
    endcase
    mem_wdata_o = is_last_step ? {tag, 1'b0} : {part, 1'b1};
    if (job == JobHead) mem_wdata_o = {says_busy, was_ever_lost_q, lap_q, index_q};
    if (job == JobPoll) mem_wdata_o = '0;

    case (job)
      JobHead: offset = '0;
      JobPoll: offset = 19'(TailWord);
      JobStatus: offset = 19'(StatusWord) | 19'(step_q);
      JobEntry, JobEntryValue: begin
        offset = is_begin ? 19'({depth_q[3:0], banks_q[2*depth_q[3:0]+:2], step_q[1:0]}) :
            19'(NotesWord) | 19'({tag_i.site[2:0], job == JobEntryValue, step_q[1:0]});
      end
      default: offset = 19'(RingWord) + 19'(index_q);
    endcase
  end

  assign mem_req_o = job != JobNone && job != JobAwaitPoll && job != JobDrop;
  assign mem_we_o = job != JobPoll;
  assign mem_addr_o = {(job == JobHead || job == JobPoll ? state_word_i : buffer_word_i) + 30'(offset), 2'b00};
  assign pop_o = job == JobDrop || (job == JobRecord && is_last_step && mem_gnt_i);
  assign idle_o = job == JobNone;  // so no record is queued

  logic unused_laps;
  assign unused_laps = ^mem_rdata_i[29:19];

  // The order of the jobs.
  always_ff @(posedge clk_i) begin
    held_job_q  <= mem_req_o || job == JobAwaitPoll ? job : JobNone;
    held_busy_q <= says_busy;
    if (mem_req_o && mem_gnt_i) begin
      step_q <= is_last_step ? '0 : step_q + 3'd1;
      if (is_last_step) begin
        held_job_q <= job == JobPoll ? JobAwaitPoll : JobNone;
        case (job)
          JobHead: begin
            is_busy_q       <= says_busy;
            head_is_stale_q <= says_busy;
            head_is_due_q   <= 1'b0;
            if (head_is_due_q || (!overwrites && free_words < $signed(20'(DropRoom)))) wants_poll_q <= 1'b1;
          end
          JobStatus: status_is_stale_q <= 1'b0;
          JobEntry: has_entry_q <= 1'b1;
          JobEntryValue: has_entry_value_q <= 1'b1;
          JobSync: {has_sync_q, head_is_stale_q, head_is_due_q, status_is_stale_q} <= 4'b1110;
          JobRecord: head_is_stale_q <= 1'b1;
          default: ;
        endcase
      end
    end
    if (job == JobAwaitPoll && mem_rvalid_i) begin
      {on_full_q, tail_lap_q, tail_index_q} <= {mem_rdata_i[31:30], mem_rdata_i[18:0]};
      held_job_q   <= JobNone;
      wants_poll_q <= 1'b0;
      has_polled_q <= valid_i;
    end
    if (job == JobDrop) begin
      status_is_stale_q <= 1'b1;
      was_ever_lost_q   <= 1'b1;
      if (!was_ever_lost_q) head_is_stale_q <= 1'b1;
    end
    if (pop_o || !rst_ni) {has_polled_q, has_entry_q, has_entry_value_q, has_sync_q} <= '0;

    if (start_i || !rst_ni) begin
      held_job_q <= JobNone;
      step_q     <= '0;
      {on_full_q, tail_lap_q, tail_index_q} <= {OnFullStall, 19'd0};
      {status_is_stale_q, is_busy_q, was_ever_lost_q} <= '0;
      {head_is_stale_q, head_is_due_q, wants_poll_q} <= {{2{rst_ni}}, 1'b0};
    end
  end

  // The place in the ring. A sync follows every 128 words, so that a reader can start anywhere.
  always_ff @(posedge clk_i) begin
    if (mem_gnt_i && (job == JobSync || job == JobRecord)) begin
      automatic logic wraps = index_q + 18'd1 == ring_words_i;
      index_q <= wraps ? '0 : index_q + 18'd1;
      if (wraps) lap_q <= lap_q + 12'd1;
      if (wraps || &index_q[6:0]) wants_sync_q <= 1'b1;
      if (job == JobSync && is_last_step) wants_sync_q <= 1'b0;
    end
    if (new_epoch_i) wants_sync_q <= 1'b1;
    if (start_i || !rst_ni) {index_q, lap_q, wants_sync_q} <= {30'd0, 1'b1};
  end

  // The counts and the nesting, of stored and dropped records alike. A depth that overflows stays at its top.
  always_ff @(posedge clk_i) begin
    if (pop_o) begin
      automatic logic is_upper_half = index_q >= ring_words_i >> 1;
      automatic logic [11:0] depth = depth_q;
      if (is_begin && !(&depth_q)) depth = depth_q + 12'd1;
      if (is_end && !(&depth_q) && depth_q != '0) depth = depth_q - 12'd1;
      if (is_opening) depth = '0;
      depth_q         <= depth;
      markers_q       <= markers_q + 44'(is_marker);
      notes_q         <= notes_q + 16'(is_table_note);
      lost_q          <= job == JobDrop;
      is_upper_half_q <= is_upper_half;
      if (job != JobDrop || depth < floor_q) floor_q <= depth;
      if (is_upper_half != is_upper_half_q || (lost_q && job != JobDrop)) begin
        long_zones_q <= depth < TableDepth ? depth[4:0] : TableDepth[4:0];
      end else if (depth < 12'(long_zones_q)) begin
        long_zones_q <= depth[4:0];
      end
      if (is_end && depth < TableDepth && (depth < 12'(long_zones_q) || (lost_q && job != JobDrop))) begin
        banks_q[2*depth[3:0]+:2] <= banks_q[2*depth[3:0]+:2] + 2'd1;
      end
    end
    if (start_i) {markers_q, notes_q, depth_q, floor_q, banks_q, lost_q, long_zones_q, is_upper_half_q} <= '0;
  end

endmodule
