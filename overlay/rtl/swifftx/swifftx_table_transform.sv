// The transform of SWIFFT as 8 x 8. Latency 5, one transform a cycle.
//
// A byte holds the coefficients of eight degrees that are equal modulo 8. Its table gives their
// 8-point transform with the twiddles already applied, one value for each column. A second
// 8-point transform, across the bytes, finishes each column.
module swifftx_table_transform (
    input  logic         clk_i,
    input  logic         valid_i,
    input  logic [ 63:0] word_i,
    output logic [575:0] values_o  // value 8 g + t at 9 (8 t + g), signed, |value| <= 132
);
  logic [  3:0] valid_q;
  logic [575:0] entries;  // of byte p for column t at 9 (8 p + t)

  always_ff @(posedge clk_i) valid_q <= {valid_q[2:0], valid_i};

  swifftx_byte_roms u_tables (
      .clk_i,
      .read_i (valid_i),
      .bytes_i(word_i),
      .data_o (entries)
  );

  for (genvar t = 0; t < 8; t++) begin : g_column
    logic [71:0] column;

    for (genvar p = 0; p < 8; p++) begin : g_byte
      assign column[9*p+:9] = entries[9*(8*p+t)+:9];
    end

    swifftx_dft8 u_dft (
        .clk_i,
        .enable_i(valid_q),
        .values_i(column),
        .values_o(values_o[72*t+:72])
    );
  end
endmodule
