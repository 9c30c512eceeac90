// All that adds the link to the testbench.
module profiling import opstamp_link_pkg::*; (input logic clk_i, audit_i, input longint unsigned cycle_i);
  chandle link;
  string scope = $sformatf("%m");
  export "DPI-C" function opstamp_read_word;
  export "DPI-C" function opstamp_write_word;
  function automatic bit opstamp_read_word(int unsigned hart, longint unsigned address, output int unsigned word);
    word = u_system.u_ram.u_ram.u_generic.mem[address[19:2]];
    return address >> 20 == 1;  // the RAM is the second MiB
  endfunction
  function automatic bit opstamp_write_word(int unsigned hart, longint unsigned address, int unsigned word);
    if (address >> 20 == 1) u_system.u_ram.u_ram.u_generic.mem[address[19:2]] = word;
    return address >> 20 == 1;
  endfunction
  function automatic void start(string capture, string elf, int unsigned iterations);
    link = opstamp_link_open(capture);
    void'(opstamp_link_add_hart(link, 0, elf, scope));
    void'(opstamp_link_expect(link, 1, "set up"));
    for (int unsigned i = 0; i < iterations; i++) void'(opstamp_link_expect(link, 2 + i, "iteration"));
    void'(opstamp_link_expect(link, 2 + iterations, "check results"));
  endfunction
  always @(posedge clk_i) if (link != null) begin
    if (audit_i && u_system.u_top.rvfi_valid) opstamp_link_retire_value(
        link, 0, 64'(u_system.u_top.rvfi_pc_rdata), cycle_i, 64'(u_system.u_top.rvfi_mem_wdata));
    if (opstamp_link_tick(link, cycle_i) != 0) $finish;  // the final block says why
  end
  final if (link != null) if (opstamp_link_finish(link) != 0) $fatal(1, "%s", opstamp_link_error(link));
endmodule
