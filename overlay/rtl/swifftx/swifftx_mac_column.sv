// All four layers for the eight residues t, 8 + t, ..., 56 + t, which are read out one a cycle.
// A residue follows its layer_i and group_i by 3 cycles. See swifftx_mac_pair for the rest.
module swifftx_mac_column (
    input  logic        clk_i,
    input  logic        enable_i,
    input  logic        first_i,
    input  logic        capture_i,
    input  logic [71:0] inner_i,
    input  logic [71:0] outer_i,
    input  logic [71:0] key0_i,
    input  logic [71:0] key1_i,
    input  logic [71:0] key2_i,
    input  logic        read_i,     // held until the last residue is out
    input  logic [ 1:0] layer_i,    // 0: the outer layer; 1 to 3: the inner with key 0 to 2
    input  logic [ 2:0] group_i,
    output logic [ 8:0] residue_o
);
  /* verilator no_inline_module */  // the simulator compiles it once for all instances

  wire [41:0] sums[16];
  logic [41:0] chosen_q;
  logic high_q;

  for (genvar g = 0; g < 8; g++) begin : g_group
    swifftx_mac_pair u_shared_key (
        .clk_i,
        .enable_i,
        .low_i   (outer_i[9*g+:9]),
        .high_i  (inner_i[9*g+:9]),
        .shared_i(key0_i[9*g+:9]),
        .first_i,
        .capture_i,
        .sums_o  (sums[g])
    );
    swifftx_mac_pair u_shared_value (
        .clk_i,
        .enable_i,
        .low_i   (key1_i[9*g+:9]),
        .high_i  (key2_i[9*g+:9]),
        .shared_i(inner_i[9*g+:9]),
        .first_i,
        .capture_i,
        .sums_o  (sums[8+g])
    );
  end

  always_ff @(posedge clk_i)
    if (read_i) begin
      chosen_q <= sums[{layer_i[1], group_i}];
      high_q   <= layer_i[0];
    end

  swifftx_reduce u_reduce (
      .clk_i,
      .enable_i(read_i),
      .sums_i  (chosen_q),
      .high_i  (high_q),
      .residue_o
  );
endmodule
