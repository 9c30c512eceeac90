// The testbench link of <opstamp/link.h>, for SystemVerilog. That header says what each call does.
// Compile opstamp_link_dpi.c with it, and link with -lopstamp_link.
//
// A module of yours defines these two functions, and exports them with `export "DPI-C" function NAME;`. They
// return 0 where there is no memory. The address is in bytes, and is a multiple of 4.
//
//   function automatic bit opstamp_read_word(int unsigned hart, longint unsigned address, output int unsigned word);
//   function automatic bit opstamp_write_word(int unsigned hart, longint unsigned address, int unsigned word);
//
// For harts with private memories, either choose the memory by `hart`, or give each hart its own instance of
// the module.
package opstamp_link_pkg;

  import "DPI-C" opstamp_dpi_open = function chandle opstamp_link_open(input string capture_path);

  import "DPI-C" opstamp_dpi_set = function int opstamp_link_set(
    input chandle link, input string key, input string value);

  // Calls that may reach a hart's memory are `context`, as those that call an exported function must be.

  // `scope` names the instance that exports the two functions: $sformatf("%m") in that module, outside any
  // named block. With `writable` 0, opstamp_write_word is never called for this hart.
  import "DPI-C" context opstamp_dpi_add_hart = function int opstamp_link_add_hart(
    input chandle link, input int unsigned hart, input string elf_path, input string scope,
    input bit writable = 1'b1);

  // `harts` has a bit for each. Gives the launch's serial, or 0.
  import "DPI-C" context opstamp_dpi_expect = function int unsigned opstamp_link_expect(
    input chandle link, input int unsigned op_id, input string name, input longint unsigned harts = 64'd1);

  import "DPI-C" context opstamp_dpi_tick = function int opstamp_link_tick(
    input chandle link, input longint unsigned cycle);

  import "DPI-C" context opstamp_dpi_retire = function void opstamp_link_retire(
    input chandle link, input int unsigned hart, input longint unsigned pc, input longint unsigned cycle);

  import "DPI-C" context opstamp_dpi_retire_value = function void opstamp_link_retire_value(
    input chandle link, input int unsigned hart, input longint unsigned pc, input longint unsigned cycle,
    input longint unsigned value);

  // Returns -1 if this or any earlier call failed, so it is the only result that must be checked.
  import "DPI-C" context opstamp_dpi_finish = function int opstamp_link_finish(input chandle link);

  // Of the first call that failed, or "".
  import "DPI-C" opstamp_dpi_error = function string opstamp_link_error(input chandle link);

  import "DPI-C" opstamp_dpi_free = function void opstamp_link_free(input chandle link);

  // The launch message of <opstamp/launch_message.h>. Write the serial last: a hart starts when it changes.
  // verilator lint_off UNUSEDPARAM
  localparam int unsigned OpstampLaunchBytes = 64;
  localparam int unsigned OpstampLaunchWords = 14;
  localparam int unsigned OpstampLaunchOpIdOffset = 0;
  localparam int unsigned OpstampLaunchWordsOffset = 4;
  localparam int unsigned OpstampLaunchSerialOffset = 60;
  // verilator lint_on UNUSEDPARAM

  // The word at byte offset n is message[8 * n +: 32].
  typedef struct packed {
    logic [31:0] serial;
    logic [OpstampLaunchWords-1:0][31:0] words;
    logic [31:0] op_id;
  } opstamp_launch_message_t;

endpackage
