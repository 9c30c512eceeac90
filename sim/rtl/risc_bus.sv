// Takes one core's data accesses to its local RAM, the registers or L1, each at its own latency.
module risc_bus
  import core_pkg::*;
  import memory_map_pkg::*;
  import tile_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  data_op_e    op_i,
    input  logic [31:0] addr_i,
    input  logic [31:0] mask_i,
    input  logic [31:0] wdata_i,
    output logic        ready_o,
    output logic        err_o,
    output logic [31:0] rdata_o,
    output logic        drained_o,
    output logic        contended_o,  // the core waits, and another RISC has L1's port

    input  logic [31:0] kernel_offset_i,
    output logic        register_read_o,
    output logic        register_write_o,
    input  logic [31:0] register_rdata_i,

    output logic        l1_req_o,
    output l1_index_t   l1_index_o,
    output logic [31:0] l1_mask_o,   // zero for a load
    output logic [31:0] l1_wdata_o,
    input  logic        l1_grant_i,
    input  logic [31:0] l1_rdata_i   // in the cycle after the grant
);

  typedef enum logic [1:0] {
    TargetNone,
    TargetLocal,
    TargetRegister,
    TargetL1
  } target_e;

  typedef enum logic [2:0] {
    LoadIdle,
    LoadArbitrate,
    LoadFromL1,
    LoadFromRegister,
    LoadReturn
  } load_e;

  logic [31:0] local_ram_q[LocalWords];
  load_e load_q;
  l1_index_t load_index_q;
  logic [2:0] delay_q;  // cycles of LoadReturn before the answer

  target_e target;
  l1_index_t l1_index, store_index;
  logic push, queue_full, load_blocked, store_req;
  logic [31:0] store_mask;

  always_comb begin
    automatic logic [31:0] offset = '0;
    automatic logic store = op_i == DataStore;
    target           = TargetNone;
    l1_index         = '0;
    ready_o          = 1'b0;
    err_o            = 1'b0;
    push             = 1'b0;
    register_read_o  = 1'b0;
    register_write_o = 1'b0;
    if (op_i != DataIdle) begin
      if (load_q != LoadIdle) ready_o = load_q == LoadReturn && delay_q == '0;
      else if (op_i == DataFence) ready_o = drained_o;
      else begin
        offset   = l1_offset(addr_i, kernel_offset_i);
        l1_index = l1_index_t'(offset >> 2);
        if (addr_i - LOCAL_BASE < LOCAL_BYTES) target = TargetLocal;
        else if (offset < L1_BYTES) target = TargetL1;
        else if (&mask_i && (is_writable_register(addr_i) || (!store && is_read_only_register(addr_i))))
          target = TargetRegister;
        err_o            = target == TargetNone;
        ready_o          = err_o || (store && !(target == TargetL1 && queue_full));
        push             = store && target == TargetL1 && !queue_full;
        register_read_o  = !store && target == TargetRegister;
        register_write_o = store && target == TargetRegister;
      end
    end
  end

  store_queue u_stores (
      .clk_i,
      .rst_ni,
      .push_i       (push),
      .index_i      (l1_index),
      .mask_i,
      .wdata_i,
      .full_o       (queue_full),
      .empty_o      (drained_o),
      .probe_i      (load_q == LoadArbitrate),
      .probe_index_i(load_index_q),
      .probe_hit_o  (load_blocked),
      .head_valid_o (store_req),
      .head_index_o (store_index),
      .head_mask_o  (store_mask),
      .head_wdata_o (l1_wdata_o),
      .pop_i        (l1_grant_i && store_req)
  );

  // A load passes queued stores, except those to its own word.
  assign l1_req_o   = store_req || (load_q == LoadArbitrate && !load_blocked);
  assign l1_index_o = store_req ? store_index : load_index_q;
  assign l1_mask_o  = store_req ? store_mask : '0;

  assign contended_o = l1_req_o && !l1_grant_i &&
      (load_q == LoadArbitrate || (op_i inside {DataStore, DataFence} && !ready_o));

  // A signal, because Verilator 5.032 refuses a function call as the index of a non-blocking assignment.
  local_index_t local_index;
  assign local_index = local_index_t'((addr_i - LOCAL_BASE) >> 2);

  always_ff @(posedge clk_i) begin
    if (target == TargetLocal && op_i == DataStore) begin
      local_ram_q[local_index] <= local_ram_q[local_index] & ~mask_i | wdata_i;
    end
  end

  // Each delay is the load's cost less one cycle for each state that it passes through.
  always_ff @(posedge clk_i) begin
    if (!rst_ni) load_q <= LoadIdle;
    else if (op_i == DataLoad) begin
      case (load_q)
        LoadIdle: begin
          unique case (target)
            TargetLocal: begin
              rdata_o <= local_ram_q[local_index];
              delay_q <= 3'(LocalLoadCycles - 2);
              load_q  <= LoadReturn;
            end
            TargetRegister: load_q <= LoadFromRegister;
            TargetL1: begin
              load_index_q <= l1_index;
              load_q       <= LoadArbitrate;
            end
            TargetNone: ;
          endcase
        end
        LoadArbitrate: if (l1_grant_i && !store_req) load_q <= LoadFromL1;
        LoadFromL1: begin
          rdata_o <= l1_rdata_i;
          delay_q <= 3'(L1LoadCycles - 4);
          load_q  <= LoadReturn;
        end
        LoadFromRegister: begin
          rdata_o <= register_rdata_i;
          delay_q <= 3'(RegisterLoadCycles - 3);
          load_q  <= LoadReturn;
        end
        default: begin
          if (delay_q == '0) load_q <= LoadIdle;
          else delay_q <= delay_q - 3'd1;
        end
      endcase
    end
  end

endmodule
