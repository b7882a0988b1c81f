// a + w b and a - w b in diminished-one form, for the constant w = 42^Exponent, Exponent < 64.
// Latency 1, one pair a cycle.
module swifftx_diminished_butterfly #(
    parameter int Exponent = 0
) (
    input  logic       clk_i,
    input  logic       enable_i,
    input  logic [8:0] a_i,
    input  logic [8:0] b_i,
    output logic [8:0] sum_o,
    output logic [8:0] difference_o
);
  localparam logic [8:0] Zero = 9'h100;

  logic [7:0] product;  // unless b is zero
  logic [8:0] sum, difference;

  if (Exponent % 8 == 0) begin : g_rotation
    // 42^8 = 2, and doubling rotates left, inverting the bit that comes round.
    assign product = 8'({b_i[7:0], ~b_i[7:0]} >> (8 - Exponent / 8));
  end else begin : g_table
    swifftx_twiddle_rom #(
        .Exponent(Exponent)
    ) u_twiddle (
        .address_i(b_i[7:0]),
        .data_o   (product)
    );
  end

  swifftx_diminished_add u_sum (
      .a_i,
      .b_i  (b_i[8] ? Zero : {1'b0, product}),
      .sum_o(sum)
  );

  // The complement of x - 1 is -x - 1.
  swifftx_diminished_add u_difference (
      .a_i,
      .b_i  (b_i[8] ? Zero : {1'b0, ~product}),
      .sum_o(difference)
  );

  always_ff @(posedge clk_i) if (enable_i) {sum_o, difference_o} <= {sum, difference};
endmodule
