// Decodes one instruction and does all of its work that needs no state.
module core_execute
  import core_pkg::*;
(
    input logic        valid_i,
    input logic [31:0] instr_i,
    input logic [31:0] pc_i,
    input logic [31:0] rs1_i,
    input logic [31:0] rs2_i,

    output action_e     action_o,
    output logic        writes_rd_o,
    output logic [31:0] result_o,     // the value for rd, a load's or store's address, or mtval
    output logic [31:0] next_pc_o,
    output cause_e      cause_o       // for ActionTrap
);

  localparam logic [31:0] InstrEcall = 32'h0000_0073;
  localparam logic [31:0] InstrEbreak = 32'h0010_0073;
  localparam logic [31:0] InstrWfi = 32'h1050_0073;
  localparam logic [31:0] InstrMret = 32'h3020_0073;

  // Functions, not wires, so that a simulator works out only the one that it needs.
  function automatic logic [31:0] imm_i_type();
    return 32'($signed(instr_i[31:20]));
  endfunction

  function automatic logic [31:0] imm_s_type();
    return 32'($signed({instr_i[31:25], instr_i[11:7]}));
  endfunction

  function automatic logic [31:0] imm_b_type();
    return 32'($signed({instr_i[31], instr_i[7], instr_i[30:25], instr_i[11:8], 1'b0}));
  endfunction

  function automatic logic [31:0] imm_j_type();
    return 32'($signed({instr_i[31], instr_i[19:12], instr_i[20], instr_i[30:21], 1'b0}));
  endfunction

  logic [2:0] funct3;
  logic [6:0] funct7;
  assign funct3 = instr_i[14:12];
  assign funct7 = instr_i[31:25];

  always_comb begin
    automatic logic legal = 1'b1;
    automatic logic taken = 1'b0;
    action_o    = ActionNone;
    writes_rd_o = 1'b1;
    result_o    = '0;
    next_pc_o   = pc_i + 32'd4;
    cause_o     = CauseIllegal;

    if (valid_i) begin
      action_o = ActionRetire;
      case (instr_i[6:0])
        OpcodeOpImm: begin
          result_o = alu(funct3, funct3 == 3'd5 && funct7[5], rs1_i, imm_i_type());
          if (funct3[1:0] == 2'd1) legal = funct7 == 7'h00 || (funct7 == 7'h20 && funct3[2]);
        end
        OpcodeOp: begin
          if (funct7 == 7'h01) action_o = ActionMulDiv;
          else begin
            result_o = alu(funct3, funct7[5], rs1_i, rs2_i);
            legal = funct7 == 7'h00 || (funct7 == 7'h20 && funct3 inside {3'd0, 3'd5});
          end
        end
        OpcodeLoad: begin
          result_o = rs1_i + imm_i_type();
          action_o = misaligned(funct3[1:0], result_o[1:0]) ? ActionTrap : ActionLoad;
          cause_o  = CauseLoadMisaligned;
          legal    = funct3 != 3'd3 && funct3 < 3'd6;
        end
        OpcodeStore: begin
          writes_rd_o = 1'b0;
          result_o    = rs1_i + imm_s_type();
          action_o    = misaligned(funct3[1:0], result_o[1:0]) ? ActionTrap : ActionStore;
          cause_o     = CauseStoreMisaligned;
          legal       = funct3 < 3'd3;
        end
        OpcodeBranch: begin
          taken       = branch_taken(funct3, rs1_i, rs2_i);
          writes_rd_o = 1'b0;
          if (taken) next_pc_o = pc_i + imm_b_type();
          // The offset's sign is the prediction: backward is taken, forward is not.
          if (taken != instr_i[31]) action_o = ActionMispredict;
          legal = funct3[2:1] != 2'd1;
        end
        OpcodeLui:   result_o = {instr_i[31:12], 12'd0};
        OpcodeAuipc: result_o = pc_i + {instr_i[31:12], 12'd0};
        OpcodeJal: begin
          result_o  = next_pc_o;
          next_pc_o = pc_i + imm_j_type();
        end
        OpcodeJalr: begin
          result_o  = next_pc_o;
          next_pc_o = (rs1_i + imm_i_type()) & ~32'd1;
          action_o  = ActionMispredict;
          legal     = funct3 == 3'd0;
        end
        OpcodeMiscMem: begin
          writes_rd_o = 1'b0;
          action_o    = ActionFence;
          legal       = funct3 < 3'd2;
        end
        OpcodeSystem: begin
          if (funct3[1:0] != 2'd0) action_o = ActionCsr;
          else if (instr_i == InstrWfi) action_o = ActionWfi;
          else if (instr_i == InstrMret) action_o = ActionMret;
          else begin
            action_o = ActionTrap;
            cause_o  = instr_i == InstrEcall ? CauseEcall : CauseBreakpoint;
            legal    = instr_i inside {InstrEcall, InstrEbreak};
          end
        end
        default: legal = 1'b0;
      endcase

      if (!legal) begin
        action_o = ActionTrap;
        cause_o  = CauseIllegal;
        result_o = instr_i;
      end else if (next_pc_o[1]) begin
        action_o = ActionTrap;
        cause_o  = CauseFetchMisaligned;
        result_o = next_pc_o;
      end
    end
  end

endmodule
