// The 64 residues of plain SWIFFT as nine words: their low bytes, then their ninth bits.
// Latency 1. Needs an idle cycle after each eighth group.
module swifftx_residue_writer (
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic        valid_i,
    input  logic        last_i,
    input  logic [71:0] residues_i,
    output logic        valid_o,
    output logic [63:0] word_o
);
  logic [63:0] low_bytes, ninth_bits_q;
  logic [7:0] ninth_bits;
  logic closing_q;

  for (genvar t = 0; t < 8; t++) begin : g_residue
    assign {ninth_bits[t], low_bytes[8*t+:8]} = residues_i[9*t+:9];
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) ninth_bits_q <= {ninth_bits, ninth_bits_q[63:8]};
    word_o    <= closing_q ? ninth_bits_q : low_bytes;
    closing_q <= valid_i && last_i;
    valid_o   <= valid_i || closing_q;
    if (rst_i) {closing_q, valid_o} <= '0;
  end
endmodule
