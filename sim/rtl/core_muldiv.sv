// The M extension. A multiplication takes 2 cycles. A division takes one cycle for each significant bit
// of the dividend's magnitude, at least 5, and one more: 6 to 33.
// All arithmetic is inside the clocked process, so a simulator pays for it only while it is in use.
module core_muldiv (
    input logic clk_i,
    input logic rst_ni,

    input logic        req_i,     // held, with the operands, until done_o
    input logic [ 2:0] funct3_i,
    input logic [31:0] a_i,
    input logic [31:0] b_i,

    output logic        done_o,
    output logic [31:0] result_o
);

  localparam logic [5:0] MinSteps = 6'd5;

  logic [ 5:0] steps_left_q;
  logic [63:0] partial_q;  // the remainder, above the dividend's unused bits, above the quotient

  function automatic logic negative(logic sign_bit);
    return sign_bit && !funct3_i[0];
  endfunction

  function automatic logic [31:0] magnitude(logic [31:0] operand);
    return negative(operand[31]) ? -operand : operand;
  endfunction

  function automatic logic [31:0] product();
    logic [63:0] a = {{32{a_i[31] && funct3_i[1:0] != 2'd3}}, a_i};
    logic [63:0] b = {{32{b_i[31] && !funct3_i[1]}}, b_i};
    logic [63:0] full = a * b;
    return funct3_i[1:0] == 2'd0 ? full[31:0] : full[63:32];
  endfunction

  function automatic logic [5:0] steps_for(logic [31:0] dividend);
    logic [5:0] steps = MinSteps;
    for (int i = int'(MinSteps); i < 32; i++) if (dividend[i]) steps = 6'(i + 1);
    return steps;
  endfunction

  function automatic logic [63:0] divide_step(logic [63:0] partial, logic [31:0] divisor);
    if (partial[63:31] < {1'b0, divisor}) return partial << 1;
    return {partial[62:31] - divisor, partial[30:0], 1'b1};
  endfunction

  function automatic logic [31:0] signed_result(logic [63:0] partial);
    if (funct3_i[1]) return negative(a_i[31]) ? -partial[63:32] : partial[63:32];
    if (b_i == '0) return '1;
    return negative(a_i[31] ^ b_i[31]) ? -partial[31:0] : partial[31:0];
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni || done_o) begin
      done_o       <= 1'b0;
      steps_left_q <= '0;
    end else if (req_i) begin
      if (!funct3_i[2]) begin
        result_o <= product();
        done_o   <= 1'b1;
      end else begin
        automatic logic [ 5:0] steps = steps_left_q;
        automatic logic [63:0] partial = partial_q;
        if (steps == '0) begin
          steps   = steps_for(magnitude(a_i));
          partial = {32'd0, magnitude(a_i) << (6'd32 - steps)};
        end
        partial = divide_step(partial, magnitude(b_i));
        partial_q    <= partial;
        steps_left_q <= steps - 6'd1;
        result_o     <= signed_result(partial);
        done_o       <= steps == 6'd1;
      end
    end
  end

endmodule
