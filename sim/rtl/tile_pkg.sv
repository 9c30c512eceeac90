// The tile's sizes, latencies and address decoding.
package tile_pkg;
  import memory_map_pkg::*;

  localparam int Riscs = int'(RISC_COUNT);
  localparam int L1Words = int'(L1_BYTES) / 4;
  localparam int LocalWords = int'(LOCAL_BYTES) / 4;

  localparam int LocalLoadCycles = 2;
  localparam int RegisterLoadCycles = 7;
  localparam int L1LoadCycles = 8;
  localparam int L1StoreCycles = 5;
  localparam int StoreQueueDepth = 4;

  typedef logic [Riscs-1:0] risc_mask_t;
  typedef logic [$clog2(L1Words)-1:0] l1_index_t;
  typedef logic [$clog2(LocalWords)-1:0] local_index_t;

  // The byte of L1 that an address names, directly or through the kernel window; L1_BYTES or more if none.
  function automatic logic [31:0] l1_offset(logic [31:0] addr, logic [31:0] kernel_offset);
    if (addr - KERNEL_BASE < KERNEL_WINDOW_BYTES && kernel_offset < L1_BYTES) begin
      return addr - KERNEL_BASE + kernel_offset;
    end
    return addr - L1_BASE;
  endfunction

  function automatic logic is_writable_register(logic [31:0] addr);
    return addr inside {REG_WAKE, REG_EVENT_CLEAR, REG_TIMER, REG_KERNEL_OFFSET, REG_DMA_LOCAL, REG_DMA_REMOTE,
                        REG_DMA_SIZE, REG_DMA_COMMAND, REG_STAMP_ENABLE};
  endfunction

  function automatic logic is_read_only_register(logic [31:0] addr);
    return addr inside {REG_CLOCK_LOW, REG_CLOCK_HIGH, REG_CLOCK_HIGH_LATCH, REG_RISC_INDEX, REG_CORE_XY,
                        REG_DMA_READS, REG_DMA_WRITES};
  endfunction

endpackage
