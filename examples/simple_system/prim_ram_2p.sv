// FuseSoC would generate this module, to choose a technology for the RAM. The package has no copy of it.
module prim_ram_2p #(
  parameter int Width = 32,
  parameter int Depth = 128,
  parameter int DataBitsPerMask = 1,
  parameter MemInitFile = ""
) (
  input prim_ram_2p_pkg::ram_2p_cfg_t cfg_i,
  input logic clk_a_i, a_req_i, a_write_i, clk_b_i, b_req_i, b_write_i,
  input logic [$clog2(Depth)-1:0] a_addr_i, b_addr_i,
  input logic [Width-1:0] a_wdata_i, a_wmask_i, b_wdata_i, b_wmask_i,
  output logic [Width-1:0] a_rdata_o, b_rdata_o
);
  prim_generic_ram_2p #(
    .Width(Width), .Depth(Depth), .DataBitsPerMask(DataBitsPerMask), .MemInitFile(MemInitFile)
  ) u_generic (.*);
endmodule
