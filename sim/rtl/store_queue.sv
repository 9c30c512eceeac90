// One RISC's stores on their way to L1, in order. Each spends L1StoreCycles at the head.
module store_queue
  import tile_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic        push_i,   // not while full_o
    input  l1_index_t   index_i,
    input  logic [31:0] mask_i,
    input  logic [31:0] wdata_i,
    output logic        full_o,
    output logic        empty_o,

    // Whether a queued store is for this word.
    input  logic      probe_i,
    input  l1_index_t probe_index_i,
    output logic      probe_hit_o,

    output logic        head_valid_o,
    output l1_index_t   head_index_o,
    output logic [31:0] head_mask_o,
    output logic [31:0] head_wdata_o,
    input  logic        pop_i
);

  typedef logic [$clog2(StoreQueueDepth)-1:0] slot_t;
  typedef logic [$clog2(StoreQueueDepth):0] count_t;

  l1_index_t index_q[StoreQueueDepth];
  logic [63:0] payload_q[StoreQueueDepth];
  slot_t head_q;
  count_t count_q;
  logic [2:0] age_q;

  assign full_o = count_q == count_t'(StoreQueueDepth);
  assign empty_o = count_q == '0;
  assign head_valid_o = age_q == 3'(L1StoreCycles - 1);
  assign head_index_o = index_q[head_q];
  assign head_mask_o = payload_q[head_q][63:32];
  assign head_wdata_o = payload_q[head_q][31:0];

  always_comb begin
    probe_hit_o = 1'b0;
    if (probe_i) begin
      for (int i = 0; i < StoreQueueDepth; i++) begin
        if (count_t'(i) < count_q && index_q[head_q+slot_t'(i)] == probe_index_i) probe_hit_o = 1'b1;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      head_q  <= '0;
      count_q <= '0;
      age_q   <= '0;
    end else if (push_i || !empty_o) begin
      count_q <= count_q + count_t'(push_i) - count_t'(pop_i);
      if (push_i) begin
        index_q[head_q+slot_t'(count_q)]   <= index_i;
        payload_q[head_q+slot_t'(count_q)] <= {mask_i, wdata_i};
      end
      if (pop_i) begin
        head_q <= head_q + slot_t'(1);
        age_q  <= '0;
      end else if (!empty_o && !head_valid_o) begin
        age_q <= age_q + 3'd1;
      end
    end
  end

endmodule
