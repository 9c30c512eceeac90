// Encodings and pure functions of RV32IM.
package core_pkg;

  typedef enum logic [6:0] {
    OpcodeLoad    = 7'h03,
    OpcodeMiscMem = 7'h0F,
    OpcodeOpImm   = 7'h13,
    OpcodeAuipc   = 7'h17,
    OpcodeStore   = 7'h23,
    OpcodeOp      = 7'h33,
    OpcodeLui     = 7'h37,
    OpcodeBranch  = 7'h63,
    OpcodeJalr    = 7'h67,
    OpcodeJal     = 7'h6F,
    OpcodeSystem  = 7'h73
  } opcode_e;

  // What is left to do for an instruction once core_execute has seen it.
  typedef enum logic [3:0] {
    ActionNone,        // there is no instruction in this cycle
    ActionRetire,
    ActionMispredict,  // retire, then refill the pipeline
    ActionLoad,
    ActionStore,
    ActionFence,
    ActionMulDiv,
    ActionCsr,
    ActionMret,
    ActionWfi,
    ActionTrap
  } action_e;

  // mcause, with the interrupt flag in bit 4.
  typedef enum logic [4:0] {
    CauseFetchMisaligned   = 5'h00,
    CauseFetchFault        = 5'h01,
    CauseIllegal           = 5'h02,
    CauseBreakpoint        = 5'h03,
    CauseLoadMisaligned    = 5'h04,
    CauseLoadFault         = 5'h05,
    CauseStoreMisaligned   = 5'h06,
    CauseStoreFault        = 5'h07,
    CauseEcall             = 5'h0B,
    CauseExternalInterrupt = 5'h1B
  } cause_e;

  typedef enum logic [1:0] {
    DataIdle,
    DataLoad,
    DataStore,
    DataFence
  } data_op_e;

  function automatic logic [31:0] alu(logic [2:0] funct3, logic alternate, logic [31:0] a, logic [31:0] b);
    unique case (funct3)
      3'd0: return alternate ? a - b : a + b;
      3'd1: return a << b[4:0];
      3'd2: return 32'($signed(a) < $signed(b));
      3'd3: return 32'(a < b);
      3'd4: return a ^ b;
      3'd5: return alternate ? $unsigned($signed(a) >>> b[4:0]) : a >> b[4:0];
      3'd6: return a | b;
      3'd7: return a & b;
    endcase
  endfunction

  function automatic logic branch_taken(logic [2:0] funct3, logic [31:0] a, logic [31:0] b);
    return funct3[0] ^ (!funct3[2] ? a == b : funct3[1] ? a < b : $signed(a) < $signed(b));
  endfunction

  // `size` is the logarithm of the access's bytes.
  function automatic logic misaligned(logic [1:0] size, logic [1:0] offset);
    return size[1] ? offset != 2'd0 : size[0] && offset[0];
  endfunction

  function automatic logic [31:0] size_mask(logic [1:0] size);
    return size[1] ? 32'hFFFF_FFFF : size[0] ? 32'hFFFF : 32'hFF;
  endfunction

  function automatic logic [31:0] lane_mask(logic [3:0] lanes);
    return {{8{lanes[3]}}, {8{lanes[2]}}, {8{lanes[1]}}, {8{lanes[0]}}};
  endfunction

  function automatic logic [31:0] loaded_value(logic [2:0] funct3, logic [1:0] offset, logic [31:0] word);
    logic [15:0] low = 16'(word >> {offset, 3'd0});
    if (funct3[1]) return word;
    if (funct3[0]) return {{16{low[15] && !funct3[2]}}, low};
    return {{24{low[7] && !funct3[2]}}, low[7:0]};
  endfunction

endpackage
