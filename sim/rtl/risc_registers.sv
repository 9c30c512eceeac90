// The memory-mapped registers as one RISC sees them. Its event bit, timer and kernel offset live here.
module risc_registers
  import memory_map_pkg::*;
  import tile_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic [ 2:0] risc_index_i,
    input logic [15:0] core_xy_i,
    input logic [63:0] elapsed_i,      // no more than a running timer has left
    input logic [63:0] clock_i,
    input logic [31:0] clock_latch_i,
    input logic [15:0] dma_reads_issued_i,
    input logic [15:0] dma_reads_done_i,
    input logic [15:0] dma_writes_issued_i,
    input logic [15:0] dma_writes_done_i,

    input  logic        read_i,
    input  logic        write_i,
    input  logic [31:0] addr_i,
    input  logic [31:0] wdata_i,
    output logic [31:0] rdata_o,  // from the cycle after read_i

    output logic        clock_read_o,
    output risc_mask_t  wake_o,
    input  logic        wake_i,
    input  logic        external_write_i,
    output logic        event_o,
    output logic [31:0] timer_o,
    output logic [31:0] kernel_offset_o
);

  assign clock_read_o = read_i && addr_i == REG_CLOCK_LOW;
  assign wake_o = write_i && addr_i == REG_WAKE ? risc_mask_t'(wdata_i) : '0;

  always_ff @(posedge clk_i) begin
    automatic logic expires = 1'b0;
    if (timer_o != '0) begin
      expires = 64'(timer_o) == elapsed_i;
      timer_o <= timer_o - elapsed_i[31:0];
    end
    if (write_i) begin
      case (addr_i)
        REG_EVENT_CLEAR: event_o <= 1'b0;
        REG_TIMER: timer_o <= wdata_i;
        REG_KERNEL_OFFSET: kernel_offset_o <= wdata_i & ~32'd3;
        default: ;
      endcase
    end
    // Setting beats clearing, so that no event is lost.
    if (expires || wake_i || external_write_i) event_o <= 1'b1;
    if (!rst_ni) begin
      event_o         <= 1'b0;
      timer_o         <= '0;
      kernel_offset_o <= '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (read_i) begin
      case (addr_i)
        REG_CLOCK_LOW: rdata_o <= clock_i[31:0];
        REG_CLOCK_HIGH: rdata_o <= clock_i[63:32];
        REG_CLOCK_HIGH_LATCH: rdata_o <= clock_latch_i;
        REG_TIMER: rdata_o <= timer_o;
        REG_KERNEL_OFFSET: rdata_o <= kernel_offset_o;
        REG_RISC_INDEX: rdata_o <= 32'(risc_index_i);
        REG_CORE_XY: rdata_o <= 32'(core_xy_i);
        REG_DMA_READS: rdata_o <= {16'd0, dma_reads_issued_i - dma_reads_done_i};
        REG_DMA_WRITES: rdata_o <= {16'd0, dma_writes_issued_i - dma_writes_done_i};
        default: rdata_o <= '0;
      endcase
    end
  end

endmodule
