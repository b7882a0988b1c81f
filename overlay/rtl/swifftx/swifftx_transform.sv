// Evaluates the polynomial of a 64-bit word at the odd powers of 42 modulo 257, one word a cycle.
// Latency 5 with tables, 7 in diminished-one arithmetic.
module swifftx_transform #(
    parameter bit DiminishedOne = 1'b0
) (
    input  logic         clk_i,
    input  logic         valid_i,
    input  logic [ 63:0] word_i,
    output logic [575:0] values_o  // value 8 g + t at 9 (8 t + g), signed, |value| <= 132
);
  if (DiminishedOne) begin : g_diminished_one
    swifftx_diminished_transform u_transform (.*);
  end else begin : g_tables
    swifftx_table_transform u_transform (.*);
  end
endmodule
