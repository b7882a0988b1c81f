// Eight residues as the digits of one number in base 257. Latency 4, one group a cycle.
// Digits join in pairs, then fours, then all eight: shorter than Horner's rule by three stages.
module swifftx_pack (
    input  logic        clk_i,
    input  logic [71:0] residues_i,  // least significant first, 0 to 256
    output logic [64:0] number_o
);
  logic [67:0] pairs_q;  // four, below 257^2
  logic [65:0] fours_q;  // two, below 257^4
  logic [32:0] low_q;
  logic [48:0] high_q;  // below 257^6

  // Shifts, because a product would take DSP slices.
  function automatic logic [64:0] times_257_squared(input logic [48:0] x);
    times_257_squared = 65'(x) + 65'({x, 9'b0}) + {x, 16'b0};
  endfunction

  always_ff @(posedge clk_i) begin
    for (int k = 0; k < 4; k++)
      pairs_q[17*k+:17] <= 17'(residues_i[18*k+:9]) + 17'(residues_i[18*k+9+:9]) +
          {residues_i[18*k+9+:9], 8'b0};
    for (int k = 0; k < 2; k++)
      fours_q[33*k+:33] <= 33'(pairs_q[34*k+:17]) +
          33'(times_257_squared(49'(pairs_q[34*k+17+:17])));
    low_q    <= fours_q[32:0];
    high_q   <= 49'(times_257_squared(49'(fours_q[65:33])));
    number_o <= 65'(low_q) + times_257_squared(high_q);
  end
endmodule
