// One of the two sums of a swifftx_mac_pair, modulo 257. Latency 2, one result a cycle.
module swifftx_reduce (
    input  logic        clk_i,
    input  logic        enable_i,
    input  logic [41:0] sums_i,
    input  logic        high_i,
    output logic [ 8:0] residue_o  // 0 to 256
);
  logic signed [4:0] wraps, top;
  logic [15:0] half;
  logic signed [5:0] excess;  // what weighs 2^16 = 1
  logic signed [9:0] folded_q;  // |value| <= 255 + 31

  assign {wraps, top} = sums_i[41:32];
  assign half = high_i ? sums_i[31:16] : sums_i[15:0];
  assign excess = high_i ? 6'(top) - 6'(wraps) : 6'(wraps);

  function automatic logic [8:0] residue(input logic signed [9:0] x);
    residue = 9'(x + (x < -10'sd257 ? 10'd514 : x[9] ? 10'd257 : x > 10'sd256 ? -10'd257 : 10'd0));
  endfunction

  always_ff @(posedge clk_i)
    if (enable_i) begin
      folded_q  <= 10'(half[7:0]) - 10'(half[15:8]) + {{4{excess[5]}}, excess};
      residue_o <= residue(folded_q);
    end
endmodule
