// The CRC-32 of zlib and Ethernet over little-endian words. Latency 1, one word a cycle.
module shell_crc32 (
    input  logic        clk_i,
    input  logic        clear_i,  // wins over valid_i
    input  logic [63:0] data_i,
    input  logic        valid_i,
    output logic [31:0] crc_o
);
  localparam logic [31:0] Polynomial = 32'hedb88320;

  // The bits of a word whose sum is one bit of the next remainder. Stating the linear map this way
  // gives a shallow tree of XORs, where the usual loop over bits gives a chain of 64.
  function automatic logic [63:0] taps(input logic [4:0] position);
    logic [31:0] remainder;
    remainder = Polynomial;
    for (int i = 63; i >= 0; i--) begin
      taps[i]   = remainder[position];
      remainder = (remainder >> 1) ^ (remainder[0] ? Polynomial : 32'd0);
    end
  endfunction

  logic [31:0] remainder_q;
  logic [63:0] mixed;

  assign mixed = data_i ^ {32'd0, remainder_q};
  assign crc_o = ~remainder_q;

  for (genvar position = 0; position < 32; position++) begin : gen_bit
    localparam logic [63:0] Taps = taps(position);

    always_ff @(posedge clk_i) begin
      if (clear_i) remainder_q[position] <= 1'b1;
      else if (valid_i) remainder_q[position] <= ^(mixed & Taps);
    end
  end
endmodule
