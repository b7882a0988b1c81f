// The constant-geometry engine. See docs/fixed-ring-engines.md.
//
// It loads one job, computes it and unloads it. computing_o is high from operands in its memory to
// the result in it.
module geometry_engine (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic         start_i,
    input  logic [  7:0] op_i,
    input  logic [127:0] params_i,
    input  logic [ 63:0] in_data_i,
    input  logic         in_valid_i,
    input  logic         in_last_i,
    output logic         in_ready_o,
    output logic [ 63:0] out_data_o,
    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic         done_o,
    output logic [  7:0] error_o,
    output logic         computing_o,
    output logic [ 63:0] abilities_o
);
  logic [2*ringmill_ring_pkg::Width-1:0] operand, result;
  logic idle, forward, product, inverse, operand_valid, operand_ready, result_valid, result_ready;
  logic unused_last, unused_operands_left, unused_results_left;

  assign abilities_o = ringmill_ring_pkg::Abilities;
  assign unused_last = in_last_i;

  fixed_frontend #(.InLanes(2), .OutLanes(2)) u_frontend (
      .*,
      .idle_o         (idle),
      .forward_o      (forward),
      .product_o      (product),
      .inverse_o      (inverse),
      .operand_o      (operand),
      .operand_valid_o(operand_valid),
      .operand_ready_i(operand_ready),
      .operands_left_o(unused_operands_left),
      .result_i       (result),
      .result_valid_i (result_valid),
      .result_ready_o (result_ready),
      .results_left_o (unused_results_left)
  );

  geometry_core u_core (
      .clk_i,
      .clear_i        (idle),
      .forward_i      (forward),
      .product_i      (product),
      .inverse_i      (inverse),
      .operand_i      (operand),
      .operand_valid_i(operand_valid),
      .operand_ready_o(operand_ready),
      .result_o       (result),
      .result_valid_o (result_valid),
      .result_ready_i (result_ready),
      .computing_o
  );
endmodule
