// A sum modulo 257 in diminished-one form, where x is {0, x - 1} and zero is {1, 0}. Combinational.
module swifftx_diminished_add (
    input  logic [8:0] a_i,
    input  logic [8:0] b_i,
    output logic [8:0] sum_o
);
  logic [7:0] low;
  logic carry, increment, cancel;

  assign {carry, low} = {1'b0, a_i[7:0]} + {1'b0, b_i[7:0]};

  // (x - 1) + (y - 1) lacks one, unless it carried: dropping 256 adds one. Adding zero lacks none.
  assign increment = !carry && !a_i[8] && !b_i[8];
  assign {cancel, sum_o[7:0]} = {1'b0, low} + 9'(increment);
  assign sum_o[8] = cancel || a_i[8] && b_i[8];
endmodule
