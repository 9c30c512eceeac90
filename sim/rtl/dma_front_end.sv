// One RISC's side of the network. A write to DMA_COMMAND hands the transfer in the other registers to it.
module dma_front_end
  import memory_map_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic        write_i,
    input logic [31:0] addr_i,
    input logic [31:0] wdata_i,

    // For one cycle.
    output logic        valid_o,
    output logic [31:0] command_o,
    output logic [31:0] local_o,
    output logic [31:0] remote_o,
    output logic [31:0] size_o,

    // Since reset.
    output logic [15:0] reads_issued_o,
    output logic [15:0] writes_issued_o
);

  always_ff @(posedge clk_i) begin
    valid_o <= 1'b0;
    if (write_i) begin
      case (addr_i)
        REG_DMA_LOCAL: local_o <= wdata_i;
        REG_DMA_REMOTE: remote_o <= wdata_i;
        REG_DMA_SIZE: size_o <= wdata_i;
        REG_DMA_COMMAND: begin
          valid_o   <= 1'b1;
          command_o <= wdata_i;
          if ((wdata_i & DMA_KIND_MASK) == DMA_READ) reads_issued_o <= reads_issued_o + 16'd1;
          else writes_issued_o <= writes_issued_o + 16'd1;
        end
        default: ;
      endcase
    end
    if (!rst_ni) begin
      valid_o         <= 1'b0;
      reads_issued_o  <= '0;
      writes_issued_o <= '0;
    end
  end

endmodule
